"""R's sums, means and quantiles. R adds in order and in long double; NumPy does neither."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def _long_sum(values: ArrayLike) -> NDArray[np.longdouble]:
    return np.cumsum(values, axis=-1, dtype=np.longdouble)[..., -1]


def _long_mean(values: Floats) -> NDArray[np.longdouble]:
    """R corrects a first mean by the mean of the deviations from it."""
    first = _long_sum(values) / values.shape[-1]
    with np.errstate(invalid="ignore"):
        refined = first + _long_sum(values - first[..., None]) / values.shape[-1]
    return np.where(np.isfinite(first), refined, first)


def total(x: ArrayLike) -> float:
    """`sum(x)`."""
    return float(_long_sum(x)) if np.size(x) else 0.0


def mean(x: ArrayLike) -> float:
    """`mean(x)`."""
    return float(_long_mean(np.asarray(x, dtype=np.float64)))


def row_means(x: Floats) -> Floats:
    """`rowMeans(x)`, over the last axis. Unlike `mean`, it makes one pass."""
    return (_long_sum(x) / x.shape[-1]).astype(np.float64)


def row_sds(x: Floats) -> Floats:
    """`apply(x, 1, sd)`, over the last axis."""
    centre = _long_mean(x).astype(np.float64).astype(np.longdouble)
    with np.errstate(invalid="ignore"):
        squares = _long_sum((x - centre[..., None]) ** 2)
    return np.sqrt((squares / (x.shape[-1] - 1)).astype(np.float64))


def quantile(x: ArrayLike, probs: ArrayLike) -> Floats:
    """`quantile(x, probs)`, of R's default type 7."""
    ordered = np.sort(np.asarray(x, dtype=np.float64))
    place = 1 + (len(ordered) - 1) * np.asarray(probs, dtype=np.float64)
    share = place - np.floor(place)
    below = ordered[np.floor(place).astype(int) - 1]
    above = ordered[np.ceil(place).astype(int) - 1]
    return np.where(above == below, below, (1 - share) * below + share * above)


def seq(start: float, stop: float, by: float) -> Floats:
    """`seq(start, stop, by)` for a rising sequence. Its last value can fall short of `stop`."""
    if stop - start <= 100 * np.finfo(float).eps * max(abs(start), abs(stop)):
        return np.array([start], dtype=np.float64)
    steps = int((stop - start) / by + 1e-10)
    return np.minimum(start + np.arange(steps + 1, dtype=np.float64) * by, stop)
