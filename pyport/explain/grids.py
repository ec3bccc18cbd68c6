"""The values at which a column is held."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pyport.design import Column
from pyport.errors import InputError
from pyport.explain.rows import read_values
from pyport.rbase import summaries

Grid: TypeAlias = Literal["r", "quantile"] | ArrayLike
Grids: TypeAlias = Grid | Mapping[str, Grid]

R_POINTS = 31
MAX_POINTS = 10_000


def make_grid(column: Column, observed: NDArray[Any], grid: Grid, points: int) -> NDArray[Any]:
    """A column's points, as numbers or level codes. There are none if it is always missing."""
    if not isinstance(grid, str):
        return _given(column, grid)
    if grid not in ("r", "quantile"):
        raise InputError(f"unknown grid {grid!r}; use 'r', 'quantile' or a list of values")
    if not isinstance(points, int | np.integer) or not 2 <= points <= MAX_POINTS:
        raise InputError(f"a grid takes from 2 to {MAX_POINTS:,} points, not {points}")
    if column.levels is not None:
        return np.arange(len(column.levels), dtype=np.int32)
    known = observed[~np.isnan(observed)]
    if not len(known):
        return known
    if grid == "quantile":
        return np.unique(summaries.quantile(known, np.linspace(0, 1, points)))
    low, high = known.min(), known.max()
    return summaries.seq(low, high, (high - low) / (points - 1))


def _given(column: Column, values: Any) -> NDArray[Any]:
    if not (pd.api.types.is_list_like(values) and hasattr(values, "__len__")):
        raise InputError(f"the grid of {column.name!r} must be a list of values")
    if not 1 <= len(values) <= MAX_POINTS:
        raise InputError(
            f"the grid of {column.name!r} has {len(values):,} values; give 1 to {MAX_POINTS:,}"
        )
    if column.levels is None:
        try:
            return read_values(pd.DataFrame({column.name: list(values)}), [column], "error")[
                column.name
            ]
        except InputError as error:
            raise InputError(f"the grid does not fit its column: {error}") from error
    codes = np.empty(len(values), np.int32)
    for place, value in enumerate(values):
        try:
            one = pd.DataFrame({column.name: [value]})
            codes[place] = read_values(one, [column], "error")[column.name][0]
        except InputError as error:
            some = ", ".join(map(repr, column.levels[:5]))
            raise InputError(
                f"{value!r} is not a level of {column.name!r}; use levels such as {some}"
            ) from error
    return codes


def commonest(codes: NDArray[Any], n_levels: int, count: int) -> NDArray[np.intp]:
    """The codes of the `count` most frequent levels, in level order."""
    frequency = np.bincount(codes[codes >= 0], minlength=n_levels)
    return np.sort(np.argsort(-frequency, kind="stable")[:count])


def as_values(column: Column, points: NDArray[Any]) -> pd.Index:
    """Points as what the column holds: numbers, levels, dates or times."""
    if column.levels is not None:
        return pd.Index(np.array([*column.levels, None], dtype=object)[points], dtype=object)
    if column.kind == "numeric":
        return pd.Index(points)
    seconds = points * (86400 if column.kind == "date" else 1)
    spans = pd.Index((seconds * 1e6).round().astype("timedelta64[us]"))
    if column.kind == "time":
        return spans
    return spans + pd.Timestamp(0, unit="s", tz="UTC" if column.kind == "datetime" else None)
