"""The one type in which R's results and the port's meet."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from pyport.rbase.kinds import NA_INTEGER

Parts: TypeAlias = dict[str, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Stage:
    """The value of one step of the workflow, or of one call in a script.

    Attributes:
        name: Such as "matrix", or "xgb.cv, line 12".
        parts: Tables, whose columns hold numbers or categorical text. Rows and columns count
            from 1, and trees and nodes from 0, as in R. A stage without parts cannot be checked.
        needs: The earlier stages that it was computed from.
        note: What a reader should know, such as why there are no parts.
    """

    name: str
    parts: Parts = field(default_factory=dict, repr=False)
    needs: tuple[str, ...] = ()
    note: str = ""


class Layout(NamedTuple):
    """How to read one kind of part."""

    unit: str = "row"
    """What a position in it is called, or nothing if it has one row."""
    keys: tuple[str, ...] = ()
    """The columns that say which row is which, where position does not."""
    precision: type[np.floating[Any]] | None = None
    """The floats in which its numbers were computed, unless they are counts."""


LAYOUTS = {
    "columns": Layout("column"),
    "cells": Layout(precision=np.float64),
    "storage": Layout("column"),
    "levels": Layout(keys=("column", "position")),
    "features": Layout("column"),
    "size": Layout(""),
    "entries": Layout(keys=("column", "row"), precision=np.float64),
    "classes": Layout("class"),
    "labels": Layout(precision=np.float32),
    "folds": Layout(keys=("fold", "position")),
    "log": Layout("round", precision=np.float64),
    "best round": Layout(""),
    "nodes": Layout(keys=("tree", "node"), precision=np.float32),
    "weights": Layout("coefficient", precision=np.float32),
    "objective": Layout(""),
    "base score": Layout("output", precision=np.float32),
    "tree weights": Layout("position", precision=np.float32),
    "random state": Layout("element"),
    "predictions": Layout(precision=np.float32),
    "importance": Layout("rank", precision=np.float64),
    "clusters": Layout("rank", precision=np.float64),
    "depths": Layout(keys=("tree", "node")),
    "curve": Layout("point", precision=np.float64),
    "result": Layout(precision=np.float64),
}


def layout_of(part: str) -> Layout:
    """A stage with several parts of one kind names them like "result: table"."""
    return LAYOUTS[part.partition(":")[0]]


def is_text(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def text_column(codes: Any, levels: list[str]) -> pd.Categorical:
    """Text from its distinct values and each row's position among them, or -1 for NA."""
    return pd.Categorical.from_codes(codes, pd.Index(levels, dtype=object))


def parts_from_r(parts: Mapping[str, Any]) -> Parts:
    """What the functions in `parts.R` return, as tables."""
    return {
        name: pd.DataFrame({key: _column(values) for key, values in dict(columns).items()})
        for name, columns in parts.items()
    }


def _column(values: Any) -> Any:
    if isinstance(values, dict):
        return text_column(np.maximum(values["codes"], 0) - 1, values["levels"])
    if values.dtype == np.int32 and NA_INTEGER in values:
        return np.where(values == NA_INTEGER, np.nan, values)
    # R's NA is a signalling NaN, which NumPy warns of.
    return np.where(np.isnan(values), np.nan, values) if values.dtype.kind == "f" else values
