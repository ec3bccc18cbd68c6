"""The objectives of xgboost 1.7, in its single-precision order of operations."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from pyport.boosting.learner import Singles
from pyport.boosting.libm import expf

Constants = Mapping[str, np.float32]
Pair = tuple[Singles, Singles]

_TINY = np.float32(1e-16)


class Loss(NamedTuple):
    gradients: Callable[[Singles, Singles, Singles, Constants], Pair]
    """Of the margins, labels and weights."""
    response: Callable[[Singles], Singles]
    """The margins on the scale that the metrics judge."""
    metric: str


def _identity(margin: Singles) -> Singles:
    return margin


def _sigmoid(margin: Singles) -> Singles:
    return 1 / (expf(np.minimum(-margin, np.float32(88.7))) + 1)


def _favour_positives(y: Singles, weight: Singles, constants: Constants) -> Singles:
    return np.where(y == 1, weight * constants["scale_pos_weight"], weight)


def _squared_error(margin: Singles, y: Singles, weight: Singles, constants: Constants) -> Pair:
    weight = _favour_positives(y, weight, constants)
    return (margin - y) * weight, weight


def _logistic(margin: Singles, y: Singles, weight: Singles, constants: Constants) -> Pair:
    weight, p = _favour_positives(y, weight, constants), _sigmoid(margin)
    return (p - y) * weight, np.maximum(p * (1 - p), _TINY) * weight


def _softmax(margin: Singles, y: Singles, weight: Singles, constants: Constants) -> Pair:
    # xgboost's search for the largest margin starts at the smallest positive number.
    largest = margin.max(axis=1, keepdims=True, initial=np.finfo(np.float32).tiny)
    odds = expf(margin - largest)
    p = odds / odds.cumsum(axis=1, dtype=np.float64)[:, -1:].astype(np.float32)
    is_label = y[:, None] == np.arange(margin.shape[1])
    return (p - is_label) * weight[:, None], np.maximum(2 * p * (1 - p) * weight[:, None], _TINY)


def _poisson(margin: Singles, y: Singles, weight: Singles, constants: Constants) -> Pair:
    return (expf(margin) - y) * weight, expf(margin + constants["max_delta_step"]) * weight


def _gamma(margin: Singles, y: Singles, weight: Singles, constants: Constants) -> Pair:
    ratio = y / expf(margin)
    return (1 - ratio) * weight, ratio * weight


def _tweedie(margin: Singles, y: Singles, weight: Singles, constants: Constants) -> Pair:
    low, high = 1 - constants["tweedie_variance_power"], 2 - constants["tweedie_variance_power"]
    falling, rising = expf(low * margin), expf(high * margin)
    return (rising - y * falling) * weight, (high * rising - y * low * falling) * weight


def _pseudo_huber(margin: Singles, y: Singles, weight: Singles, constants: Constants) -> Pair:
    error, slope_squared = margin - y, np.square(constants["huber_slope"])
    root = np.sqrt(1 + error**2 / slope_squared)
    return error / root * weight, slope_squared / ((slope_squared + error**2) * root) * weight


OBJECTIVES = {
    "reg:squarederror": Loss(_squared_error, _identity, "rmse"),
    "reg:pseudohubererror": Loss(_pseudo_huber, _identity, "mphe"),
    "reg:logistic": Loss(_logistic, _sigmoid, "rmse"),
    "binary:logistic": Loss(_logistic, _sigmoid, "logloss"),
    "binary:logitraw": Loss(_logistic, _identity, "logloss"),
    # The library itself computes the multiclass metrics, from margins.
    "multi:softprob": Loss(_softmax, _identity, "mlogloss"),
    "multi:softmax": Loss(_softmax, _identity, "mlogloss"),
    "count:poisson": Loss(_poisson, expf, "poisson-nloglik"),
    "reg:gamma": Loss(_gamma, expf, "gamma-nloglik"),
    "reg:tweedie": Loss(_tweedie, expf, "tweedie-nloglik@{tweedie_variance_power:g}"),
}
