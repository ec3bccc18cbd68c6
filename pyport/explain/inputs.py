"""What comes with the rows to be explained: a sample of them, their weights and their offsets."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyport.boosting import Model
from pyport.boosting.dataset import Floats, checked_rows
from pyport.boosting.model import checked_offsets
from pyport.design import Column
from pyport.errors import InputError
from pyport.explain.forest import Indices
from pyport.explain.rows import Values
from pyport.rbase.columns import find_column
from pyport.rbase.factors import as_factor
from pyport.rbase.kinds import as_numeric, column_kind
from pyport.rbase.random import RandomStream


def chosen_rows(data: pd.DataFrame, sample: int | None, rng: RandomStream | None) -> Indices:
    """The positions of `sample` rows in the table's order, or of all if it has no more."""
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"cannot explain a {type(data).__name__}; give a pandas DataFrame")
    if not len(data):
        raise InputError("the table has no rows to explain")
    if sample is not None and (not isinstance(sample, int | np.integer) or sample < 1):
        raise InputError(f"the sample must be a number of rows, 1 or more, not {sample}")
    if sample is None or sample >= len(data):
        return np.arange(len(data))
    return np.sort((rng or RandomStream(1)).sample(len(data), sample)) - 1


def checked_weights(given: ArrayLike | str, data: pd.DataFrame, kept: Indices | slice) -> Floats:
    if isinstance(given, str):
        given = as_numeric(data[find_column(data, given)])
    try:
        weights = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("the weight must be numeric") from error
    checked_rows(weights, "weight", len(data))
    if weights.ndim != 1 or (weights < 0).any() or not weights[kept].any():
        raise InputError("weights must be one number a row, not negative, nor all zero")
    return weights[kept]


def offsets_of(model: Model, data: pd.DataFrame, base_margin: ArrayLike | None) -> Floats | None:
    """The offsets with which `model.predict` would score the table."""
    if base_margin is None and not model.uses_offset:
        return None
    if base_margin is None:
        model.inputs(data.iloc[:1], unseen="missing")  # for its refusal of an absent offset
        base_margin = as_numeric(data[find_column(data, str(model.offset_column))])
    return checked_offsets(model, base_margin, len(data))


def described(data: pd.DataFrame) -> tuple[dict[str, Column], Values, dict[str, Any]]:
    """A function's table: its columns, their values, and each factor's levels in its own type."""
    if len(set(map(str, data.columns))) < data.shape[1]:
        raise InputError("the table has columns of the same name; rename them")
    columns, values, levels = {}, {}, {}
    for label, series in data.items():
        name, kind = str(label), column_kind(series)
        if kind not in ("text", "logical"):
            numbers = as_numeric(series)
            # A grid spans the finite values, and the function makes what it will of the others.
            columns[name], values[name] = (
                Column(name, kind),
                np.where(np.isinf(numbers), np.nan, numbers),
            )
            continue
        factor = as_factor(series).remove_unused_categories()
        codes, first_rows = np.unique(factor.codes, return_index=True)
        columns[name] = Column(name, kind, tuple(map(str, factor.categories)))
        values[name], levels[name] = factor.codes, series.array.take(first_rows[codes >= 0])
    return columns, values, levels
