"""dplyr's joins: x's rows in their order, each with its matches in y's, then the rest of y's.

`by` is a name, a list of names, or a mapping from x's names to y's. By default it is the names
that both tables have. NA matches NA unless `na_matches` is "never".
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.errors import InputError, check_choice
from pyport.packages.arguments import refuse_others
from pyport.packages.dplyr.types import combined
from pyport.rbase.merging import rows_or_na

By = str | Sequence[str] | Mapping[str, str] | None
NaMatches = Literal["na", "never"]
Rows = NDArray[np.intp]


class Join(Protocol):
    def __call__(
        self,
        x: pd.DataFrame,
        y: pd.DataFrame,
        by: By = None,
        *,
        suffix: tuple[str, str] = (".x", ".y"),
        na_matches: NaMatches = "na",
    ) -> pd.DataFrame: ...


class _Match:
    """The keys of two tables, end to end, and a number for each row that only its matches share."""

    def __init__(self, x: pd.DataFrame, y: pd.DataFrame, by: By, na_matches: NaMatches) -> None:
        check_choice("na_matches", na_matches, NaMatches)
        by = [name for name in x if name in y] if by is None else by
        by = [by] if isinstance(by, str) else by
        self.by = dict(by) if isinstance(by, Mapping) else {name: name for name in by}
        if not self.by:
            raise InputError("the tables have no key to join by; name one with by")
        for side, table, names in (("x", x, self.by), ("y", y, self.by.values())):
            if absent := [name for name in names if name not in table]:
                raise InputError(f"{side} has no column {absent[0]!r} to join by")
            if table.columns.has_duplicates:
                raise InputError(f"{side} has two columns of one name; rename one")
        self.keys = pd.DataFrame(
            {a: combined([x[a], y[b]], f"the keys {a!r} and {b!r}") for a, b in self.by.items()}
        )
        groups = self.keys.groupby(list(self.by), sort=False, dropna=False, observed=True)
        numbers = groups.ngroup().to_numpy(np.intp)
        if na_matches == "never":
            own = groups.ngroups + np.arange(len(numbers))
            numbers = np.where(self.keys.isna().any(axis="columns"), own, numbers)
        self.x, self.y = numbers[: len(x)], numbers[len(x) :]

    def rows(self, all_x: bool, all_y: bool) -> tuple[Rows, Rows]:
        """Each table's row for every row of the join, or -1."""
        order = np.argsort(self.y, kind="stable")
        sizes = np.bincount(self.y, minlength=self.x.max(initial=0) + 1)
        ends = sizes.cumsum()[self.x]
        starts = ends - sizes[self.x]
        counts = np.maximum(ends - starts, int(all_x))
        x_rows = np.arange(len(self.x)).repeat(counts)
        places = np.arange(len(x_rows)) + (starts - (counts.cumsum() - counts))[x_rows]
        y_rows = np.append(order, -1)[np.where(places < ends[x_rows], places, -1)]
        alone = np.flatnonzero(~np.isin(self.y, self.x) & all_y)
        return np.append(x_rows, np.full(len(alone), -1)), np.append(y_rows, alone)


def _adding_join(name: str, all_x: bool, all_y: bool, rows: str) -> Join:
    def join(
        x: pd.DataFrame,
        y: pd.DataFrame,
        by: By = None,
        *,
        suffix: tuple[str, str] = (".x", ".y"),
        na_matches: NaMatches = "na",
        **others: Any,
    ) -> pd.DataFrame:
        refuse_others(name, others)
        match = _Match(x, y, by, na_matches)
        x_rows, y_rows = match.rows(all_x, all_y)
        left = rows_or_na(x, x_rows)
        keys = rows_or_na(match.keys, np.where(x_rows < 0, y_rows + len(x), x_rows))
        for key, other in match.by.items():
            plain = isinstance(x[key].dtype, np.dtype) and x[key].dtype == y[other].dtype
            left[key] = keys[key].astype(x[key].dtype) if plain else keys[key]

        x_own = [n for n in x if n not in match.by]
        y_own = [n for n in y if n not in match.by.values()]
        x_names = _suffixed(x_own, [*match.by, *(n for n in y_own if n not in match.by)], suffix[0])
        y_names = _suffixed(list(y), list(x), suffix[1])
        right = rows_or_na(y[y_own], y_rows).rename(columns=y_names)
        # Where a name is still in both, as with two empty suffixes, y's column replaces x's.
        return pd.DataFrame({**left.rename(columns=x_names), **right})

    join.__name__ = join.__qualname__ = name
    join.__doc__ = f"`{name}(x, y, by, suffix, na_matches)`: {rows}."
    return join


inner_join = _adding_join("inner_join", False, False, "the rows that match")
left_join = _adding_join("left_join", True, False, "every row of x")
right_join = _adding_join("right_join", False, True, "the rows that match, then the rest of y's")
full_join = _adding_join("full_join", True, True, "every row of x, then the rest of y's")


def semi_join(
    x: pd.DataFrame, y: pd.DataFrame, by: By = None, *, na_matches: NaMatches = "na"
) -> pd.DataFrame:
    """`semi_join(x, y, by, na_matches)`: the rows of x that have a match, once each."""
    match = _Match(x, y, by, na_matches)
    return x.loc[np.isin(match.x, match.y)].reset_index(drop=True)


def anti_join(
    x: pd.DataFrame, y: pd.DataFrame, by: By = None, *, na_matches: NaMatches = "na"
) -> pd.DataFrame:
    """`anti_join(x, y, by, na_matches)`: the rows of x that have no match."""
    match = _Match(x, y, by, na_matches)
    return x.loc[~np.isin(match.x, match.y)].reset_index(drop=True)


def _suffixed(names: list[str], taken: list[str], suffix: str) -> dict[str, str]:
    """Each name, with the suffix as often as it takes to differ from those before it."""
    every = pd.Series([*taken, *names], dtype=object)
    while suffix and (repeated := every.duplicated()).any():
        every[repeated] = [f"{name}{suffix}" for name in every[repeated]]
    return dict(zip(names, every.iloc[len(taken) :], strict=True))
