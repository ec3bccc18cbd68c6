"""R's `merge` of two tables, with its order of rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.core.shell_sort import shell_order
from pyport.errors import InputError, NotPortedError
from pyport.rbase.coercion import as_character, paste
from pyport.rbase.collation import Collation
from pyport.rbase.kinds import column_kind
from pyport.rbase.ordering import order

Names = str | Sequence[str] | None
Rows = NDArray[np.intp]


def merge(
    x: pd.DataFrame,
    y: pd.DataFrame,
    by: Names = None,
    *,
    by_x: Names = None,
    by_y: Names = None,
    all: bool = False,
    all_x: bool | None = None,
    all_y: bool | None = None,
    sort: bool = True,
    suffixes: tuple[str, str] = (".x", ".y"),
    collation: Collation = "icu",
) -> pd.DataFrame:
    """`merge(x, y, ...)`. The keys come first, NA matches NA, and the rows are in R's order."""
    shared = [name for name in x if name in y] if by is None else by
    left, right = (_keys(t, shared if own is None else own) for t, own in ((x, by_x), (y, by_y)))
    if not left.shape[1] or left.shape[1] != right.shape[1]:
        raise InputError("merge needs as many keys in each table, and at least one")
    keys = _stacked(left, right.set_axis(left.columns, axis="columns"))
    joint = keys.iloc[:, 0] if keys.shape[1] == 1 else paste(*(keys[k] for k in keys), sep="\r")
    joint = as_character(joint) if isinstance(joint.dtype, pd.CategoricalDtype) else joint
    all_x, all_y = (all if own is None else own for own in (all_x, all_y))

    x_rows, y_rows, x_alone, y_alone = _pairs(joint, len(x))
    x_alone, y_alone = x_alone[: None if all_x else 0], y_alone[: None if all_y else 0]
    key_rows = np.concatenate([x_rows, x_alone, y_alone + len(x)])
    x_rows = np.concatenate([x_rows, x_alone, np.full(len(y_alone), -1)])
    y_rows = np.concatenate([y_rows, np.full(len(x_alone), -1), y_alone])
    if not len(y_alone):  # a factor gains the other table's levels only with its rows
        keys = left
    elif len(y_alone) == len(key_rows):  # and rbind passes over a table without rows
        keys, key_rows = right.set_axis(left.columns, axis="columns"), y_alone
    rest = [x.drop(columns=left.columns), y.drop(columns=right.columns)]
    twice = set(rest[0]) & set(rest[1])
    parts = [keys.iloc[key_rows].reset_index(drop=True)]
    for table, rows, suffix, taken in zip(
        rest, (x_rows, y_rows), suffixes, (twice, twice | set(left)), strict=True
    ):
        parts.append(rows_or_na(table, rows).rename(columns={n: f"{n}{suffix}" for n in taken}))
    result = pd.concat(parts, axis="columns")
    if not sort:
        return result
    ordered_by = (
        [parts[0][name] for name in left]
        if len(x_alone) or len(y_alone)
        else [joint.iloc[key_rows]]
    )
    return result.iloc[order(*ordered_by, collation=collation) - 1].reset_index(drop=True)


def _keys(table: pd.DataFrame, names: str | Sequence[str]) -> pd.DataFrame:
    names = [names] if isinstance(names, str) else list(names)
    for name in set(names) - set(table):
        raise InputError(f"a table has no column {name!r} to merge by")
    return table[names].reset_index(drop=True)


def _stacked(left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    """R's `rbind`, in which a factor gains the levels that it lacks."""
    columns = {}
    for name in left:
        a, b = left[name], right[name]
        if column_kind(a) != column_kind(b):
            raise NotPortedError(
                f"merging a {column_kind(a)} key with a {column_kind(b)} one is not ported; "
                f"convert {name!r} in one table"
            )
        column = pd.concat([a, b], ignore_index=True)
        if isinstance(a.dtype, pd.CategoricalDtype):
            more = b.cat.categories if isinstance(b.dtype, pd.CategoricalDtype) else b.dropna()
            levels = pd.Index([*a.cat.categories, *more]).unique()
            column = pd.Series(pd.Categorical(column.astype(object), levels, a.cat.ordered))
        columns[name] = column
    return pd.DataFrame(columns)


def _pairs(keys: pd.Series, n_x: int) -> tuple[Rows, Rows, Rows, Rows]:
    """The matching rows of each table, then the others, as R's unstable sort leaves them."""
    codes = pd.factorize(keys, use_na_sentinel=False)[0]
    x_codes, y_codes = codes[:n_x], codes[n_x:]
    # A key's number is its first place among x's matching rows, from 1, and 0 without a match.
    common, first = np.unique(x_codes[np.isin(x_codes, y_codes)], return_index=True)
    number = np.zeros(len(keys), np.int64)
    number[common] = first + 1
    x_order, y_order = shell_order(number[x_codes]), shell_order(number[y_codes])
    x_numbers, y_numbers = number[x_codes][x_order], number[y_codes][y_order]
    x_matched, wanted = x_order[x_numbers > 0], x_numbers[x_numbers > 0]
    starts = np.searchsorted(y_numbers, wanted)
    counts = np.searchsorted(y_numbers, wanted, "right") - starts
    places = np.arange(counts.sum()) + (starts - (counts.cumsum() - counts)).repeat(counts)
    alone = x_order[x_numbers == 0], y_order[y_numbers == 0]
    return x_matched.repeat(counts), y_order[places], *alone


def rows_or_na(table: pd.DataFrame, rows: Rows) -> pd.DataFrame:
    """These rows, with NA for -1. Integers and logicals stay what they are."""
    if (rows < 0).any():
        plain = {n: t.kind for n, t in table.dtypes.items() if isinstance(t, np.dtype)}
        nullable = {"i": "Int64", "u": "Int64", "b": "boolean"}
        table = table.astype({n: nullable[kind] for n, kind in plain.items() if kind in nullable})
    return table.reset_index(drop=True).reindex(rows).reset_index(drop=True)
