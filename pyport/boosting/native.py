"""R xgboost 3.2 is the same library as Python's, so it only has to be called in R's order.

The library samples from one engine per thread. A booster seeds that engine in its first round,
and the folds of `xgb.cv` then draw from it in turn.
"""

import functools
from collections.abc import Callable

import numpy as np
import xgboost as xgb

from pyport.boosting import metrics
from pyport.boosting.dataset import Dataset
from pyport.boosting.learner import Learner, Scores, Singles, Task, parse_scores

_METRIC_BLOCK = 2048


class NativeLearner(Learner):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._matrices = {data: data.to_xgboost() for data in task.datasets}
        self._evals = [(self._matrices[data], name) for name, data in task.evals.items()]
        self._booster = task.parameters.new_booster(list(self._matrices.values()))

    def update(self, iteration: int) -> None:
        train = self._matrices[self.task.train]
        if self.task.objective is None:
            self._booster.update(train, iteration)
        else:
            gradient, hessian = self.custom_gradients(self.task.objective)
            self._booster.boost(train, iteration, grad=gradient, hess=hessian)

    def margins(self, data: Dataset, *, training: bool = False) -> Singles:
        return self._booster.predict(self._matrices[data], output_margin=True, training=training)

    def builtin_scores(self) -> Scores:
        scores = parse_scores(self._booster.eval_set(self._evals))
        for name, data in self.task.evals.items():
            if (key := f"{name}-poisson-nloglik") in scores:
                means = self._booster.predict(self._matrices[data])
                scores[key] = metrics.evaluate("poisson-nloglik", means, data, block=_METRIC_BLOCK)
        return scores

    def booster(self) -> xgb.Booster:
        return self._booster.reset()


def stand_in(task: Task) -> Callable[[int], None] | None:
    """A two-row booster that draws what the task's booster would, if the data cannot matter."""
    parameters = task.parameters
    subsample = parameters.number("subsample", 1)
    if (
        parameters.booster != "gbtree"
        or parameters.text.get("tree_method", "auto") not in ("auto", "hist")
        or parameters.text.get("sampling_method", "uniform") != "uniform"
        or {"updater", "quantile_alpha"} & parameters.text.keys()
        or 0.999 < subsample < 1  # xgboost skips the draw if this rounds to every row
    ):
        return None
    rows = xgb.DMatrix(np.ones((2, 1)), np.ones(2), nthread=1)
    booster = parameters.new_booster(
        [rows], monotone_constraints=None, interaction_constraints=None
    )
    return functools.partial(booster.update, rows)
