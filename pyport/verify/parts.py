"""The port's objects as the parts of a stage. `r_reference/parts.R` does the same for R's."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from pyport.boosting import CrossValidation, Dataset, Model, xgb_model_dt_tree
from pyport.rbase.factors import level_text
from pyport.rbase.kinds import as_numeric, column_kind
from pyport.stages.stage import Parts, Stage, text_column
from pyport.trees import Linear
from pyport.workflow import Run


def stages_of(run: Run) -> list[Stage]:
    """The stages of a run, in order, as `run_reference` gives R's."""
    data, depths, curve = run.prepared.data, run.leaf_depths, run.partial_dependence
    labels = labels_part(data)
    labels.insert(0, "table row", run.prepared.rows + 1)
    values = {
        "table": table_parts(run.prepared.table),
        "matrix": matrix_parts(data.matrix, data.feature_names)
        | {"classes": names_part(data.classes or ()), "labels": labels},
        "folds": {"folds": folds_part(run.cv.folds)},
        "cv log": {"log": columns_part(run.cv.evaluation_log)} | best_parts(run.cv.best_iteration),
        "model": model_parts(run.model),
        "random state": random_parts(run.random_seed),
        "predictions": {"predictions": outputs_part(run.predictions)},
        "importance": {
            "importance": columns_part(run.importance),
            "clusters": columns_part(run.clusters),
        },
    }
    if depths is not None:
        values["leaf depths"] = {"depths": depths_part(depths)}
    if len(curve):
        values["partial dependence"] = {"curve": curve_part(curve)}
    return [Stage(name, values[name], tuple(values)[:done]) for done, name in enumerate(values)]


def columns_part(table: pd.DataFrame | Mapping[str, Any]) -> pd.DataFrame:
    """Any table, with numbers for whatever is not text."""
    return pd.DataFrame({str(name): _column(pd.Series(values)) for name, values in table.items()})


def _column(column: pd.Series) -> Any:
    if column_kind(column) != "text":
        return as_numeric(column)
    return _text(column.astype(object).map(level_text, na_action="ignore"))


def _text(values: Iterable[Any]) -> pd.Categorical:
    codes, levels = pd.factorize(np.array(list(values), dtype=object))
    return text_column(codes, levels.tolist())


def names_part(names: Iterable[str]) -> pd.DataFrame:
    return pd.DataFrame({"name": _text(map(str, names))})


def table_parts(table: pd.DataFrame) -> Parts:
    types = _text(column_kind(column) for _, column in table.items())
    return {"columns": names_part(table.columns).assign(type=types), "cells": columns_part(table)}


def matrix_parts(matrix: sparse.csr_array, names: Iterable[str]) -> Parts:
    entries = matrix.tocsc().tocoo()
    return {
        "features": names_part(names),
        "size": pd.DataFrame([matrix.shape], columns=["rows", "columns"]),
        "entries": pd.DataFrame(
            {"column": entries.col + 1, "row": entries.row + 1, "value": entries.data}
        ),
    }


def labels_part(data: Dataset) -> pd.DataFrame:
    fields = {"label": data.label, "weight": data.weight, "offset": data.base_margin}
    return pd.DataFrame({name: values for name, values in fields.items() if values is not None})


def folds_part(folds: Sequence[ArrayLike]) -> pd.DataFrame:
    sizes = [np.size(rows) for rows in folds]
    return pd.DataFrame(
        {
            "fold": np.repeat(np.arange(len(folds)), sizes) + 1,
            "position": np.concatenate([np.arange(size) for size in sizes]) + 1,
            "row": np.concatenate(folds) + 1,
        }
    )


def validation_parts(cv: CrossValidation) -> Parts:
    parts = {"folds": folds_part(cv.folds), "log": columns_part(cv.evaluation_log)}
    parts |= best_parts(cv.best_iteration)
    if cv.predictions is not None:
        parts["predictions"] = outputs_part(cv.predictions)
    return parts


def best_parts(best_iteration: int) -> Parts:
    return {"best round": pd.DataFrame({"round": [best_iteration]})}


def model_parts(model: Model) -> Parts:
    if isinstance(linear := model.ensemble.learned, Linear):
        weights = np.vstack([linear.weights, linear.bias]).ravel()
        return {"weights": columns_part({"weight": weights})}
    nodes = xgb_model_dt_tree(model).drop(columns="Depth")
    names = {"Tree": "tree", "Node": "node", "Quality": "Gain"}
    return {"nodes": columns_part(nodes.rename(columns=names))}


def random_parts(random_seed: ArrayLike) -> Parts:
    return {"random state": columns_part({".Random.seed": random_seed})}


def outputs_part(outputs: ArrayLike) -> pd.DataFrame:
    """A value per row, or a column per class or quantile."""
    table = pd.DataFrame(np.asarray(outputs, dtype=np.float64))
    numbered = [f"prediction {position + 1}" for position in table.columns]
    return table.set_axis(numbered if len(numbered) > 1 else ["prediction"], axis="columns")


def depths_part(leaves: pd.DataFrame) -> pd.DataFrame:
    return columns_part({"tree": leaves["Tree"], "node": leaves["Node"], "Depth": leaves["Depth"]})


def curve_part(curve: pd.DataFrame) -> pd.DataFrame:
    return columns_part(curve.iloc[:, :2]).join(outputs_part(curve.iloc[:, 2:]))
