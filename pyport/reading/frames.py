"""A user's own DataFrame as input."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pyport.errors import InputError
from pyport.rbase.columns import align, remember_spellings, spellings
from pyport.rbase.kinds import Kind, column_kind
from pyport.rbase.names import make_names
from pyport.reading import readr
from pyport.reading.cells import Cells
from pyport.reading.fields import Fields


def read_frame(frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> pd.DataFrame:
    """Repair the names as `data.frame()` does, and convert columns that are of another kind."""
    if 0 in frame.shape:
        raise InputError("the table is empty; give one with some rows and columns")
    names = align(make_names(header := list(map(str, frame.columns)), unique=True), kinds, header)
    table = frame.set_axis(names, axis="columns").reset_index(drop=True)
    earlier = spellings(frame)
    remember_spellings(table, (earlier.get(name, str(name)) for name in frame.columns))
    for name in names:
        if name in kinds and column_kind(table[name]) != kinds[name]:
            table[name] = converted(table[name], kinds[name])
    return table


def converted(column: pd.Series, kind: Kind) -> pd.Series:
    """Read the column as though it had been written to a file."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    fields = Fields(np.array([_written(value, kind).encode() for value in distinct], object), codes)
    cells = Cells(str(column.name), fields, bytes.decode, readr.NA, ".")
    return pd.Series(cells.expand(cells.require(readr.read_as(cells, kind))), name=column.name)


def _written(value: object, kind: Kind) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return str(int(value)) if kind == "numeric" else str(value).upper()
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    if isinstance(value, pd.Timestamp) and value.tz is None:
        return str(value).removesuffix(" 00:00:00")
    return str(value)
