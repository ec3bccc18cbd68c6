"""xgboost's objectives and metrics, with each release's bits and without its library."""

from pyport.boosting.losses.metrics import Scorer, has_metric, logged, scorer
from pyport.boosting.losses.objectives import Loss, has_objective

__all__ = ["Loss", "Scorer", "has_metric", "has_objective", "logged", "scorer"]
