"""R's packages, by name."""
