"""A trained model, which predicts as R's `predict` does."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
import xgboost as xgb
from numpy.typing import ArrayLike
from scipy import sparse

from pyport.boosting.dataset import Dataset, Floats, checked_rows, single_precision
from pyport.boosting.learner import Learner
from pyport.boosting.matrices import (
    Matrix,
    as_seen,
    column_names,
    default_names,
    in_order,
    stored_entries,
    warn_of_other_codes,
)
from pyport.boosting.parameters import xgboost_errors
from pyport.design import Encoding, ModelMatrix, Unseen
from pyport.errors import InputError, warn
from pyport.rbase.columns import find_column
from pyport.rbase.kinds import as_numeric, column_kind
from pyport.rbase.releases import Release, find_release
from pyport.rbase.tables import as_table
from pyport.wording import quantile_name

NewData: TypeAlias = Dataset | Matrix


@dataclass(frozen=True, eq=False)
class Model:
    """An xgboost booster with what R keeps around it.

    The booster itself has no feature names, because R allows names that Python's xgboost refuses.
    """

    booster: xgb.Booster
    feature_names: tuple[str, ...]
    r_xgboost: str
    encoding: Encoding | None = None
    classes: tuple[str, ...] | None = None
    best_iteration: int | None = None
    """The round that early stopping chose, counted from 1. Prediction stops there."""
    uses_offset: bool = False
    offset_column: str | None = None
    """The column from which a table to be scored supplies its offsets."""
    zeros_stored: bool | None = None
    """Whether training saw zeros as values (True) or never saw one and had gaps (False)."""
    evaluation_log: pd.DataFrame | None = None

    @classmethod
    def from_training(cls, learner: Learner, best_iteration: int | None) -> Self:
        data, booster = learner.task.train, learner.booster()
        booster.set_param("nthread", "0")  # prediction does not depend on the thread count
        return cls(
            booster,
            data.feature_names,
            learner.task.r.xgboost,
            data.encoding,
            data.classes,
            best_iteration,
            uses_offset=data.base_margin is not None,
            zeros_stored=zeros_stored(data.matrix),
        )

    @property
    def release(self) -> Release:
        return find_release(self.r_xgboost)

    @cached_property
    def _config(self) -> Any:
        return json.loads(self.booster.save_config())["learner"]

    @property
    def objective(self) -> str:
        return str(self._config["objective"]["name"])

    @property
    def is_linear(self) -> bool:
        return bool(self._config["gradient_booster"]["name"] == "gblinear")

    @property
    def class_names(self) -> tuple[str, ...]:
        """The classes' names, or their numbers where the label was numeric."""
        n_classes = max(int(self._config["learner_model_param"]["num_class"]), 2)
        names = self.classes or ()
        return names + tuple(map(str, range(len(names), n_classes)))

    def iteration_range(self, rounds: int | Literal["all"] | None = None) -> tuple[int, int]:
        """xgboost's range for the first `rounds` rounds; by default, R's choice."""
        if rounds is None:
            rounds = self.best_iteration or "all"
        if rounds == "all" or self.is_linear:  # a linear booster keeps only its last weights
            return (0, 0)
        if not 1 <= rounds <= (available := self.booster.num_boosted_rounds()):
            raise InputError(f"rounds must be from 1 to {available}, not {rounds}")
        return (0, rounds)

    def predict(
        self,
        data: NewData,
        *,
        base_margin: ArrayLike | None = None,
        output_margin: bool = False,
        rounds: int | Literal["all"] | None = None,
        unseen: Unseen = "error",
    ) -> Floats:
        """R's `predict`: a value per row, or a column per class or quantile.

        A table is encoded as the training table was, by column name.
        """
        matrix, offsets = self.inputs(data, base_margin=base_margin, unseen=unseen)
        span = self.iteration_range(rounds)
        with xgboost_errors():
            # In place, xgboost would add an offset again for every tree of dart's.
            if offsets is None and self._predicts_in_place(data, matrix):
                kind = "margin" if output_margin else "value"
                predictions = self.booster.inplace_predict(
                    matrix.toarray(), iteration_range=span, predict_type=kind
                )
            else:
                predictions = self.booster.predict(
                    xgb.DMatrix(matrix, base_margin=offsets),
                    output_margin=output_margin,
                    iteration_range=span,
                    validate_features=False,
                )
        return predictions.astype(np.float64)

    def _predicts_in_place(self, data: NewData, matrix: sparse.csr_array) -> bool:
        """Whether R would, for the one booster whose rounding depends on that."""
        return (
            self._config["gradient_booster"]["name"] == "dart"
            and self.release.predicts_dense_in_place
            and not isinstance(data, Dataset)
            and matrix.nnz == matrix.shape[0] * matrix.shape[1]
        )

    def predict_table(self, data: NewData, *, unseen: Unseen = "error") -> pd.DataFrame:
        """The predictions as `pyport predict` writes them, with classes and quantiles named."""
        return self.prediction_table(self.predict(data, unseen=unseen))

    def prediction_table(self, predictions: Floats) -> pd.DataFrame:
        """Name the columns, or the classes, in what `predict` returned."""
        if self.objective == "multi:softmax":
            return pd.DataFrame({"prediction": np.array(self.class_names)[predictions.astype(int)]})
        return pd.DataFrame(predictions, columns=self.output_names)

    @property
    def output_names(self) -> tuple[str, ...]:
        """A name for each of the model's margins."""
        if self.objective.startswith("multi:"):
            return self.class_names
        if self.objective == "reg:quantileerror":
            levels = json.loads(self._config["objective"]["quantile_loss_param"]["quantile_alpha"])
            return tuple(map(quantile_name, np.atleast_1d(levels).tolist()))
        return ("prediction",)

    def inputs(
        self, data: NewData, *, base_margin: ArrayLike | None = None, unseen: Unseen = "error"
    ) -> tuple[sparse.csr_array, Floats | None]:
        """The checked matrix and offsets on which the booster scores `data`."""
        names: tuple[str, ...] | None
        if isinstance(data, Dataset | ModelMatrix):
            warn_of_other_codes(data.encoding, self.encoding)
        if isinstance(data, Dataset):
            data = data if data.encoding else replace(data, encoding=self.encoding)
            matrix, names = data.matrix_in(self.release), data.feature_names
            base_margin = data.base_margin if base_margin is None else base_margin
        else:
            if (table := as_table(data)) is None:
                matrix, names = stored_entries(data), column_names(data)
            else:
                matrix, names = self._encoded(table, unseen)
                if base_margin is None and self.offset_column is not None:
                    base_margin = self._offsets_in(table, self.offset_column)
            if table is None or self.encoding is None or self.encoding.dense:
                self._check_zeros(matrix)
            matrix = as_seen(matrix, self.encoding, self.release)
        if not (self.encoding and names == self.encoding.feature_names):
            matrix = in_order(matrix, names, self.feature_names, "this matrix")
        if base_margin is not None:
            offsets = single_precision(base_margin, "offset")
            return matrix, checked_rows(offsets, "offset", matrix.shape[0])
        if self.uses_offset:
            raise InputError(
                "this model was trained with an offset, and is meaningless without one; "
                "pass base_margin"
            )
        return matrix, None

    @staticmethod
    def _offsets_in(table: pd.DataFrame, name: str) -> Floats:
        try:
            column = table[find_column(table, name)]
        except InputError as error:
            raise InputError(
                f"this model was trained with the offset column {name!r}, which the data lacks"
            ) from error
        if column_kind(column) != "numeric":
            raise InputError(f"the offset column {name!r} must be numeric")
        return as_numeric(column)

    def _encoded(
        self, table: pd.DataFrame, unseen: Unseen
    ) -> tuple[sparse.csr_array, tuple[str, ...] | None]:
        """A table's matrix, and the names of its columns."""
        if self.encoding is not None:
            return self.encoding.encode(table, unseen=unseen), self.encoding.feature_names
        names = column_names(table)
        if names and self.feature_names == default_names(len(self.feature_names)) != names:
            raise InputError("this model was trained on a bare matrix, so it needs one to score")
        return stored_entries(table), names

    def _check_zeros(self, matrix: sparse.csr_array) -> None:
        if {self.zeros_stored, zeros_stored(matrix)} == {True, False}:
            trained, scored = ("dense", "sparse") if self.zeros_stored else ("sparse", "dense")
            warn(
                f"the model was trained on a {trained} matrix, but this one is {scored}; xgboost "
                f"takes a dense zero for a value and a sparse one as missing, so pass it {trained}"
            )


def zeros_stored(matrix: sparse.csr_array) -> bool | None:
    has_gaps = matrix.nnz < matrix.shape[0] * matrix.shape[1]
    has_zeros = not matrix.data.all()
    return has_zeros if has_zeros != has_gaps else None
