"""R's `sum`, `median`, `var`, `sd`, `cor` and `scale`, which add in order and in long double."""

import math
from typing import Any

import numpy as np
import pandas as pd

from pyport.core import extended
from pyport.errors import InputError, warn
from pyport.rbase.summaries import mean, row_means, total
from pyport.rbase.vectors import Floats, doubles, like


def sum(x: Any, *, na_rm: bool = False) -> float:
    """`sum(x, na.rm)`."""
    return total(_values(x, na_rm))


def median(x: Any, *, na_rm: bool = False) -> float:
    """`median(x, na.rm)`."""
    values = np.sort(_values(x, na_rm))
    if not len(values) or np.isnan(values[-1]):
        return math.nan
    return mean(values[(len(values) - 1) // 2 : len(values) // 2 + 1])


def var(x: Any, *, na_rm: bool = False) -> float:
    """`var(x, na.rm)` of one vector."""
    if np.ndim(x) > 1 and np.shape(x)[1] > 1:
        raise InputError("var takes one vector; R would give a matrix of covariances")
    return _variance(_values(x, na_rm))


def sd(x: Any, *, na_rm: bool = False) -> float:
    """`sd(x, na.rm)`."""
    return math.sqrt(_variance(_values(x, na_rm)))


def cor(x: Any, y: Any = None) -> Any:
    """Pearson's `cor(x, y)` of two vectors, or `cor(x)` of a table's columns. NA gives NA."""
    if y is not None:
        a, b = doubles(x), doubles(y)
        if len(a) != len(b) or np.ndim(x) > 1 or np.ndim(y) > 1:
            raise InputError("cor takes two vectors of the same length, or one table")
        columns = np.array([a, b])
    elif np.ndim(x) == 2:
        columns = doubles(x).reshape(np.shape(x)[::-1])
    else:
        raise InputError("cor takes two vectors of the same length, or one table")
    covariances, spreads = extended.covariances(columns)
    if y is None:  # R takes these roots of the rounded variances
        spreads = np.sqrt(covariances.diagonal())
    if (spreads == 0).any():
        warn("a column is constant, so its correlations are NA, as in R")
    with np.errstate(all="ignore"):
        spreads = np.where(spreads == 0, np.nan, spreads)
        result = (covariances / np.outer(spreads, spreads)).clip(-1, 1)
    if y is not None:
        return float(result[0, 1])
    np.fill_diagonal(result, 1 if columns.shape[1] > 1 else np.nan)
    return pd.DataFrame(result, x.columns, x.columns) if isinstance(x, pd.DataFrame) else result


def scale(x: Any, center: Any = True, scale: Any = True) -> Any:
    """`scale(x, center, scale)`, of each column. Either may be a number for each column."""
    shape = np.shape(x) if np.ndim(x) == 2 else (np.size(x), 1)
    columns = doubles(x).reshape(shape[::-1])
    with np.errstate(all="ignore"):
        if center is True:
            center = [row_means(_values(column, na_rm=True)) for column in columns]
        columns = columns if center is False else columns - _for_each(center, len(columns))
        if scale is True:
            known = (_values(column, na_rm=True) for column in columns)
            scale = [math.sqrt(total(each * each) / max(1, len(each) - 1)) for each in known]
        columns = columns if scale is False else columns / _for_each(scale, len(columns))
    return like(x, columns.ravel())


def _for_each(given: Any, count: int) -> Floats:
    numbers = np.asarray(given, np.float64).reshape(-1, 1)
    if len(numbers) != count:
        raise InputError(f"scale has {len(numbers)} numbers for {count} columns; give one each")
    return numbers


def _variance(values: Floats) -> float:
    return float(extended.row_variances(values)) if len(values) > 1 else math.nan


def _values(x: Any, na_rm: bool) -> Floats:
    values = doubles(x)
    return values[~np.isnan(values)] if na_rm else values
