"""parsnip's fits, and the workflows that hold them."""

import dataclasses

from pyport.boosting import Model
from pyport.design.expansion import Contrasts, Features, default_contrasts
from pyport.design.plan import Plan, Variable
from pyport.design.terms import Column
from pyport.errors import InputError, NotPortedError
from pyport.importing.splits import Splits
from pyport.importing.whole.assembly import booster_in, chosen, classifier, has_names, joined
from pyport.importing.whole.formulas import by_default, formula_features, formula_plan, one_hot
from pyport.importing.whole.members import (
    code_in,
    members,
    read_factor,
    read_like,
    symbols_in,
    texts,
    unbundled,
    value,
)
from pyport.importing.whole.recipes import baked, recipe_plan
from pyport.rds import Call, Closure, RObject


def fit_model(fit: RObject) -> Model:
    """A fit from `fit()`, which has a formula, or from `fit_xy()`, which has only numbers."""
    booster = _booster(fit)
    if terms := fit.get("preproc", "terms"):
        plan = formula_plan(terms, fit.get("preproc", "xlevels"), None)
        return _finished(fit, joined(booster, plan, _by_own_formula(plan, fit)))
    plan = Plan()
    names = texts(fit.get("preproc", "x_names")) or _bundled_names(fit["fit"])
    if not (names or has_names(booster)):
        raise InputError("the fit does not record its columns' names; save it from a newer parsnip")
    # The fit keeps no types, but a split that sets an integer NA apart shows what they were.
    integer = not booster.is_linear and Splits(booster.ensemble).saw_integer_na
    for name in names or booster.feature_names:
        plan.read(Column(name, "numeric"), integer=integer)
    return _finished(fit, joined(booster, plan, list(plan.table.items())))


def workflow_model(workflow: RObject) -> Model:
    fit, mold = workflow.get("fit", "fit"), workflow.get("pre", "mold")
    if fit is None or mold is None:
        raise InputError("the workflow has not been trained; save what fit() returns")
    fit, blueprint = unbundled(fit), mold["blueprint"]
    booster = _booster(fit)
    if any(members(workflow.get("post", "actions"))):
        raise NotPortedError("a workflow's tailor is not ported; save it after remove_tailor()")
    plan, features = _forged(blueprint)
    if fit.get("preproc", "terms"):  # a formula given to add_model
        plan.table = dict(features)
        features = _by_own_formula(plan, fit)
    elif names := texts(fit.get("preproc", "x_names")):
        features = chosen(features, names)
    sparse = value(blueprint.get("composition")) == "dgCMatrix"
    sparse |= any(variable.sparse for _, variable in features)
    return _finished(fit, joined(booster, plan, features, sparse=sparse))


def _booster(fit: RObject) -> Model:
    spec = fit["spec"]
    if (engine := value(spec.get("engine"))) != "xgboost" or not spec.inherits("boost_tree"):
        raise NotPortedError(
            f"parsnip's {spec.kind} with the engine {engine!r} is not ported; "
            "pyport imports boost_tree with xgboost"
        )
    return dataclasses.replace(booster_in(fit["fit"]), through_dmatrix=True)


def _forged(blueprint: RObject) -> tuple[Plan, Features]:
    """hardhat's `forge`, from raw rows to the predictors."""
    prototypes = blueprint["ptypes"]["predictors"]
    lets_in = bool(value(blueprint.get("allow_novel_levels")))
    if recipe := blueprint.get("recipe"):
        recipe = unbundled(recipe)
        plan = recipe_plan(recipe, prototypes, closed=not lets_in)
        return plan, baked(plan, recipe)
    plan = Plan()
    for name, prototype in members(prototypes):
        # hardhat makes NA of an unseen level, but fails on one of an ordered factor.
        ordered = prototype.inherits("ordered")
        if levels := blueprint.get("levels", name):
            read_factor(plan, name, levels, False, "warned")
        else:
            read_like(plan, name, prototype, "refused" if ordered or lets_in else "warned")
    if (terms := blueprint.get("terms", "predictors")) is None:
        return plan, list(plan.table.items())
    indicators = value(blueprint.get("indicators"))
    if indicators in ("none", False) and any(v.kind == "text" for v in plan.table.values()):
        raise NotPortedError("a blueprint with indicators = 'none' is not ported; use a recipe")
    choice = _factors_one_hot if indicators == "one_hot" else by_default
    return plan, formula_features(plan, terms, None, choice)


def _factors_one_hot(name: str, variable: Variable) -> Contrasts:
    """Unlike parsnip, hardhat leaves a logical to R's usual contrasts."""
    return one_hot(name, variable) if variable.kind == "text" else default_contrasts(variable)


def _by_own_formula(plan: Plan, fit: RObject) -> Features:
    learnt = fit["preproc"]
    choice = one_hot if value(learnt.get("options", "indicators")) == "one_hot" else by_default
    return formula_features(plan, learnt["terms"], learnt.get("xlevels"), choice)


def _bundled_names(booster: RObject) -> tuple[str, ...]:
    """A bundle writes its booster's feature names into the code that would unpack it."""
    situate = booster.get("situate")
    for part in code_in(situate.body if isinstance(situate, Closure) else None):
        if isinstance(part, Call) and part.name == "<-":
            place, names = part.arguments
            if "feature_names" in symbols_in(place) and names and names.type == "character":
                return texts(names)
    return ()


def _finished(fit: RObject, model: Model) -> Model:
    if model.objective == "binary:logitraw":  # to which parsnip would apply R's own logistic
        raise NotPortedError("parsnip with binary:logitraw is not ported; use binary:logistic")
    if (mode := value(fit["spec"]["mode"])) == "regression":
        return model
    if mode != "classification":
        raise NotPortedError(f"parsnip's mode {mode!r} is not ported; save the fit's $fit alone")
    levels = texts(fit["lvl"])
    first_is_event = len(levels) == 2 and _event_level(fit["spec"]) == "first"
    return classifier(model, levels, levels[::-1] if first_is_event else levels)


def _event_level(spec: RObject) -> str:
    """Before parsnip 0.1.6 it was the second. The fit's own code for predicting tells which."""
    post = spec.get("method", "pred", "prob", "post")
    if not isinstance(post, Closure):
        raise InputError("the fit has lost spec$method, which R needs too; save it whole")
    if "event_level" not in symbols_in(post.body):
        return "second"
    given = spec.get("eng_args", "event_level")
    given = given.arguments[0] if isinstance(given, Call) and given.name == "~" else given
    if given is not None and given.type != "character":
        raise NotPortedError(
            "an event_level that is given by a variable is not ported, since R's own predictions "
            "then take it for 'second' whatever it was; give 'first' or 'second' itself"
        )
    return str(value(given, "first"))
