"""Quantile regression: the pinball loss, and one estimator for every engine.

The loss for the frameworks is in `pyport.quantile.torch` and `pyport.quantile.tensorflow`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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

# Loaded on first use, so that the loss does not wait for scikit-learn and xgboost.
_HOMES = {"QuantileRegressor": "estimator", "load_model": "model_file", "save_model": "model_file"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
