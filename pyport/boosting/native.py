"""The settings that the core leaves to the xgboost library, which is the same as R's of today.

The library samples from one engine per thread. A booster seeds that engine in its first round,
and the folds of `xgb.cv` then draw from it in turn.
"""

import functools
import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import xgboost as xgb

from pyport.boosting.dataset import Dataset
from pyport.boosting.lane import Lane
from pyport.boosting.learner import Learner, Scores, Singles, StandIn, Task
from pyport.boosting.losses import Loss, Scorer, scorer
from pyport.boosting.parameters import Parameters
from pyport.core.links import LINKS
from pyport.errors import NotPortedError
from pyport.trees import Ensemble, ensemble_bytes

# R's build takes this one's log-gamma from R, which rounds otherwise than the library's.
_OWN_METRIC = "poisson-nloglik"
# The library keeps a probability to start from this far from 0 and 1.
_CLIP = 1e-6


class NativeLearner(Learner):
    def __init__(self, task: Task, lane: Lane) -> None:
        super().__init__(task, lane)
        self._matrices = {data: data.to_xgboost() for data in task.datasets}
        self._evals = [(self._matrices[data], name) for name, data in task.evals.items()]
        self._booster = _new_booster(_with_start(task), list(self._matrices.values()), task.earlier)

    @staticmethod
    def stand_in(task: Task, lane: Lane) -> StandIn | None:
        """A two-row booster, which draws what the task's would if the data cannot matter."""
        parameters = task.parameters
        if (
            parameters.booster != "gbtree"
            or parameters.text.get("tree_method", "auto") not in ("auto", "hist")
            or parameters.text.get("sampling_method", "uniform") != "uniform"
            or {"updater", "quantile_alpha"} & parameters.text.keys()
            or not parameters.objective.startswith(("reg:", "binary:", "multi:", "count:"))
            or task.schedule
            or task.train.feature_weights is not None
            or 0.999 < parameters.number("subsample", 1) < 1  # it may round to every row
        ):
            return None
        rows = xgb.DMatrix(np.ones((2, 1)), np.ones(2), nthread=1)
        text = {k: v for k, v in parameters.text.items() if not k.endswith("_constraints")}
        return functools.partial(_new_booster(replace(parameters, text=text), [rows]).update, rows)

    def update(self, iteration: int) -> None:
        train = self._matrices[self.task.train]
        self._booster.set_param(self.task.scheduled(iteration))
        if self.task.objective is None:
            self._booster.update(train, iteration)
        else:
            margins = self._booster.predict(train, output_margin=True, training=True)
            gradient, hessian = self.custom_gradients(self.task.objective, margins)
            self._booster.boost(train, iteration, grad=gradient, hess=hessian)

    def margins(self, data: Dataset) -> Singles:
        return self._booster.predict(self._matrices[data], output_margin=True)

    def builtin_scores(self) -> Scores:
        fields = (
            field.rpartition(":") for field in self._booster.eval_set(self._evals).split("\t")
        )
        scores = {name: float(value) for name, _, value in list(fields)[1:]}
        for name, data in self.task.evals.items():
            if (key := f"{name}-{_OWN_METRIC}") in scores:
                means = self._booster.predict(self._matrices[data])
                scores[key] = self._own_scorers[data](means)[_OWN_METRIC]
        return scores

    def booster(self) -> xgb.Booster:
        return self._booster.reset()

    @functools.cached_property
    def _own_scorers(self) -> dict[Dataset, Scorer]:
        """They take predictions, as those of an objective without a link do."""
        task = self.task
        loss = Loss(Parameters({}, (_OWN_METRIC,)), task.train, task.r.release)
        return {data: scorer(loss, data) for data in task.evals.values()}


def _with_start(task: Task) -> Parameters:
    """The parameters, with the base score of a release that finds another than the library's."""
    parameters, release = task.parameters, task.r.release
    if release.is_library or (task.earlier and "base_score" not in parameters.text):
        return parameters
    loss = Loss(parameters, task.train, release, custom=task.objective is not None)
    scores = loss.base_score()
    if LINKS[parameters.objective].margin(0.5) == 0 and min(*scores, *(1 - scores)) < _CLIP:
        raise NotPortedError(
            f"a base_score within {_CLIP} of 0 or 1 is not ported for R xgboost {release.name} "
            "with these settings; give another"
        )
    return parameters.changed(base_score=json.dumps(scores.tolist()))


def _new_booster(
    parameters: Parameters, cache: Sequence[xgb.DMatrix], earlier: Ensemble | None = None
) -> xgb.Booster:
    """On one thread, since the library's sums depend on the number of threads."""
    stored = None if earlier is None else bytearray(ensemble_bytes(earlier))
    booster = xgb.Booster(cache=cache, model_file=stored)
    booster.set_param({"validate_parameters": "0", "nthread": "1"})  # the names are checked already
    booster.set_param(parameters.pairs)
    return booster
