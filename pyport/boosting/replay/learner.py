"""One round of xgboost 1.7: gradients from the margins, an update, then the metrics."""

from collections.abc import Callable

import numpy as np
import xgboost as xgb

from pyport.boosting import metrics
from pyport.boosting.dataset import Dataset
from pyport.boosting.learner import Learner, Scores, Singles, Task, parse_scores
from pyport.boosting.replay.ensembles import LinearEnsemble, TreeEnsemble
from pyport.boosting.replay.objectives import OBJECTIVES
from pyport.boosting.replay.sampler import Sampler
from pyport.boosting.replay.settings import featureless, read_constants, untrained_booster
from pyport.rbase.random import RandomStream


class ReplayLearner(Learner):
    def __init__(self, task: Task, rng: RandomStream) -> None:
        super().__init__(task)
        self._loss = OBJECTIVES[task.parameters.objective]
        self._constants = read_constants(task)
        named = task.parameters.metrics or (self._loss.metric.format_map(self._constants),)
        self._metrics = [metrics.log_name(metric) for metric in named]
        # A default metric is made too late to see the parameters.
        self._slope = float(self._constants["huber_slope"]) if task.parameters.metrics else 1
        # A booster without trees computes the library's metrics on any margins that it is given.
        self._judged = {data: featureless(data) for data in task.evals.values()}
        self._in_library = [name for name in self._metrics if name in metrics.LIBRARY_METRICS]
        self._judge = untrained_booster(task, eval_metric=self._in_library)
        self._ensemble = (
            LinearEnsemble(task)
            if task.parameters.booster == "gblinear"
            else TreeEnsemble(task, Sampler(task, rng, self._constants), self._constants)
        )
        self._margins = self._ensemble.margins()

    def update(self, iteration: int) -> None:
        train = self.task.train
        if self.task.objective is not None:
            gradient, hessian = self.custom_gradients(self.task.objective)
        else:
            with np.errstate(all="ignore"):
                gradient, hessian = self._loss.gradients(
                    self.margins(train), *train.targets, self._constants
                )
        self._ensemble.boost(gradient.reshape(len(train), -1), hessian.reshape(len(train), -1))
        self._margins = self._ensemble.margins()

    def margins(self, data: Dataset, *, training: bool = False) -> Singles:
        return self._margins[data]

    def builtin_scores(self) -> Scores:
        scores = {}
        for name, data in self.task.evals.items():
            margins, from_library = self.margins(data), {}
            if self._in_library:
                self._judged[data].set_base_margin(margins)
                from_library = parse_scores(self._judge.eval_set([(self._judged[data], name)]))
            predictions = self._loss.response(margins)
            for metric in self._metrics:
                key = f"{name}-{metric}"
                scores[key] = (
                    from_library[key]
                    if metric in self._in_library
                    else metrics.evaluate(metric, predictions, data, slope=self._slope)
                )
        return scores

    def booster(self) -> xgb.Booster:
        return self._ensemble.booster()


def stand_in(task: Task, rng: RandomStream) -> Callable[[int], None] | None:
    """Make a round's draws and discard them, if their number does not depend on the trees."""
    parameters = task.parameters
    if parameters.booster == "gblinear":
        return lambda _: None
    if parameters.samples_columns("level", "node"):
        return None
    sampler = Sampler(task, rng, read_constants(task))

    def skip_round(_: int) -> None:
        for _ in range(parameters.num_class):
            sampler.skip_tree(len(task.train))

    return skip_round
