"""A recorded script's calls, made again by the port. `r_reference/calls.R` records them."""

import contextlib
import dataclasses
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb
from scipy import sparse

from pyport.boosting import Dataset, Model, xgb_cv, xgb_dmatrix, xgb_importance, xgb_train
from pyport.boosting.matrices import default_names
from pyport.boosting.parameters import canonical_name, xgboost_errors
from pyport.boosting.rounds import Progress
from pyport.design import EncodeOptions, encode_table
from pyport.errors import InputError, NotPortedError
from pyport.rbase.random import RandomStream
from pyport.reading import ReadOptions, read_table
from pyport.stages.recording import Recording
from pyport.stages.stage import Parts, Stage
from pyport.verify import parts as to_parts

Call = Mapping[str, Any]


def replay_script(recording: Recording, progress: Progress | None = None) -> list[Stage]:
    """A stage for each call, from R's own inputs and random state, so that each stands alone.

    Only a model is carried forward, from the call that trains it to those that use it.
    """
    replay = _Replay(recording, progress)
    return [replay.stage(position) for position in range(len(recording.calls))]


@contextlib.contextmanager
def recorded_file(recording: Recording, name: str, digest: str) -> Iterator[Path]:
    """One of the recording's files, on disk under its own name."""
    with tempfile.TemporaryDirectory(prefix="pyport-") as folder:
        path = Path(folder, Path(name).name)
        path.write_bytes(recording.files[digest])
        yield path


