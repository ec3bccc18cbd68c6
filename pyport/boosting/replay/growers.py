"""Have the stock library grow a tree from rows and columns that were chosen outside it."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import xgboost as xgb
from numpy.typing import NDArray
from scipy import sparse

from pyport.boosting.learner import Singles, Task
from pyport.boosting.parameters import Parameters
from pyport.boosting.replay.sampler import Columns, Sampler
from pyport.boosting.replay.settings import base_score, tree_method

Tree = dict[str, Any]
"""A tree in xgboost's JSON schema."""


class Grower(ABC):
    """Grows the trees of one output, and keeps that output's margins.

    Margins are for all the task's datasets at once, stacked with the training rows first.
    """

    @abstractmethod
    def add_tree(
        self, gradient: Singles, hessian: Singles, rows: NDArray[np.bool_], columns: Columns
    ) -> None: ...

    @abstractmethod
    def margins(self) -> Singles: ...

    @abstractmethod
    def trees(self) -> list[Tree]: ...


class ForcedBooster:
    """A one-output booster that uses just the rows and the `n_kept` columns it is given."""

    def __init__(
        self,
        parameters: Parameters,
        matrices: Sequence[xgb.DMatrix],
        n_kept: int,
        **changes: object,
    ) -> None:
        self._train, self._n_columns = matrices[0], matrices[0].num_col()
        method = tree_method(parameters)
        # The exact method passes over a row whose hessian is negative; hist just adds it up.
        self._absent_hessian = np.float32(-1 if method == "exact" else 0)
        self.booster = parameters.new_booster(
            matrices,
            **changes,
            tree_method=method,
            base_score=base_score(parameters),
            num_class=None,
            objective=None if parameters.num_class > 1 else parameters.objective,
            subsample=1,
            colsample_bytree=min((n_kept + 0.5) / self._n_columns, 1),
            colsample_bylevel=1,
            colsample_bynode=1,
            # A column's weight prevails unless its random word is 0. With the engine reset for
            # every tree the words are always the same ones, and a test shows that none is 0.
            seed=0,
            seed_per_iteration=1,
        )

    def boost(
        self, gradient: Singles, hessian: Singles, rows: NDArray[np.bool_], columns: Columns
    ) -> None:
        if len(columns) < self._n_columns:
            weights = np.zeros(self._n_columns, dtype=np.float32)
            weights[columns] = 1e30
            self._train.set_info(feature_weights=weights)
        self.booster.boost(
            self._train,
            0,
            grad=np.where(rows, gradient, 0),
            hess=np.where(rows, hessian, self._absent_hessian),
        )

    def trees(self) -> list[Tree]:
        return tree_store(json.loads(self.booster.save_raw("json")))["trees"]


class WholeTreeGrower(Grower):
    """For columns sampled once per tree, which the library can then grow in one call."""

    def __init__(
        self, task: Task, stacked: sparse.csr_array, start: Singles, sampler: Sampler
    ) -> None:
        self._stacked = xgb.DMatrix(stacked, base_margin=start, nthread=1)
        matrices = [training_matrix(task), self._stacked]
        self._forced = ForcedBooster(task.parameters, matrices, sampler.n_kept("tree"))

    @property
    def booster(self) -> xgb.Booster:
        return self._forced.booster

    def add_tree(
        self, gradient: Singles, hessian: Singles, rows: NDArray[np.bool_], columns: Columns
    ) -> None:
        self._forced.boost(gradient, hessian, rows, columns)

    def margins(self) -> Singles:
        return self.booster.predict(self._stacked, output_margin=True, validate_features=False)

    def trees(self) -> list[Tree]:
        return self._forced.trees()


def training_matrix(task: Task) -> xgb.DMatrix:
    """The gradients come weighted, but hist also chooses its bins by the weights."""
    return xgb.DMatrix(task.train.matrix, weight=task.train.weight, nthread=1)


def tree_store(model: dict[str, Any]) -> dict[str, Any]:
    """The part of a JSON model that lists its trees."""
    return model["learner"]["gradient_booster"]["model"]
