"""What recipes' filters and power transformations learn from the training rows."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from pyport.core import extended
from pyport.design.expressions import FUNCTIONS
from pyport.errors import InputError, warn
from pyport.packages.caret.filters import correlated_at_once
from pyport.rbase import elementary, moments, optimize, summaries
from pyport.rbase.factors import factorize
from pyport.rbase.vectors import Floats

_NEAR = 0.001


def is_near_constant(column: pd.Series, freq_cut: float, unique_cut: float) -> bool:
    if (distinct := column.nunique()) < 2:
        return True
    if 100 * distinct / len(column) > unique_cut:
        return False
    codes = factorize(column, "bytes").codes
    counts = np.sort(np.bincount(codes[codes >= 0]))
    return len(counts) > 1 and bool(counts[-1] / counts[-2] > freq_cut)


def correlated(columns: Floats, threshold: float) -> set[int]:
    """Of each pair above the threshold, the one that is more correlated with all the others."""
    sizes = np.abs(extended.pairwise_correlations(columns))
    if (unknown := np.isnan(sizes)).any():
        warn("some correlations are NA, so step_corr ignores them, as in R; put step_zv before it")
        if unknown.all(axis=0).sum() >= len(sizes) - 1:
            return set()
        sizes[unknown] = 0
        np.fill_diagonal(sizes, 1)
    return set(correlated_at_once(sizes, threshold).tolist())


def yeo_johnson_power(x: Floats, limits: Sequence[float], num_unique: int) -> float | None:
    x = x[~np.isnan(x)]
    if len(np.unique(x)) < num_unique:
        return None
    jacobian = summaries.total(np.sign(x) * elementary.log(np.abs(x) + 1))

    def likelihood(power: float) -> float:
        return _normal_likelihood(FUNCTIONS["yeo_johnson", 2](x, power)) + (power - 1) * jacobian

    return _likeliest(likelihood, limits)


def box_cox_power(x: Floats, limits: Sequence[float], num_unique: int) -> float | None:
    if len(np.unique(x)) < num_unique or (x <= 0).any():
        return None
    if np.isnan(x).any():
        raise InputError("step_BoxCox takes no missing values; impute them before it")
    logs = elementary.log(x)
    typical = elementary.exp(summaries.mean(logs))

    def likelihood(power: float) -> float:
        unit = elementary.power(typical, power - 1)
        if abs(power) <= _NEAR:
            return _normal_likelihood(logs / unit)
        return _normal_likelihood((elementary.power(x, power) - 1) / (power * unit))

    return _likeliest(likelihood, limits)


def _normal_likelihood(x: Floats) -> float:
    variance = moments.var(x) * (len(x) - 1) / len(x)
    return -0.5 * len(x) * elementary.log(variance).item()


def _likeliest(likelihood: Callable[[float], float], limits: Sequence[float]) -> float | None:
    """A power at either limit counts as none."""
    if len(limits) != 2 or not -math.inf < min(limits) < max(limits) < math.inf:
        raise InputError(f"limits must be two different numbers, not {limits}")
    with np.errstate(all="ignore"):
        power = optimize.minimum(lambda x: -likelihood(x), min(limits), max(limits), 1e-4)
    return power if all(abs(limit - power) > _NEAR for limit in limits) else None
