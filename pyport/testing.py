"""Assert in your own tests that your Python code gives what R gave."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb
from scipy import sparse

from pyport.boosting import (
    CrossValidation,
    Dataset,
    Model,
    leaf_depths,
    xgb_dmatrix,
    xgb_importance,
)
from pyport.boosting.build import build_remedy
from pyport.boosting.matrices import default_names, stored_entries
from pyport.design import ModelMatrix
from pyport.errors import InputError
from pyport.files import StrPath
from pyport.rbase.random import RandomStream
from pyport.rbase.releases import find_release
from pyport.stages.comparison import compare
from pyport.stages.recording import Recording
from pyport.stages.stage import Parts, Stage
from pyport.verify import parts as to_parts
from pyport.verify.inputs import feature_names, seen_dataset
from pyport.workflow import Run

__all__ = ["Recording", "assert_matches"]

# The parts for which a DataFrame may hold only some of R's columns.
_TABLES = ("log", "importance", "clusters", "curve")
_LEARNED = ("nodes", "weights", "tree weights")
_ROW_NAMES = {"iter", "feature", "value"}


def assert_matches(recording: Recording | StrPath, stage: str, value: Any) -> None:
    """Fail, with the place and the likely cause, unless `value` is R's value of a stage.

    Only what the value holds is compared: a bare array has no column names, for example.

    Args:
        recording: A folder that `pyport verify --record` wrote, or `Recording.load` of it.
        stage: Such as "matrix" or "predictions", or for a script "predict, line 12".
        value: A DataFrame, a sparse or dense matrix, an xgboost `DMatrix`, `Booster` or
            estimator, a list of folds, an array, or whatever pyport's function for that stage
            returns. docs/verify.md says which stage takes which.

    Raises:
        AssertionError: The value differs from R's in any bit.
        InputError: The recording is damaged or has no such stage, or the value is of a kind that
            cannot be that stage.
    """
    __tracebackhide__ = True
    if not isinstance(recording, Recording):
        recording = Recording.load(recording)
    expected = recording[stage]
    if not expected.parts:
        raise InputError(f"the recording has no value for {stage}: {expected.note}")
    call = recording.calls[recording.stages.index(expected)] if recording.calls else {}
    if call.get("kind") == "dmatrix":
        expected, value = _as_held(recording, expected, call, value)
    value = value.get_booster() if hasattr(value, "get_booster") else value
    about = _about(value)
    if isinstance(value, xgb.Booster):
        release = recording.about["settings"]["r_xgboost"]
        value = to_parts.booster_model(value, _feature_names(recording, call), release)
    try:
        offered = _parts(value, expected)
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        raise InputError(f"cannot take this {type(value).__name__} for {stage}: {error}") from error
    shared = [part for part in expected.parts if part in offered]
    if not shared:
        raise InputError(
            f"this {type(value).__name__} holds nothing of {stage}; see docs/verify.md"
        )
    r, python = ({part: parts[part] for part in shared} for parts in (expected.parts, offered))
    if "objective" in shared:  # so that trees are not passed for weights, or for dart's
        for compared, parts in ((r, expected.parts), (python, offered)):
            compared |= {part: parts[part] for part in _LEARNED if part in parts}
    _leave_out_what_cannot_matter(r, python)
    sides = [Stage(stage, r)], [Stage(stage, python)]
    if not compare(*sides).passed:
        about["build remedy"] = build_remedy()  # which trains a probe
        raise AssertionError(str(compare(*sides, about_r=recording.about, about_python=about)))


def _as_held(
    recording: Recording, stage: Stage, call: Mapping[str, Any], value: Any
) -> tuple[Stage, Any]:
    """Both sides as an `xgb.DMatrix` holds them, which for NA depends on the release."""
    if "entries" not in stage.parts:  # R could not read them back, but it was given these
        entries = to_parts.held_entries(seen_dataset(recording, call["data"]).matrix)
        stage = replace(stage, parts=stage.parts | {"entries": entries})
    if isinstance(value, pd.DataFrame | ModelMatrix):
        value = xgb_dmatrix(value)
    if isinstance(value, Dataset):
        release = find_release(recording.about["settings"]["r_xgboost"])
        value = replace(value, matrix=value.matrix_in(release))
    return stage, value


def _parts(value: Any, stage: Stage) -> Parts:
    wanted = stage.parts
    if isinstance(value, Run):
        return {each.name: each.parts for each in to_parts.stages_of(value)}.get(stage.name, {})
    if isinstance(value, CrossValidation):
        return to_parts.validation_parts(value)
    if isinstance(value, RandomStream):
        return to_parts.random_parts(value.random_seed)
    if isinstance(value, Model):
        if "importance" in wanted:
            return _parts(xgb_importance(value), stage)
        return (
            _parts(leaf_depths(value), stage)
            if "depths" in wanted
            else to_parts.training_parts(value)
        )
    if isinstance(value, int | np.integer):
        return to_parts.best_parts(int(value))
    if "size" in wanted:
        return _matrix_parts(value)
    if "folds" in wanted and not isinstance(value, pd.DataFrame):
        # scikit-learn's splitters give each fold's training rows, then its test rows.
        folds = [fold[1] if np.ndim(fold[0]) else fold for fold in value]
        return {"folds": to_parts.folds_part(folds)}
    if list(wanted) == ["predictions"]:
        return {"predictions": to_parts.outputs_part(value)}
    if "curve" in wanted and not isinstance(value, pd.DataFrame):
        return {"curve": to_parts.outputs_part(value)}
    return _table_parts(value, wanted) if isinstance(value, pd.DataFrame) else {}


def _table_parts(table: pd.DataFrame, wanted: Parts) -> Parts:
    table = table.reset_index(drop=True)
    if "cells" in wanted:
        return to_parts.table_parts(table)
    if "depths" in wanted:
        return {"depths": to_parts.depths_part(table)}
    if "log" in wanted:  # xgboost.cv writes test-mae-mean
        table = table.rename(columns=lambda name: str(name).replace("-", "_"))
    part = "clusters" if "Cluster" in table else next((p for p in _TABLES if p in wanted), "")
    if part == "curve" and "feature" in table:
        return {part: to_parts.curve_part(table)}
    return {part: to_parts.columns_part(table)}


def _matrix_parts(value: Any) -> Parts:
    names: Sequence[str] | None = None
    labels = None
    if isinstance(value, Dataset):
        matrix, labels = value.matrix, to_parts.labels_part(value)
        if value.feature_names != default_names(matrix.shape[1]):
            names = value.feature_names
    elif isinstance(value, xgb.DMatrix):
        matrix, names = sparse.csr_array(value.get_data()), value.feature_names
        fields = {"label": "label", "weight": "weight", "offset": "base_margin"}
        vectors = {name: value.get_float_info(field) for name, field in fields.items()}
        labels = pd.DataFrame({name: vector for name, vector in vectors.items() if len(vector)})
    elif isinstance(value, pd.DataFrame):
        matrix, names = stored_entries(value.to_numpy(float, na_value=np.nan)), value.columns
    else:
        matrix = stored_entries(value)
        names = value.encoding.feature_names if isinstance(value, ModelMatrix) else None
    parts = to_parts.matrix_parts(matrix, () if names is None else names)
    if names is None:
        del parts["features"]
    return parts if labels is None or labels.empty else parts | {"labels": labels}


def _leave_out_what_cannot_matter(r: Parts, python: Parts) -> None:
    if "entries" in r:
        # xgboost sees single precision, and takes a stored NA for missing, like no entry at all.
        for parts in (r, python):
            entries = parts["entries"].dropna().reset_index(drop=True)
            parts["entries"] = entries.astype({"value": np.float32})
    if "labels" in r:
        r["labels"] = r["labels"].drop(columns="table row", errors="ignore")
        python["labels"] = python["labels"].drop(columns="table row", errors="ignore")
    for part in r.keys() & _TABLES:
        # Columns that only say which row is which would pass for any model.
        if set(python[part]) - _ROW_NAMES and set(python[part]) <= set(r[part]):
            r[part] = r[part][list(python[part])]


def _feature_names(recording: Recording, call: Mapping[str, Any]) -> list[str]:
    """R's names for the columns, some of which Python's xgboost would refuse."""
    if not recording.calls:
        return list(recording["matrix"].parts["features"]["name"])
    call = recording.calls[call["model"] - 1] if "model" in call else call
    if "data" not in call:
        return []
    return list(feature_names(recording, call["data"]))


def _about(value: Any) -> dict[str, Any]:
    """What the value says of how it was made, as evidence for the diagnosis."""
    if isinstance(value, Run):
        return {"settings": value.settings.to_dict()}
    if isinstance(value, Model):
        return {"settings": {"r_xgboost": value.r_xgboost, "r_platform": value.r_platform}}
    return to_parts.about_booster(value) if isinstance(value, xgb.Booster) else {}
