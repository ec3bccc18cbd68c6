"""Find an encoding's columns in a table, and read them as they were read in training."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.design.assembly import Values, check_finite
from pyport.design.options import Unseen
from pyport.design.terms import Column
from pyport.errors import InputError, warn
from pyport.rbase.columns import align
from pyport.rbase.factors import Codes, distinct, level_text, recode
from pyport.rbase.kinds import Kind, as_numeric, column_kind
from pyport.rbase.names import make_names, make_unique
from pyport.rbase.tables import as_table
from pyport.reading import read_table
from pyport.reading.frames import converted
from pyport.reading.names import readr_names
from pyport.wording import listed, option

_PANDAS_BLANK_NAME = re.compile(r"\AUnnamed: \d+\Z")
_LOGICAL_WORDS = {"false": 0, "f": 0, "true": 1, "t": 1}


def with_r_names(table: pd.DataFrame) -> pd.DataFrame:
    """A training table, with its names repaired as `data.frame` repairs them."""
    return read_table(_frame(table))


def column_values(table: pd.DataFrame, columns: Sequence[Column], unseen: Unseen) -> Values:
    """The numbers or level codes of each of `columns`."""
    table = _with_names(_frame(table), [column.name for column in columns])
    return {
        column.name: _numbers(table[column.name], column.kind)
        if column.levels is None
        else _codes(table[column.name], column, unseen)
        for column in columns
    }


def finite_numbers(series: pd.Series, kind: Kind) -> NDArray[np.float64]:
    numbers = as_numeric(series, kind=kind)
    check_finite(series.name, numbers)
    return numbers


def _frame(data: object) -> pd.DataFrame:
    if (table := as_table(data)) is None:
        raise InputError(f"cannot encode a {type(data).__name__}; give a pandas DataFrame")
    return table


def _with_names(table: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
    """Repair the names, if need be, in the way of the reader that gave the training names."""

    def absent(names: Sequence[str]) -> list[str]:
        present = set(names)
        return [name for name in wanted if name not in present]

    if table.columns.is_unique and not absent(table.columns.tolist()):
        return table
    header = [str(name) for name in table.columns]
    blanked = [_PANDAS_BLANK_NAME.sub("", name) for name in header]
    repairs = [make_names(header, unique=True), make_names(blanked, unique=True)]
    repairs += [readr_names(blanked), make_unique(header)]
    names = align(min(repairs, key=lambda repaired: len(absent(repaired))), wanted)
    if missing := absent(names):
        raise InputError(
            f"the table has no column {listed([repr(name) for name in missing])}; "
            "new rows need every column that training used, even if it is empty"
        )
    return table.set_axis(names, axis="columns")


def _numbers(series: pd.Series, kind: Kind) -> NDArray[np.float64]:
    found = column_kind(series)
    if found in ("numeric", "logical"):
        return finite_numbers(series, found)  # a date can be given as R's number for it
    if found != kind and {found, kind} != {"date", "datetime"} and len(series):
        series = converted(series, kind)
    return finite_numbers(series, kind) if len(series) else np.empty(0)


def _codes(series: pd.Series, column: Column, unseen: Unseen) -> Codes:
    codes, values = distinct(series)
    new_codes = [_code(value, column) for value in values]
    recoded = recode(codes, new_codes)
    if -1 in new_codes and (strangers := codes[(recoded < 0) & (codes >= 0)]).size:
        levels = [repr(level_text(values[code])) for code in np.unique(strangers)]
        problem = (
            f"column {column.name!r} has the unseen level{'s' * (len(levels) > 1)} "
            f"{listed(levels)} in {strangers.size:,} row{'s' * (strangers.size > 1)}"
        )
        if unseen == "error":
            raise InputError(f"{problem}; correct the data, or use {option('unseen', 'missing')}")
        warn(f"{problem}, treated as missing")
    return recoded


def _code(value: Any, column: Column) -> int:
    """A value's level, or -1. pandas may have read the levels "7" or "True" as other types."""
    code = column.codes.get(level_text(value))
    if code is not None:
        return code
    if column.kind == "logical":
        return int(value) if value in (0, 1) else _LOGICAL_WORDS.get(str(value).lower(), -1)
    return -1 if isinstance(value, str) else column.codes.get(str(value).removesuffix(".0"), -1)
