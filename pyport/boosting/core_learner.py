"""A booster in training on pyport's own core, which needs no xgboost."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pyport.boosting.boosters import Booster, Dart, Forest, LinearModel, Starts, TreeBooster
from pyport.boosting.dataset import Dataset
from pyport.boosting.growers import grower_refusal
from pyport.boosting.lane import Lane
from pyport.boosting.learner import Learner, Scores, Singles, StandIn, Task
from pyport.boosting.losses import Loss, has_metric, has_objective, scorer
from pyport.errors import InputError
from pyport.trees import Ensemble, Trees

_RESETTABLE = {"eta", "gamma", "lambda", "alpha", "min_child_weight"}


class CoreLearner(Learner):
    def __init__(self, task: Task, lane: Lane) -> None:
        super().__init__(task, lane)
        self._loss = loss = _new_loss(task)
        evals = {} if task.metric else task.evals
        self._scorers = [(name, data, scorer(loss, data)) for name, data in evals.items()]
        self._untrained = _untrained(task, loss)
        starts = {data: _start(data, self._untrained) for data in task.datasets}
        self._booster = _new_booster(task, lane, starts, loss)

    @staticmethod
    def refusal(task: Task) -> str | None:
        """The setting that the core does not match for the task's release, if there is one."""
        parameters, release = task.parameters, task.r.release
        booster = parameters.choice("booster", ("gbtree", "dart", "gblinear"))
        if refused := [setting for setting in _settings(task) if setting in release.refuses]:
            return refused[0]
        if loss := CoreLearner.loss_refusal(task):
            return loss
        if booster != "gbtree" and not release.samples_from_r:
            return f"booster {booster}"
        if fixed := task.schedule.keys() - (_RESETTABLE if booster == "gbtree" else set()):
            return f"a change of {min(fixed)} between the rounds of {booster}"
        if booster == "gblinear":
            return None
        if task.earlier and (task.earlier.trees.categories.size or task.earlier.levels):
            return "more training of a model with categorical splits"
        return grower_refusal(task)

    @staticmethod
    def loss_refusal(task: Task) -> str | None:
        """The same, among the objective and the metrics alone."""
        parameters, release = task.parameters, task.r.release
        if not has_objective(parameters.objective, release):
            return f"objective {parameters.objective}"
        lacking = (metric for metric in parameters.metrics if not has_metric(metric, release))
        return next((f"metric {metric}" for metric in lacking), None)

    @staticmethod
    def stand_in(task: Task, lane: Lane) -> StandIn | None:
        # No draw is made for a row with a negative hessian, which rounding can give Cox's loss.
        if task.parameters.objective == "survival:cox":
            return None
        booster = _new_booster(task, lane, {}, _new_loss(task))

        def skip_round(iteration: int) -> None:
            first = iteration == task.first_round
            lane.start_round(task.parameters, iteration, first=first)
            booster.skip(first=first)

        return skip_round if booster.can_skip else None

    def update(self, iteration: int) -> None:
        task, booster = self.task, self._booster
        self.lane.start_round(task.parameters, iteration, first=iteration == task.first_round)
        if task.schedule and isinstance(booster, TreeBooster):
            booster.reset(task.parameters.changed(**task.scheduled(iteration)))
        margins = booster.training_margins()
        if task.objective is None:
            gradients, hessians = self._loss.gradients(_squeezed(margins), iteration)
        else:
            gradients, hessians = self.custom_gradients(task.objective, _squeezed(margins))
        booster.boost(gradients.reshape(margins.shape), hessians.reshape(margins.shape))

    def margins(self, data: Dataset) -> Singles:
        return _squeezed(self._booster.margins(data))

    def builtin_scores(self) -> Scores:
        return {
            f"{name}-{metric}": value
            for name, data, score in self._scorers
            for metric, value in score(self.margins(data)).items()
        }

    def booster(self) -> Ensemble:
        return replace(self._untrained, learned=self._booster.learned())


def _settings(task: Task) -> Iterator[str]:
    """What a task asks for, as `Release.refuses` would name it."""
    for name, value in task.parameters.text.items():
        yield from (name, f"{name} {value}")
    if task.schedule.keys() - {"eta"}:
        yield "reset_parameters other than eta"
    if task.earlier:
        yield "xgb_model"
    if task.train.feature_weights is not None:
        yield "feature_weights"
    if task.objective and task.parameters.num_class > 1:
        yield "a custom objective for classes"


def _new_loss(task: Task) -> Loss:
    is_custom = task.objective is not None
    return Loss(task.parameters, task.train, task.r.release, task.r.shuffle, custom=is_custom)


def _new_booster(task: Task, lane: Lane, starts: Starts, loss: Loss) -> Booster:
    if task.parameters.booster == "gblinear":
        return LinearModel(task, lane, starts)
    return (Dart if task.parameters.booster == "dart" else Forest)(task, lane, starts, loss)


def _untrained(task: Task, loss: Loss) -> Ensemble:
    parameters, earlier = task.parameters, task.earlier
    if earlier and "base_score" not in parameters.text:
        base_score, base_margin = earlier.base_score, earlier.base_margin
    else:
        base_score, base_margin = loss.base_score(), None
    return Ensemble(
        Trees.of(),
        parameters.objective,
        base_score,
        task.train.matrix.shape[1],
        loss.settings,
        n_classes=parameters.num_class if parameters.num_class > 1 else 0,
        n_parallel=parameters.n_parallel,
        base_margin=base_margin,
    )


def _start(data: Dataset, untrained: Ensemble) -> Singles:
    shape = (len(data), untrained.n_outputs)
    if data.base_margin is None:
        return np.broadcast_to(untrained.start, shape)
    if data.base_margin.size != shape[0] * shape[1]:
        raise InputError(f"the offset must have a column for each of {shape[1]} outputs")
    return data.base_margin.astype(np.float32).reshape(shape)


def _squeezed(margins: Singles) -> Singles:
    """One output's margins are a vector."""
    return margins[:, 0] if margins.shape[1] == 1 else margins
