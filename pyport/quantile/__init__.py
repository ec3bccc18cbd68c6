"""Quantile regression: the pinball loss, and one estimator for every engine.

The loss for the frameworks is in `pyport.quantile.torch` and `pyport.quantile.tensorflow`.
"""

from typing import TYPE_CHECKING

from pyport.lazy import lazy_exports
from pyport.quantile.loss import pinball_gradient, pinball_loss, pinball_objective

if TYPE_CHECKING:
    from pyport.quantile.estimator import QuantileRegressor
    from pyport.quantile.model_file import load_model, save_model

__all__ = [
    "QuantileRegressor",
    "load_model",
    "pinball_gradient",
    "pinball_loss",
    "pinball_objective",
    "save_model",
]

__getattr__ = lazy_exports(__name__, __all__, "estimator", "model_file")
