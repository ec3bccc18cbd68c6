"""xgboost's row-wise metrics, for where Python's build ends on other bits than R's.

Version 1.7 adds the rows one by one, and 3.2 in blocks. In both, the R package replaces the
library's single-precision `lgamma`, which only `poisson-nloglik` uses.
"""

import re
from collections.abc import Callable

import numpy as np
from scipy.special import gammaln

from pyport.boosting.dataset import Dataset
from pyport.boosting.learner import Singles
from pyport.boosting.libm import each, expf, logf

# Python's build computes these as both versions of R's do.
LIBRARY_METRICS = ("auc", "aucpr", "merror", "mlogloss")

_TINY, _SMALL = np.float32(1e-16), np.float32(1e-6)


def _logloss(y: Singles, p: Singles, _: np.float32) -> Singles:
    loss = np.zeros_like(p)
    for share, chance in ((y, p), (1 - y, 1 - p)):
        counted = share != 0
        loss[counted] -= share[counted] * logf(np.maximum(chance[counted], _TINY))
    return loss


def _poisson(y: Singles, p: Singles, _: np.float32) -> Singles:
    p = np.maximum(p, _TINY)
    return (gammaln((y + 1).astype(np.float64)) + p - logf(p) * y).astype(np.float32)


def _gamma(y: Singles, p: Singles, _: np.float32) -> Singles:
    rate = 1 / np.maximum(p, _SMALL)
    return y * rate - logf(rate)


def _gamma_deviance(y: Singles, p: Singles, _: np.float32) -> Singles:
    y, p = y + _SMALL, p + _SMALL
    return logf(p / y) + y / p - 1


def _tweedie(y: Singles, p: Singles, power: np.float32) -> Singles:
    log_p, low, high = logf(p), 1 - power, 2 - power
    return expf(high * log_p) / high - y * expf(low * log_p) / low


_ROW_LOSSES: dict[str, Callable[[Singles, Singles, np.float32], Singles]] = {
    "rmse": lambda y, p, _: np.square(y - p),
    "rmsle": lambda y, p, _: np.square(each("log1pf", y) - each("log1pf", p)),
    "mae": lambda y, p, _: np.abs(y - p),
    "mape": lambda y, p, _: np.abs((y - p) / y),
    "mphe": lambda y, p, slope: np.square(slope) * (np.sqrt(1 + np.square((y - p) / slope)) - 1),
    "error": lambda y, p, threshold: np.where(p > threshold, 1 - y, y),
    "logloss": _logloss,
    "poisson-nloglik": _poisson,
    "gamma-nloglik": _gamma,
    "gamma-deviance": _gamma_deviance,
    "tweedie-nloglik": _tweedie,
}


def is_supported(metric: str, *, multiclass: bool) -> bool:
    name, _, argument = metric.partition("@")
    arguments = {"tweedie-nloglik": r"1(\.\d*)?", "error": r"(\d*\.?\d+)?"}
    row_wise = name in _ROW_LOSSES and re.fullmatch(arguments.get(name, ""), argument) is not None
    return metric in LIBRARY_METRICS or (row_wise and not multiclass)


def log_name(metric: str) -> str:
    """The metric as xgboost spells it back."""
    name, _, argument = metric.partition("@")
    return f"{name}@{float(argument):g}".removesuffix("@0.5") if argument else name


def evaluate(
    metric: str, prediction: Singles, data: Dataset, *, slope: float = 1, block: int | None = None
) -> float:
    """A row-wise metric, such as `mae` or `error@0.3`, added up `block` rows at a time."""
    name, _, argument = metric.partition("@")
    constant = np.float32(slope if name == "mphe" else argument or 0.5)
    label, weight = data.targets
    with np.errstate(all="ignore"):
        total = _sum(_ROW_LOSSES[name](label, prediction, constant) * weight, block)
        mass = _sum(weight, block)
        mean = total / mass if mass else total
        if name in ("rmse", "rmsle"):
            return float(np.sqrt(mean))
    return 2 * mean if name == "gamma-deviance" else mean


def _sum(values: Singles, block: int | None) -> float:
    total, size = 0.0, block or len(values)
    for start in range(0, len(values), size):
        total += float(values[start : start + size].cumsum(dtype=np.float64)[-1])
    return total
