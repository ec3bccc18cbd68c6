"""Everything that differs between the R xgboost versions."""

import dataclasses
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from pyport.boosting import native, replay
from pyport.boosting.build import check_build
from pyport.boosting.dataset import Dataset, Floats
from pyport.boosting.learner import Learner, Task
from pyport.boosting.parameters import Parameters
from pyport.design import Encoding
from pyport.errors import InputError, PyportWarning
from pyport.rbase import summaries
from pyport.rbase.random import INTEGER_MAX, RandomStream

Strata = Literal["none", "classes", "quantiles"]
StandIn = Callable[[int], None]


def is_classification(objective: str) -> bool:
    return objective.startswith(("binary:", "multi:"))


class RXgboost(ABC):
    """One version of the R package."""

    name: str
    gain_column: str
    """What `xgb.model.dt.tree` calls a split's gain."""
    maximized: re.Pattern[str]
    """The metrics that early stopping takes to be better when larger."""
    samples_from_r: bool
    """Whether boosting itself advances R's random stream."""
    predicts_dense_in_place: bool
    """Whether `predict` scores a dense matrix without making a DMatrix of it."""
    integer_na: float
    """What xgboost sees where an integer matrix has NA."""

    def as_seen(self, matrix: sparse.csr_array, encoding: Encoding | None) -> sparse.csr_array:
        """The matrix as `xgb.DMatrix` reads it. It is the same object unless that differs."""
        if encoding is None or not encoding.integer or np.isnan(self.integer_na):
            return matrix
        if not (missing := np.isnan(matrix.data)).any():
            return matrix
        values = np.where(missing, self.integer_na, matrix.data)
        return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)

    def dmatrix(self, data: Dataset) -> Dataset:
        """Rows to train on, as `xgb.DMatrix` reads them."""
        matrix = self.as_seen(data.matrix, data.encoding)
        if matrix is data.matrix:
            return data
        warnings.warn(
            f"R xgboost {self.name} takes NA in a matrix of integers for the number "
            f"{self.integer_na:.0f}, and so does this model; to have it missing, read the numbers "
            "as doubles with --reader readr",
            PyportWarning,
            stacklevel=4,
        )
        return dataclasses.replace(data, matrix=matrix)

    @abstractmethod
    def check(self, parameters: Parameters, n_rows: int) -> None:
        """Refuse or flag what would not be identical to R."""

    @abstractmethod
    def strata(self, stratified: bool | None, objective: str | None, label: Floats) -> Strata:
        """How `xgb.cv` groups the labels, given the objective that the script names, if any."""

    @abstractmethod
    def fold_spread(self, scores: Floats) -> Floats:
        """The log's `std`, over the last axis."""

    @abstractmethod
    def add_up_namesakes(self, importance: pd.Series) -> pd.Series:
        """What the importance plot shows where features, in the index, share a name."""

    @abstractmethod
    def seeded(self, parameters: Parameters, rng: RandomStream) -> Parameters:
        """The parameters as `xgb.train` completes them."""

    @abstractmethod
    def learner(self, task: Task, rng: RandomStream) -> Learner: ...

    @abstractmethod
    def stand_in(self, task: Task, rng: RandomStream) -> StandIn | None:
        """A cheap way to draw what a round of the task draws, or `None` if there is none."""


class _Version32(RXgboost):
    name = "3.2"
    gain_column = "Gain"
    maximized = re.compile("_(auc|aupr|map|ndcg|pre)")
    samples_from_r = False
    predicts_dense_in_place = True
    integer_na = np.nan

    def check(self, parameters: Parameters, n_rows: int) -> None:
        check_build(samples_columns=parameters.samples_columns("tree", "level", "node"))

    def strata(self, stratified: bool | None, objective: str | None, label: Floats) -> Strata:
        if objective is None or stratified is False:
            return "none"
        if is_classification(objective):
            return "classes"
        return "quantiles" if stratified else "none"

    def fold_spread(self, scores: Floats) -> Floats:
        return summaries.row_sds(scores)

    def add_up_namesakes(self, importance: pd.Series) -> pd.Series:
        by_name = importance.groupby(level=0, sort=False)
        return by_name.agg(lambda values: values.to_numpy().cumsum()[-1])

    def seeded(self, parameters: Parameters, rng: RandomStream) -> Parameters:
        if "seed" in parameters.text:
            return parameters
        seed = str(rng.sample(INTEGER_MAX, 1)[0])
        return dataclasses.replace(parameters, text={**parameters.text, "seed": seed})

    def learner(self, task: Task, rng: RandomStream) -> Learner:
        return native.NativeLearner(task)

    def stand_in(self, task: Task, rng: RandomStream) -> StandIn | None:
        return native.stand_in(task)


class _Version17(RXgboost):
    name = "1.7"
    gain_column = "Quality"
    maximized = re.compile("_(auc|map|ndcg)")
    samples_from_r = True
    predicts_dense_in_place = False
    integer_na = -(2.0**31)

    def check(self, parameters: Parameters, n_rows: int) -> None:
        check_build(samples_columns=False)  # the replay chooses the columns itself
        replay.check_supported(parameters, n_rows)

    def strata(self, stratified: bool | None, objective: str | None, label: Floats) -> Strata:
        if stratified is False:
            return "none"
        classes = len(np.unique(label)) <= 5 if objective is None else is_classification(objective)
        return "classes" if classes else "quantiles"

    def fold_spread(self, scores: Floats) -> Floats:
        # With equal scores this can round below zero, and then R logs NaN too.
        with np.errstate(invalid="ignore"):
            return np.sqrt(summaries.row_means(scores**2) - summaries.row_means(scores) ** 2)

    def add_up_namesakes(self, importance: pd.Series) -> pd.Series:
        return importance.groupby(level=0).transform(lambda v: summaries.total(v.to_numpy()))

    def seeded(self, parameters: Parameters, rng: RandomStream) -> Parameters:
        return parameters

    def learner(self, task: Task, rng: RandomStream) -> Learner:
        return replay.ReplayLearner(task, rng)

    def stand_in(self, task: Task, rng: RandomStream) -> StandIn | None:
        return replay.stand_in(task, rng)


def r_version(name: str) -> RXgboost:
    """The version called `3.2` or `1.7`."""
    for version in (_Version32, _Version17):
        if version.name == name:
            return version()
    raise InputError(f"R xgboost {name!r} is not ported; choose '3.2' or '1.7'")
