"""R's xgboost workflow in Python: the same seed, the same numbers, without R."""
