"""The dummy columns of R's fastDummies."""

from collections.abc import Iterable, Sequence
from typing import Any

import icu
import numpy as np
import pandas as pd

from pyport.errors import InputError, NotPortedError, warn
from pyport.packages.arguments import refuse_others
from pyport.packages.indicators import indicator
from pyport.rbase.coercion import as_character
from pyport.rbase.factors import factorize
from pyport.rbase.kinds import column_kind

__all__ = ["dummy_cols"]


def dummy_cols(
    data: pd.DataFrame,
    select_columns: str | Sequence[str] | None = None,
    *,
    remove_first_dummy: bool = False,
    remove_most_frequent_dummy: bool = False,
    ignore_na: bool = False,
    remove_selected_columns: bool = False,
    **others: Any,
) -> pd.DataFrame:
    """`dummy_cols(.data, ...)`: the table, then a column for each value of its text and factors.

    A row that is NA has NA in each of them, and 1 in a further column for NA.
    """
    refuse_others("dummy_cols", others)
    if not isinstance(data, pd.DataFrame):
        raise NotPortedError("dummy_cols of a vector or a matrix is not ported; pass a DataFrame")
    if remove_first_dummy and remove_most_frequent_dummy:
        raise InputError("remove the first dummy or the most frequent one, not both")
    columns = {name: column.array for name, column in data.items()}
    if len(columns) < data.shape[1]:
        raise InputError("the table has two columns of one name; rename one")
    selected = _selected(data, select_columns)
    for name in selected:
        column = pd.Series(columns[name], name=name)
        factor = factorize(as_character(column), "bytes")
        missing = factor.codes < 0
        if "NA" in factor.levels and missing.any():
            raise NotPortedError(f"{name!r} holds both NA and 'NA', which would share a column")
        values: list[str | None] = [*_values(column, remove_most_frequent_dummy)]
        if missing.any() and not (ignore_na or remove_most_frequent_dummy):
            values.append(None)
        values = values[1:] if remove_first_dummy else values
        if not values:  # R pastes nothing onto the name, and still makes the column
            columns[f"{name}_"] = indicator(np.zeros(len(data), bool))
        codes = factor.with_levels(value for value in values if value is not None).codes
        for code, value in enumerate(values):
            dummy = indicator(missing) if value is None else indicator(codes == code, missing)
            columns[f"{name}_{'NA' if value is None else value}"] = dummy
    table = pd.DataFrame(columns, data.index)
    return table.drop(columns=selected) if remove_selected_columns else table


def _selected(data: pd.DataFrame, names: str | Sequence[str] | None) -> list[str]:
    if names is None:
        names = [n for n in data if data.shape[1] == 1 or column_kind(data[n]) == "text"]
    names = [names] if isinstance(names, str) else names
    found = [name for name in names if name in data]
    if not found:
        raise InputError("dummy_cols found no column to encode; name some with select_columns")
    if absent := [name for name in names if name not in data]:
        warn(f"dummy_cols skips {absent[0]!r}, which is not a column")
    return found


def _values(column: pd.Series, without_commonest: bool) -> Sequence[str]:
    if isinstance(column.dtype, pd.CategoricalDtype) and not without_commonest:
        return factorize(column, "bytes").levels
    counts = as_character(column).value_counts(sort=False)
    values = _by_numbers(counts.index)
    if without_commonest:
        if len(values) < 2:
            raise InputError(f"{column.name!r} has no value besides its most frequent; drop it")
        values.remove(counts[values].idxmax())
    return values


def _by_numbers(texts: Iterable[str]) -> list[str]:
    """English order in any locale, with runs of digits by their value, so "a9" before "a10"."""
    collator = icu.Collator.createInstance(icu.Locale.getUS())
    collator.setAttribute(icu.UCollAttribute.NUMERIC_COLLATION, icu.UCollAttributeValue.ON)
    return sorted(texts, key=collator.getSortKey)
