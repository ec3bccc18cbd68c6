"""Join a booster to the plan that feeds it."""

import dataclasses
from collections.abc import Sequence

from pyport.boosting import Model
from pyport.boosting.matrices import default_names
from pyport.design.expansion import Features
from pyport.design.plan import Plan
from pyport.design.preprocessing import Preprocessing
from pyport.errors import InputError, NotPortedError
from pyport.importing.boosters import booster_model
from pyport.importing.whole.members import unbundled
from pyport.rbase.names import make_names
from pyport.rds import RObject
from pyport.wording import listed

_OF_TWO = ("binary:logistic", "reg:logistic")


def booster_in(found: RObject) -> Model:
    return booster_model(unbundled(found))


def has_names(booster: Model) -> bool:
    return booster.feature_names != default_names(len(booster.feature_names))


def chosen(features: Features, names: Sequence[str]) -> Features:
    """The features of these names, in their order."""
    own = [name for name, _ in features]
    # On its way to a sparse matrix, parsnip's table has its names repaired.
    if list(names) in (own, make_names(own, unique=True)):
        return [(name, variable) for name, (_, variable) in zip(names, features, strict=True)]
    by_name = dict(features)
    if absent := [repr(name) for name in names if name not in by_name]:
        raise NotPortedError(
            f"the booster needs the column {listed(absent)}, which the model's preprocessing does "
            "not give under R's default options; train it again with the default contrasts"
        )
    if len(by_name) < len(features):
        raise InputError("the model's matrix has columns of the same name; rename one and retrain")
    return [(name, by_name[name]) for name in names]


def joined(booster: Model, plan: Plan, features: Features, *, sparse: bool = False) -> Model:
    """The booster, fed these features. Where it knows their names, they have to agree."""
    names = tuple(name for name, _ in features)
    if has_names(booster):
        names, features = booster.feature_names, chosen(features, booster.feature_names)
    if len(names) != len(booster.feature_names):
        raise InputError(
            f"the booster has {len(booster.feature_names):,} columns, but the model's "
            f"preprocessing gives {len(names):,}; save it again as it was trained"
        )
    encoding = plan.encoding(features, sparse=sparse)
    Preprocessing(encoding.columns, encoding.steps)  # steps that do not fit fail now, not later
    return dataclasses.replace(
        booster, feature_names=names, encoding=encoding, zeros_stored=not sparse
    )


def classifier(model: Model, levels: tuple[str, ...], classes: tuple[str, ...]) -> Model:
    """`levels` are in R's order, and `classes` in that of the labels that xgboost was given."""
    count = len(model.output_names)
    fits = count == len(levels) if model.objective == "multi:softprob" else len(levels) == 2
    if not fits or model.objective not in (*_OF_TWO, "multi:softprob"):
        raise NotPortedError(
            f"a classifier of {len(levels)} classes with the objective {model.objective} is not "
            "ported; train it with its package's default objective"
        )
    return dataclasses.replace(model, classes=classes, levels=levels)
