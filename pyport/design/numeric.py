"""R's `as.matrix` of a table of numbers, which keeps the columns' names as they are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.design.encoding import Encoding
from pyport.design.terms import Column, Part
from pyport.errors import NotPortedError
from pyport.rbase.factors import LOGICAL_LEVELS
from pyport.rbase.kinds import as_numeric, column_kind
from pyport.reading.table import reader_of


def numbers_of(table: pd.DataFrame) -> NDArray[np.float64]:
    """The table's cells, with NaN for NA, and 0 or 1 for a logical."""
    matrix = np.empty(table.shape)
    for position, (name, column) in enumerate(table.items()):
        kind = column_kind(column)
        try:
            if kind not in ("numeric", "logical", "text"):
                raise TypeError
            matrix[:, position] = as_numeric(column, kind="numeric")
        except (TypeError, ValueError) as error:
            raise NotPortedError(
                f"not a numeric matrix, since column {name!r} is of kind {kind}; encode the table "
                "first, with sparse_model_matrix, model_matrix or data_matrix"
            ) from error
    return matrix


def numeric_encoding(names: Sequence[str], table: pd.DataFrame | None = None) -> Encoding:
    """The encoding in which each feature is the column of its name. The names must differ.

    `table` is where the numbers came from, and decides which are logicals or integers.
    """
    if table is None:
        return _encoding([Part(Column(name, "numeric"), "value") for name in names])
    logical = [
        column_kind(column) == "logical" and column.notna().any() for _, column in table.items()
    ]
    parts = [
        Part(Column(name, "logical", LOGICAL_LEVELS), "code")
        if is_logical
        else Part(Column(name, "numeric"), "value")
        for name, is_logical in zip(names, logical, strict=True)
    ]
    integer = all(dtype.kind in "iub" for dtype in table.dtypes)
    return replace(_encoding(parts), integer=integer, reader=reader_of(table))


def _encoding(parts: list[Part]) -> Encoding:
    return Encoding(tuple(part.column for part in parts), tuple((part,) for part in parts), True)
