"""A 1.7 model in the making: a tree per class each round, or the linear booster."""

import json

import numpy as np
import xgboost as xgb
from scipy import sparse

from pyport.boosting.dataset import Dataset
from pyport.boosting.learner import Singles, Task
from pyport.boosting.replay.growers import Grower, WholeTreeGrower, tree_store
from pyport.boosting.replay.nodewise import NodewiseGrower
from pyport.boosting.replay.objectives import Constants
from pyport.boosting.replay.sampler import Sampler
from pyport.boosting.replay.settings import base_score, featureless, untrained_booster


class TreeEnsemble:
    """Each class has a grower of its own, since each of its trees has its own sample."""

    def __init__(self, task: Task, sampler: Sampler, constants: Constants) -> None:
        self._sampler, self._untrained = sampler, untrained_booster(task)
        self._datasets = task.datasets
        stacked = sparse.vstack([data.matrix for data in self._datasets], "csr")
        starts = [
            self._untrained.predict(featureless(data), output_margin=True, strict_shape=True)
            for data in self._datasets
        ]
        self._ends = np.cumsum([len(data) for data in self._datasets])
        self._growers: list[Grower] = [
            NodewiseGrower(task, stacked, start, sampler, constants)
            if task.parameters.samples_columns("level", "node")
            else WholeTreeGrower(task, stacked, start, sampler)
            for start in np.concatenate(starts).T.copy()
        ]

    def boost(self, gradients: Singles, hessians: Singles) -> None:
        for grower, gradient, hessian in zip(self._growers, gradients.T, hessians.T, strict=True):
            grower.add_tree(gradient, hessian, *self._sampler.start_tree(gradient, hessian))

    def margins(self) -> dict[Dataset, Singles]:
        columns = [grower.margins() for grower in self._growers]
        stacked = columns[0] if len(columns) == 1 else np.column_stack(columns)
        places = zip(self._datasets, self._ends, strict=True)
        return {data: stacked[end - len(data) : end] for data, end in places}

    def booster(self) -> xgb.Booster:
        n_outputs = len(self._growers)
        if n_outputs == 1 and isinstance(self._growers[0], WholeTreeGrower):
            return self._growers[0].booster.reset()
        rounds = zip(*(grower.trees() for grower in self._growers), strict=True)
        trees = [tree for one_round in rounds for tree in one_round]
        model = json.loads(self._untrained.save_raw("json"))
        tree_store(model).update(
            trees=[{**tree, "id": number} for number, tree in enumerate(trees)],
            tree_info=[number % n_outputs for number in range(len(trees))],
            iteration_indptr=list(range(0, len(trees) + 1, n_outputs)),
            gbtree_model_param={"num_trees": str(len(trees)), "num_parallel_tree": "1"},
        )
        return xgb.Booster(model_file=bytearray(json.dumps(model), "ascii"))


class LinearEnsemble:
    """The linear booster draws nothing, so the stock one only needs 1.7's gradients."""

    def __init__(self, task: Task) -> None:
        self._matrices = {data: data.to_xgboost() for data in task.datasets}
        self._train = self._matrices[task.train]
        self._booster = task.parameters.new_booster(
            list(self._matrices.values()), base_score=base_score(task.parameters)
        )

    def boost(self, gradients: Singles, hessians: Singles) -> None:
        self._booster.boost(self._train, 0, grad=gradients, hess=hessians)

    def margins(self) -> dict[Dataset, Singles]:
        return {
            data: self._booster.predict(matrix, output_margin=True)
            for data, matrix in self._matrices.items()
        }

    def booster(self) -> xgb.Booster:
        return self._booster.reset()
