"""R's sums, means and quantiles. R adds in order and in long double; NumPy does neither."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.core import extended
from pyport.errors import InputError

Floats = NDArray[np.float64]

_FUZZ = 100 * np.finfo(float).eps
_MAX_STEPS = 2**31 - 1


def total(x: ArrayLike) -> float:
    """`sum(x)`."""
    return float(extended.row_sums(x))


def mean(x: ArrayLike) -> float:
    """`mean(x)`."""
    return float(extended.row_means(_numbers(x)))


def row_means(x: Floats) -> Floats:
    """`rowMeans(x)`, over the last axis. Unlike `mean`, it makes one pass."""
    return extended.row_first_means(x)


def row_sds(x: Floats) -> Floats:
    """`apply(x, 1, sd)`, over the last axis."""
    return np.sqrt(extended.row_variances(x))


def quantile(x: ArrayLike, probs: ArrayLike, *, na_rm: bool = False) -> Floats:
    """`quantile(x, probs, na.rm)`, of R's default type 7."""
    values, shares = _numbers(x), np.asarray(probs, dtype=np.float64)
    if not na_rm and np.isnan(values).any():
        raise InputError("quantile takes no missing values; pass na_rm=True to leave them out")
    if ((shares < -_FUZZ) | (shares > 1 + _FUZZ)).any():
        raise InputError("quantile's probs must be from 0 to 1")
    ordered = np.sort(values[~np.isnan(values)])
    if not len(ordered):
        return np.full(shares.shape, np.nan)
    place = 1 + (len(ordered) - 1) * np.nan_to_num(shares).clip(0, 1)
    share = place - np.floor(place)
    below = ordered[np.floor(place).astype(int) - 1]
    above = ordered[np.ceil(place).astype(int) - 1]
    with np.errstate(invalid="ignore"):
        found = np.where(above == below, below, (1 - share) * below + share * above)
    return np.where(np.isnan(shares), np.nan, found)


def seq(start: float, stop: float, by: float) -> Floats:
    """`seq(start, stop, by)`. Its last value can fall short of `stop`."""
    if not (math.isfinite(start) and math.isfinite(stop)):
        raise InputError("seq needs a finite start and stop")
    span = float(stop) - float(start)
    if span == 0 and (stop == 0 or by == 0):
        return np.array([start], dtype=np.float64)
    if by == 0 or not 0 <= (steps := span / float(by)) <= _MAX_STEPS:
        raise InputError(f"seq cannot go from {start:g} to {stop:g} by {by:g}")
    if abs(span) / max(abs(start), abs(stop)) < _FUZZ:
        return np.array([start], dtype=np.float64)
    with np.errstate(invalid="ignore"):
        values = start + np.arange(int(steps + 1e-10) + 1, dtype=np.float64) * by
    return np.minimum(values, stop) if by > 0 else np.maximum(values, stop)


def _numbers(x: Any) -> Floats:
    """All of a vector's or a matrix's values, in R's order and with NaN for any kind of NA."""
    if hasattr(x, "isna"):
        x = x.to_numpy(np.float64, na_value=np.nan)
    return np.asarray(x, dtype=np.float64).ravel("F")
