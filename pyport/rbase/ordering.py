"""R's `order`, `rank`, `table` and `max.col`. Positions count from 1."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.errors import InputError, check_choice
from pyport.rbase.collation import Collation
from pyport.rbase.factors import factorize
from pyport.rbase.kinds import as_numeric, column_kind
from pyport.rbase.random import RandomStream
from pyport.rbase.vectors import Floats, doubles, like, vector

Ties = Literal["average", "first", "last", "random", "max", "min"]
LargestOfTies = Literal["random", "first", "last"]
UseNA = Literal["no", "ifany", "always"]


def sort_keys(x: Any, collation: Collation) -> Floats:
    """Numbers in the order of a vector's values, as R's `xtfrm` gives them."""
    values = vector(x)
    if column_kind(values) != "text":
        return as_numeric(values)
    codes = factorize(values, collation).codes
    return np.where(codes < 0, np.nan, codes)


def order(
    *keys: Any, decreasing: bool = False, na_last: bool = True, collation: Collation = "icu"
) -> NDArray[np.int64]:
    """`order(..., decreasing, na.last)`. Ties keep their order in either direction."""
    columns = [sort_keys(key, collation) * (-1 if decreasing else 1) for key in keys]
    if len(set(map(len, columns))) != 1:
        raise InputError("order needs one or more vectors of the same length")
    pairs = (
        (np.nan_to_num(c, posinf=np.inf, neginf=-np.inf), np.isnan(c) == na_last)
        for c in columns[::-1]
    )
    return np.lexsort([key for pair in pairs for key in pair]) + 1


def rank(
    x: Any,
    *,
    ties_method: Ties = "average",
    na_last: bool | Literal["keep"] = True,
    rng: RandomStream | None = None,
    collation: Collation = "icu",
) -> Any:
    """`rank(x, na.last, ties.method)`. Each NA has a rank of its own, unless it is kept."""
    check_choice("ties_method", ties_method, Ties)
    ranks = sort_keys(x, collation).copy()
    missing = np.isnan(ranks)
    known = ranks[~missing]
    if ties_method in ("average", "max", "min"):
        ranks[~missing] = pd.Series(known).rank(method=ties_method)
    else:
        tiebreak: Any = np.arange(len(known)) * (1 if ties_method == "first" else -1)
        tiebreak = _stream(rng).runif(len(known)) if ties_method == "random" else tiebreak
        ranks[~missing] = np.lexsort([tiebreak, known]).argsort() + 1
    if na_last != "keep":
        ranks[~missing] += 0 if na_last else missing.sum()
        ranks[missing] = np.arange(missing.sum()) + 1 + (len(known) if na_last else 0)
    return like(x, ranks)


def table(*vectors: Any, use_na: UseNA = "no", collation: Collation = "icu") -> Any:
    """`table(x)` as a Series of counts, or `table(x, y)` as a DataFrame, in R's level order."""
    check_choice("use_na", use_na, UseNA)
    columns = list(map(vector, vectors))
    if not 1 <= len(columns) <= 2 or len(set(map(len, columns))) != 1:
        raise InputError("table takes one vector, or two of the same length")
    factors = [factorize(column, collation) for column in columns]
    # NA has the code -1, and so is counted in the last place.
    counts = np.zeros([len(each.levels) + 1 for each in factors], np.int64)
    np.add.at(counts, tuple(each.codes for each in factors), 1)
    axes: list[Sequence[str | None]] = []
    for codes, levels in factors:
        shown = use_na == "always" or (use_na == "ifany" and (codes < 0).any())
        axes.append([*levels, None] if shown else levels)
    counts = counts[tuple(slice(len(axis)) for axis in axes)]
    names = [pd.Index(axis, "str", name=c.name) for axis, c in zip(axes, columns, strict=True)]
    return pd.Series(counts, *names) if len(names) == 1 else pd.DataFrame(counts, *names)


def max_col(
    matrix: Any, ties_method: LargestOfTies = "random", *, rng: RandomStream | None = None
) -> Any:
    """`max.col(matrix)`. By default, values within 1e-5 of each other tie, and R draws lots."""
    check_choice("ties_method", ties_method, LargestOfTies)
    if np.ndim(matrix) != 2 or not np.shape(matrix)[1]:
        raise InputError("max_col takes a matrix with one or more columns")
    values = doubles(matrix).reshape(np.shape(matrix), order="F")
    complete = ~np.isnan(values).any(axis=1)
    best = values.argmax(axis=1)
    if ties_method == "last":
        best = values.shape[1] - 1 - values[:, ::-1].argmax(axis=1)
    elif ties_method == "random":
        stream = _stream(rng)
        best[complete] = [_largest_by_lot(row, stream) for row in values[complete].tolist()]
    return pd.Series(best + 1, dtype="Int32").where(complete).array


def _largest_by_lot(row: list[float], rng: RandomStream) -> int:
    tolerance = 1e-5 * max((abs(value) for value in row if abs(value) < np.inf), default=0)
    largest, best, ties = row[0], 0, 1
    for column, value in enumerate(row[1:], 1):
        if value > largest + tolerance:
            largest, best, ties = value, column, 1
        elif value >= largest - tolerance:
            ties += 1
            best = column if ties * rng.runif(1)[0] < 1 else best
    return best


def _stream(rng: RandomStream | None) -> RandomStream:
    if rng is None:
        raise InputError("R breaks these ties at random, which moves its stream; pass rng")
    return rng
