"""Training on from an earlier model, as R's `xgb_model` does.

R copies the whole booster, so its parameters and metrics hold until they are given again.
"""

import dataclasses

import pandas as pd

from pyport.boosting.learner import Task
from pyport.boosting.matrices import default_names
from pyport.boosting.model import Model, Training
from pyport.boosting.parameters import Parameters
from pyport.boosting.rounds import Rounds, Stopping
from pyport.errors import InputError, NotPortedError, warn

_SAMPLING = ("subsample", "colsample_bytree", "colsample_bylevel", "colsample_bynode")
# The linear booster makes its updater afresh, so these go back to their defaults.
_OF_LINEAR_UPDATER = ("eta", "lambda", "alpha", "feature_selector", "top_k")


def training_left(task: Task, rounds: Rounds) -> Training:
    """A booster keeps its last parameters and the metrics that it used, its default one too."""
    text = {**task.parameters.text, **task.scheduled(rounds.done - 1)}
    text.pop("base_score", None)  # which the model holds
    if task.parameters.booster == "gblinear":
        text = {name: value for name, value in text.items() if name not in _OF_LINEAR_UPDATER}
    metrics = task.parameters.metrics
    if task.evals and not metrics and not task.metric:
        metrics = (rounds.keys[0].removeprefix(f"{next(iter(task.evals))}-"),)
    return Training(Parameters(text, metrics), rounds.best_score)


def task_after(model: Model, task: Task) -> Task:
    ensemble, given = model.ensemble, task.parameters
    _check_columns(model, task)
    if task.schedule:
        raise NotPortedError("reset_parameters is not ported together with xgb_model")
    fixed = {"objective": ensemble.objective, "booster": ensemble.kind}
    if ensemble.n_classes > 1:
        fixed["num_class"] = str(ensemble.n_classes)
    if ensemble.kind != "gblinear":
        fixed["num_parallel_tree"] = str(ensemble.n_parallel)
    for name, value in fixed.items():
        if given.text.get(name, value) != value:
            raise NotPortedError(
                f"xgb_model has {name} {value}, and a change to {given.text[name]} is not ported"
            )
    before = model._training.parameters if model._training else Parameters({})
    if not task.r.release.remembers_parameters:
        before = dataclasses.replace(before, text={})
    text = {**ensemble.objective_parameters, **before.text, **given.text, **fixed}
    metrics = () if task.metric else tuple(dict.fromkeys([*before.metrics, *given.metrics]))
    parameters = dataclasses.replace(given, text=text, metrics=metrics)
    if not task.r.release.samples_from_r and before.text.get("seed") == text.get("seed"):
        _check_needs_no_seed(parameters)
    return dataclasses.replace(task, parameters=parameters, earlier=ensemble)


def stopping_after(model: Model, stopping: Stopping) -> Stopping:
    """R goes on from the earlier model's best score, whatever metric that was."""
    if stopping.patience is None or model.best_iteration is None:
        return stopping
    score = model._training.best_score if model._training else None
    if score is None and "best_score" not in model.ensemble.attributes:
        raise NotPortedError(
            "xgb_model stopped early, but its file does not have the score to beat; train on from "
            "the model as it was before it was saved, or do not stop early"
        )
    score = float(model.ensemble.attributes["best_score"]) if score is None else score
    return dataclasses.replace(stopping, best=(model.best_iteration, score))


def model_after(earlier: Model, model: Model) -> Model:
    """With the earlier log before its own, and the earlier best round if it has none."""
    log, old = model.evaluation_log, earlier.evaluation_log
    if log is not None and old is not None and list(log) == list(old):
        model = dataclasses.replace(model, evaluation_log=pd.concat([old, log], ignore_index=True))
    if model.best_iteration is None and earlier.best_iteration is not None:
        warn(
            f"xgb_model stopped early, so as in R predict still ends at round "
            f'{earlier.best_iteration}; pass rounds="all" to use the new rounds'
        )
        model = dataclasses.replace(model, best_iteration=earlier.best_iteration)
    return model


def _check_columns(model: Model, task: Task) -> None:
    ours, theirs = task.train.feature_names, model.feature_names
    unnamed = default_names(len(ours)) in (ours, theirs)
    if len(ours) != model.ensemble.n_features or not (unnamed or ours == theirs):
        raise InputError(
            "the data has other columns than xgb_model, or has them in another order; encode it "
            "with that model's encoding"
        )
    if model.classes and task.train.classes and model.classes != task.train.classes:
        raise InputError(f"the label has classes {task.train.classes}, not {model.classes}")


def _check_needs_no_seed(parameters: Parameters) -> None:
    draws = any(parameters.number(name, 1) < 1 for name in _SAMPLING)
    draws |= parameters.booster == "dart" or "feature_selector" in parameters.text
    if draws and not parameters.flag("seed_per_iteration"):
        raise NotPortedError(
            "with xgb_model's own seed, R samples on from wherever its last training left off, "
            "which is not ported; give another seed, or none"
        )