class _Replay:
    def __init__(self, recording: Recording, progress: Progress | None) -> None:
        self._recording, self._progress = recording, progress
        self._r_xgboost = recording.about["settings"]["r_xgboost"]
        self._models: dict[int, Model] = {}
        self._number = 0
        self._note = ""

    def stage(self, position: int) -> Stage:
        call, stages = self._recording.calls[position], self._recording.stages
        name, self._number, self._note = stages[position].name, position + 1, ""
        if "kind" not in call:
            return Stage(name)
        make = {
            "read": self._read,
            "encode": self._encode,
            "dmatrix": self._dmatrix,
            "cv": self._cv,
            "train": self._train,
            "predict": self._predict,
            "importance": self._importance,
        }[call["kind"]]
        try:
            parts = make(call)
        except NotPortedError as refusal:
            return Stage(name, note=str(refusal))
        needs = (stages[call["model"] - 1].name,) if "model" in call else ()
        return Stage(name, parts, needs, self._note)

    def _read(self, call: Call) -> Parts:
        options = ReadOptions(**call["options"], keep_empty_rows=True)
        with recorded_file(self._recording, call["file_name"], call["file"]) as path:
            try:
                return to_parts.table_parts(read_table(path, options))
            except InputError as error:
                raise type(error)(str(error).replace(str(path), path.name)) from error

    def _encode(self, call: Call) -> Parts:
        cells = self._input(call["table"])["cells"]
        classes = zip(cells, np.atleast_1d(call["classes"]), strict=True)
        table = pd.DataFrame({name: _of_class(cells[name], r_class) for name, r_class in classes})
        design = encode_table(table, EncodeOptions(**call["options"], strings_as_factors=False))
        parts = to_parts.matrix_parts(design.matrix, design.encoding.feature_names)
        if call["note"]:
            del parts["features"]
        return parts

    def _dmatrix(self, call: Call) -> Parts:
        data = self._dataset(call["data"])
        held = to_parts.matrix_parts(sparse.csr_array(data.to_xgboost().get_data()), ())
        parts = {name: held[name] for name in ("size", "entries")[: 1 + call["stored"]]}
        if number := call["data"]["labels"]:
            parts["labels"] = to_parts.labels_part(data)[list(self._input(number)["labels"])]
        return parts

    def _cv(self, call: Call) -> Parts:
        shared = self._boosting(call)
        cv = xgb_cv(
            **shared,
            data=self._dataset(call["data"]),
            nfold=call["nfold"],
            stratified=call["stratified"],
            folds=self._folds(call["folds"]),
            train_folds=self._folds(call["train_folds"]),
            prediction=call["prediction"],
            collation=call["collation"],
        )
        parts = to_parts.validation_parts(cv)
        if call["patience"] is None:
            del parts["best round"]
        return parts | to_parts.random_parts(shared["rng"].random_seed)

    def _train(self, call: Call) -> Parts:
        shared, data = self._boosting(call), self._dataset(call["data"])
        evals = {
            name: data if other == call["data"] else self._dataset(other, data.feature_names)
            for name, other in dict(call["evals"]).items()
        }
        model = self._models[self._number] = xgb_train(**shared, data=data, evals=evals)
        parts = to_parts.model_parts(model)
        if model.evaluation_log is not None:
            parts["log"] = to_parts.columns_part(model.evaluation_log)
        if model.best_iteration is not None:
            parts |= to_parts.best_parts(model.best_iteration)
        return parts | to_parts.random_parts(shared["rng"].random_seed)

    def _predict(self, call: Call) -> Parts:
        data, rounds = self._dataset(call["data"]), call["rounds"]
        predictions = self._model(call).predict(
            data.matrix if call["dense"] else data,
            base_margin=data.base_margin,
            output_margin=call["margin"],
            rounds=None if rounds is None else int(rounds) or "all",
        )
        return {"predictions": to_parts.outputs_part(predictions)}

    def _importance(self, call: Call) -> Parts:
        model = self._model(call)
        count = len(model.feature_names)
        names = np.atleast_1d(call["features"] or default_names(count)).tolist()
        if len(names) < count:
            raise InputError(f"feature_names has {len(names)} names for {count} columns")
        importance = xgb_importance(dataclasses.replace(model, feature_names=tuple(names)))
        return {"importance": to_parts.columns_part(importance)}

    def _boosting(self, call: Call) -> dict[str, Any]:
        """The arguments that `xgb_cv` and `xgb_train` share."""
        params = {}
        for name, value in call["params"].items():
            with contextlib.suppress(NotPortedError):
                canonical_name(name)
                params[name] = value
        if unknown := [name for name in call["params"] if name not in params]:
            # R only warns of a misspelt parameter. Should one matter, the numbers will differ.
            self._note = f"replayed without the unknown parameter {', '.join(unknown)}"
        state = self._input(call["seed"])["random state"][".Random.seed"]
        return {
            "params": params,
            "nrounds": call["nrounds"],
            "rng": RandomStream.from_random_seed(state),
            "r_xgboost": self._r_xgboost,
            "early_stopping_rounds": None if call["patience"] is None else int(call["patience"]),
            "maximize": call["maximize"],
            "progress": self._progress,
        }

    def _input(self, number: int) -> Parts:
        return self._recording.inputs[number - 1].parts

    def _dataset(self, numbers: Call, names: tuple[str, ...] | None = None) -> Dataset:
        parts = self._input(numbers["matrix"])
        labels = self._input(numbers["labels"])["labels"] if numbers["labels"] else pd.DataFrame()
        entries, shape = parts["entries"], tuple(parts["size"].iloc[0])
        places = (entries["row"] - 1, entries["column"] - 1)
        return xgb_dmatrix(
            sparse.coo_array((entries["value"], places), shape=shape),
            labels.get("label", np.zeros(shape[0])),
            weight=labels.get("weight"),
            base_margin=labels.get("offset"),
            feature_names=names or parts["features"]["name"].tolist() or None,
        )

    def _folds(self, number: int | None) -> list[Any] | None:
        if number is None:
            return None
        folds = self._input(number)["folds"].groupby("fold")["row"]
        return [rows.to_numpy(np.int64) - 1 for _, rows in folds]

    def _model(self, call: Call) -> Model:
        if "file" in call:
            with xgboost_errors():
                booster = xgb.Booster(model_file=bytearray(self._recording.files[call["file"]]))
            names, best = default_names(booster.num_features()), booster.attr("best_iteration")
            best_iteration = None if best is None else int(best) + 1
            return Model(booster, names, self._r_xgboost, best_iteration=best_iteration)
        if call["model"] not in self._models:
            raise NotPortedError("the call that trained its model could not be replayed")
        return self._models[call["model"]]


def _of_class(column: pd.Series, r_class: str) -> pd.Series:
    if r_class in ("factor", "ordered"):
        return column.cat.as_ordered() if r_class == "ordered" else column
    if r_class == "logical":
        return column.astype("boolean")
    return column.astype("str") if r_class == "character" else column
