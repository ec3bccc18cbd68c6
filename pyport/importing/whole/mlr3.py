"""mlr3's xgboost learners."""

import dataclasses

from pyport.boosting import Model
from pyport.design.plan import Plan
from pyport.design.terms import Column
from pyport.errors import InputError, NotPortedError
from pyport.importing.whole.assembly import booster_in, classifier, joined
from pyport.importing.whole.members import members, read_like, texts
from pyport.rds import RObject

# What `predict` is passed, where it is not R's default.
_PREDICT_PARAMETERS = (
    *("outputmargin", "ntreelimit", "iterationrange", "missing", "training", "base_margin"),
    *("predleaf", "predcontrib", "predinteraction"),
)
_PRIVATE = (".__enclos_env__", "private")


def mlr3_model(learner: RObject) -> Model:
    if learner.inherits("AutoTuner") and (tuned := _state(learner).get("model", "learner")):
        learner = tuned
    if not learner.inherits("LearnerClassifXgboost", "LearnerRegrXgboost"):
        raise NotPortedError(
            f"mlr3's {learner.kind} is not ported; pyport imports classif.xgboost and regr.xgboost"
        )
    state = _state(learner)
    task, saved = state["train_task"], state["model"]
    roles = task.get(*_PRIVATE, ".col_roles") or task["col_roles"]
    _check_options(learner, roles)
    booster = booster_in((saved.get(0) or saved).attr("model") or saved)
    examples = dict(members(state.get("data_prototype")))
    plan = Plan()
    for name in texts(roles["feature"]):
        if name in examples:
            read_like(plan, name, examples[name])
        else:
            plan.read(Column(name, "numeric"))
    model = joined(booster, plan, list(plan.table.items()))
    if learner.inherits("LearnerRegrXgboost"):
        return model
    columns = task.get(*_PRIVATE, ".col_info") or task["col_info"]
    levels = texts(columns["levels"][texts(columns["id"]).index(roles["target"].item())])
    # The labels count down from the first level, which is the positive class of two.
    if model.objective == "multi:softmax":
        return dataclasses.replace(model, classes=levels[::-1])
    return classifier(model, levels, levels[::-1])


def _state(learner: RObject) -> RObject:
    state = learner.get("state")
    if state is None or state.get("model") is None:
        raise InputError("the mlr3 learner has no trained model; save it after its $train()")
    return state


def _check_options(learner: RObject, roles: RObject) -> None:
    if texts(roles.get("offset")):
        raise NotPortedError("an mlr3 task's offset is not ported; import the learner's $model")
    current = learner.get(*_PRIVATE, ".param_set", *_PRIVATE, ".values")
    for name, given in members(current or learner.get("state", "param_vals")):
        if name in _PREDICT_PARAMETERS and any(
            x is not None and x is not False for x in given.tolist()
        ):
            raise NotPortedError(
                f"the mlr3 learner's {name} is not ported; unset it and save again"
            )
