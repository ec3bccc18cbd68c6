"""A recorded script's inputs, as the objects that pyport's own functions take."""

import collections
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from pyport.boosting import Dataset, Model, xgb_dmatrix
from pyport.boosting.dataset import Floats
from pyport.boosting.matrices import default_names
from pyport.errors import InputError, NotPortedError
from pyport.rbase.kinds import NA_INTEGER
from pyport.rbase.releases import find_release
from pyport.stages.recording import Recording
from pyport.stages.stage import Parts
from pyport.trees import read_ensemble

_FIELDS = ("group", "feature_weights", "label_lower_bound", "label_upper_bound")
_MARGINS_KEPT = 64  # as `overhear` in boosting.R keeps them


def input_parts(recording: Recording, number: int | None) -> Parts:
    return recording.inputs[number - 1].parts if number else {}


def feature_names(recording: Recording, data: Mapping[str, Any]) -> tuple[str, ...]:
    """R's names for the columns of a call's data, or else xgboost's own."""
    parts = input_parts(recording, data["matrix"])
    return tuple(parts["features"]["name"]) or default_names(parts["size"]["columns"].iloc[0])


def dmatrix_arguments(recording: Recording, data: Mapping[str, Any]) -> dict[str, Any]:
    """What R's call was given, as `xgb_dmatrix` takes it."""
    labels = input_parts(recording, data["labels"]).get("labels", pd.DataFrame())
    fields = {k: part[k] for k, part in input_parts(recording, data.get("fields")).items()}
    if "qid" in fields:
        fields["group"] = np.unique(fields.pop("qid"), return_counts=True)[1]
    if others := fields.keys() - _FIELDS:
        raise NotPortedError(f"an xgb.DMatrix with {min(others)} is not ported")
    return fields | {
        "data": _matrix(input_parts(recording, data["matrix"])),
        "label": labels.get("label"),
        "weight": labels.get("weight"),
        "base_margin": labels.get("offset"),
        "missing": np.nan if data.get("missing") is None else data["missing"],
    }


def given_dataset(recording: Recording, data: Mapping[str, Any]) -> Dataset:
    """A call's data, with xgboost's own names for its columns, since R goes by position."""
    return xgb_dmatrix(**dmatrix_arguments(recording, data))


def seen_dataset(recording: Recording, data: Mapping[str, Any]) -> Dataset:
    """A call's data as xgboost saw it, with R's names."""
    given = given_dataset(recording, data)
    matrix = given.matrix_in(find_release(recording.about["settings"]["r_xgboost"]))
    names = feature_names(recording, data)
    return replace(given, matrix=matrix, feature_names=names, encoding=None, sparse_missing=np.nan)


def _matrix(parts: Parts) -> Any:
    shape = tuple(parts["size"].iloc[0])
    if "entries" in parts:
        entries = parts["entries"]
        places = (entries["row"] - 1, entries["column"] - 1)
        return sparse.coo_array((entries["value"], places), shape=shape)
    dense = parts["dense"]["value"].to_numpy().reshape(shape, order="F")
    if dense.dtype.kind == "f" or NA_INTEGER not in dense:
        return dense
    # Only a table can say that it holds integers with NA, which some releases take for a number.
    columns = (pd.arrays.IntegerArray(column, column == NA_INTEGER) for column in dense.T)
    return pd.DataFrame(dict(zip(default_names(shape[1]), columns, strict=True)))


def given_table(recording: Recording, call: Mapping[str, Any]) -> pd.DataFrame:
    """The table that R's encoder was given."""
    parts = input_parts(recording, call["table"])
    if "table" in parts:
        return parts["table"]
    classes = zip(parts["cells"].items(), np.atleast_1d(call["classes"]), strict=True)  # format 1
    return pd.DataFrame({name: _of_class(column, r_class) for (name, column), r_class in classes})


def _of_class(column: pd.Series, r_class: str) -> pd.Series:
    if r_class in ("factor", "ordered"):
        return column.cat.as_ordered() if r_class == "ordered" else column
    if r_class == "logical":
        return column.astype("boolean")
    return column.astype("str") if r_class == "character" else column


def saved_model(contents: bytes, r_xgboost: str, names: Sequence[str] | None = None) -> Model:
    """A model from R's own file of it."""
    ensemble = read_ensemble(contents, "R's model")
    names = tuple(names or default_names(ensemble.n_features))
    return Model(ensemble, names, r_xgboost, best_iteration=ensemble.best_round)


def answer_key(margins: Floats, labels: ArrayLike) -> str:
    """Tells apart the questions put to an objective or a metric: some margins, and the labels."""
    asked = np.concatenate([margins, np.asarray(labels)]).astype(np.float32)
    return hashlib.sha256(asked.tobytes()).hexdigest()[:24]


class RecordedAnswers:
    """An objective and a metric that answer as R's did, but only the questions that R's had."""

    def __init__(self, parts: Parts) -> None:
        self._answers: dict[tuple[str, str], collections.deque[Any]] = {}
        if "objective" in parts:
            ends = parts["objective"]["size"].cumsum().to_numpy()[:-1]
            pairs = np.split(parts["gradients"].to_numpy(), ends)
            self._add("objective", parts["objective"]["key"], pairs)
        if "metric" in parts:
            scores = parts["metric"]
            self._add("metric", scores["key"], zip(scores["metric"], scores["value"], strict=True))
        self.arguments = {
            "objective": self._objective if "objective" in parts else None,
            "custom_metric": self._metric if "metric" in parts else None,
        }

    def _add(self, kind: str, keys: pd.Series, answers: Any) -> None:
        for key, answer in zip(keys, answers, strict=True):
            self._answers.setdefault((kind, key), collections.deque()).append(answer)

    def _objective(self, margins: Floats, data: Dataset) -> tuple[ArrayLike, ArrayLike]:
        grad, hess = self._answer("objective", margins, data).T
        return grad.reshape(margins.shape), hess.reshape(margins.shape)

    def _metric(self, margins: Floats, data: Dataset) -> tuple[str, float]:
        return self._answer("metric", margins, data)

    def _answer(self, kind: str, margins: Floats, data: Dataset) -> Any:
        kept = margins.ravel()
        if len(kept) > _MARGINS_KEPT:
            kept = kept[1 + np.arange(_MARGINS_KEPT) * ((len(kept) - 2) // (_MARGINS_KEPT - 1))]
        key = answer_key(kept, [] if data.label is None else data.label)
        if not (answers := self._answers.get((kind, key))):
            raise InputError(f"the margins are not those with which R called its {kind}")
        return answers.popleft()
