"""Give a model that R saved the encoding that it was trained with, and check that it fits."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from pyport.boosting import Model
from pyport.boosting.matrices import as_seen
from pyport.boosting.model import zeros_stored
from pyport.boosting.parameters import is_classification
from pyport.design import EncodeOptions, ModelMatrix, encode_table, formula_response
from pyport.errors import InputError, warn
from pyport.files import StrPath
from pyport.importing.saved import SavedModel, read_saved_model
from pyport.rbase.columns import find_column
from pyport.rbase.factors import as_factor
from pyport.rbase.kinds import column_kind
from pyport.reading import ReadOptions, read_table
from pyport.wording import listed, option


def import_model(
    path: StrPath,
    data: StrPath | pd.DataFrame,
    *,
    target: str | None = None,
    drop: Sequence[str] = (),
    offset: str | None = None,
    drop_intercept: bool = False,
    read: ReadOptions | None = None,
    encode: EncodeOptions | None = None,
) -> Model:
    """Turn what R's `xgb.save` or `saveRDS` wrote into a model that scores tables without R.

    Args:
        path: The saved model. RDS and the old binary format are opened by the pinned R.
        data: The table from which the script built its matrix.
        target: The column that the model predicts, if the formula does not name it.
        drop: Other columns that the script left out of the matrix.
        offset: The column that was the model's `base_margin`, which R does not record.
        drop_intercept: Whether the script removed the matrix's first column with `[, -1]`.
        read: How the script read the table.
        encode: How it built the matrix.
    """
    encode = encode or EncodeOptions()
    table = read_table(data, read or ReadOptions())
    target = target or (formula_response(encode.formula) if encode.formula else None)
    if target is None:
        raise InputError(f"name the column that the model predicts with {option('target')}")
    target = find_column(table, target)
    offset = offset and find_column(table, offset)
    left_out = {offset, *(find_column(table, name) for name in drop)} - {target}
    design = encode_table(
        table[[c for c in table if c not in left_out]],
        encode,
        target=target,
        reader=read.reader if read else None,
    )
    if drop_intercept:
        design = _without_intercept(design)

    saved = read_saved_model(Path(path))
    _check_columns(saved, design.encoding.feature_names)
    best = saved.booster.attr("best_iteration")
    model = Model(
        saved.booster,
        design.encoding.feature_names,
        # Only the old package counts its rounds in an attribute.
        "3.2" if saved.booster.attr("niter") is None else "1.7",
        design.encoding,
        best_iteration=None if best is None else int(best) + 1,
        uses_offset=offset is not None,
        offset_column=offset,
        zeros_stored=zeros_stored(design.matrix),
    )
    if not model.is_linear:
        _check_splits(model, design)
    return dataclasses.replace(
        model, classes=saved.classes or _classes(model, table[target], encode)
    )


def _without_intercept(design: ModelMatrix) -> ModelMatrix:
    encoding = design.encoding
    if encoding.sources[0]:
        raise InputError(
            f"{option('drop_intercept', True)} needs a formula with an intercept, such as 'y ~ .'"
        )
    rest = dataclasses.replace(encoding, terms=encoding.terms[1:])
    return dataclasses.replace(design, matrix=design.matrix[:, 1:], encoding=rest)


def _check_columns(saved: SavedModel, rebuilt: tuple[str, ...]) -> None:
    stored, count = saved.feature_names, saved.booster.num_features()
    if stored == rebuilt or (stored is None and count == len(rebuilt)):
        return
    problem = f"the model has {count} columns and the table gives {len(rebuilt)}"
    if stored is None:
        problem += f" ({listed(rebuilt)}); the file has no names to compare"
    elif set(stored) != set(rebuilt):
        sides = {"the model": (stored, set(rebuilt)), "the table": (rebuilt, set(stored))}
        for side, (own, others) in sides.items():
            if alone := [name for name in own if name not in others]:
                problem += f"; only {side} has {listed(alone)}"
    elif count == len(rebuilt):
        first = next(k for k in range(count) if stored[k] != rebuilt[k])
        problem = f"column {first + 1} is {stored[first]} in the model but {rebuilt[first]} here"
    choices = ", ".join(map(option, ("encoder", "formula", "drop", "reader", "collation")))
    raise InputError(f"{problem}; check {choices} against the script")


def _check_splits(model: Model, design: ModelMatrix) -> None:
    """Every split once divided the training rows. One that no longer does betrays another matrix.

    Names cannot show this: a dense and a sparse matrix have the same ones.
    """
    splits = model.booster.trees_to_dataframe().dropna(subset="Split")
    columns = splits["Feature"].str.removeprefix("f").to_numpy(dtype=int)
    thresholds = splits["Split"].to_numpy(dtype=np.float32)
    missing_left = (splits["Missing"] == splits["Yes"]).to_numpy(dtype=bool)
    matrix = as_seen(design.matrix, design.encoding, model.release)
    low, high, has_missing = (part[columns] for part in _ranges(matrix))
    some_left = (low < thresholds) | (has_missing & missing_left)
    some_right = (high >= thresholds) | (has_missing & ~missing_left)
    idle = columns[~(some_left & some_right)]
    if len(idle):
        names = [design.encoding.feature_names[column] for column in dict.fromkeys(idle)]
        other = "sparse" if design.encoding.dense else "dense"
        warn(
            f"{len(idle):,} of the model's {len(splits):,} splits, on {listed(names)}, send every "
            f"row of this table one way, so it is not the training matrix; if the script's was "
            f"{other}, choose that {option('encoder')}, or the predictions will be wrong"
        )


def _ranges(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's lowest and highest value, and whether any row lacks one."""
    n_rows, n_columns = matrix.shape
    present = ~np.isnan(matrix.data)
    columns, values = matrix.indices[present], matrix.data[present].astype(np.float32)
    low, high = np.full(n_columns, np.inf), np.full(n_columns, -np.inf)
    np.minimum.at(low, columns, values)
    np.maximum.at(high, columns, values)
    return low, high, np.bincount(columns, minlength=n_columns) < n_rows


def _classes(model: Model, target: pd.Series, encode: EncodeOptions) -> tuple[str, ...] | None:
    if not is_classification(model.objective) or column_kind(target) not in ("text", "logical"):
        return None
    levels = tuple(as_factor(target, collation=encode.collation).categories)
    if len(levels) != len(model.class_names):
        raise InputError(
            f"the model has {len(model.class_names)} classes, but {target.name!r} has "
            f"{len(levels)}: {listed(levels)}"
        )
    return levels
