"""A port's variables, frozen as a recording holds them.

pandas copies on writing, so holding a column freezes it at no cost, and a column that is still at
the same address has not changed.
"""

from collections.abc import Hashable
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from pyport.design import ModelMatrix
from pyport.rbase.factors import level_text
from pyport.rbase.kinds import as_numeric, column_kind
from pyport.rbase.tables import as_table
from pyport.stages.archive import address

_BUDGET = 600_000_000
"""The bytes past which values are no longer kept."""
_SCALARS = (bool, int, float, str, np.bool_, np.integer, np.floating)


class Snapshot(NamedTuple):
    kind: Literal["table", "matrix", "vector"]
    value: Any
    columns: tuple[str, ...] = ()


class Snapshots:
    """Takes them, and shares between them the columns that did not change."""

    def __init__(self) -> None:
        self._columns: dict[Hashable, tuple[pd.Series, Any]] = {}
        self._last: dict[Hashable, list[tuple[str, int]]] = {}
        self._bytes = 0

    def take(self, variable: Hashable, value: Any) -> Snapshot | None:
        """`None` for what is no table, matrix or vector, and for a table that is as it was."""
        try:
            return self._take(variable, value)
        except Exception:  # the port must run as it would alone, whatever it keeps in a variable
            return None

    def _take(self, variable: Hashable, value: Any) -> Snapshot | None:
        names: tuple[str, ...] = ()
        if isinstance(value, ModelMatrix):
            value, names = value.matrix, value.encoding.feature_names
        if sparse.issparse(value):
            kept = sparse.csc_array(value, dtype=np.float64, copy=True)
            return Snapshot("matrix", self._within_budget(kept, 12 * kept.nnz), names)
        if isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind in "biuf":
            frame = self._within_budget(value, 8 * value.size)
            return Snapshot("matrix", frame if frame is None else pd.DataFrame(frame.astype(float)))
        if isinstance(value, _SCALARS):
            value = [value]
        if isinstance(value, list | tuple) and all(isinstance(v, _SCALARS) for v in value):
            value = pd.Series(value)
        if isinstance(value, pd.Series | pd.Index | np.ndarray | pd.api.extensions.ExtensionArray):
            column = self._column(pd.Series(value, copy=True))
            return Snapshot("vector", self._within_budget(pd.Series(column, copy=False), 0))
        return None if (table := as_table(value)) is None else self._table(variable, table)

    def _table(self, variable: Hashable, table: pd.DataFrame) -> Snapshot | None:
        if self._bytes > _BUDGET:
            return Snapshot("table", None)
        # R would have as columns the keys that grouping leaves in the index.
        keys = [name for name in table.index.names if name is not None and name not in table]
        table = table.reset_index(keys) if keys else table
        columns = [(str(name), self._column(column)) for name, column in table.items()]
        state = [(name, id(column)) for name, column in columns]
        if self._last.get(variable) == state:
            return None
        self._last[variable] = state
        frozen = pd.DataFrame(dict(enumerate(column for _, column in columns)), copy=False)
        return Snapshot("table", frozen.set_axis([name for name, _ in columns], axis="columns"))

    def _column(self, column: pd.Series) -> Any:
        if (place := address(column)) not in self._columns:
            self._columns[place] = column, _storable(column)
            self._bytes += 8 * len(column)
        return self._columns[place][1]

    def _within_budget(self, value: Any, size: int) -> Any:
        self._bytes += size
        return value if self._bytes <= _BUDGET else None


def _storable(column: pd.Series) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = pd.Index(map(level_text, column.cat.categories), dtype=object)
        return pd.Categorical.from_codes(column.cat.codes.to_numpy(copy=True), levels)
    if isinstance(column.dtype, pd.StringDtype):
        return column.array
    if column_kind(column) == "text":
        return column.map(level_text, na_action="ignore").astype("str").array
    return as_numeric(column)
