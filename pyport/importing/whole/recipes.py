"""A trained recipe: its raw columns, and what `bake` makes of them."""

from dataclasses import replace

from pyport.design.expansion import Features
from pyport.design.plan import Plan
from pyport.design.steps import Recode
from pyport.design.terms import Column
from pyport.errors import NotPortedError
from pyport.importing.whole.members import (
    members,
    read_factor,
    read_like,
    texts,
    unbundled,
    value,
)
from pyport.importing.whole.recipe_steps import STEPS
from pyport.rbase.factors import LOGICAL_LEVELS
from pyport.rds import RObject


def recipe_plan(
    recipe: RObject, prototypes: RObject | None = None, *, closed: bool = False
) -> Plan:
    """A plan with the recipe's raw columns.

    If `closed`, hardhat stands before it: a factor's unseen level is then NA before any step sees
    it, and an ordered factor's is an error. A column of strings is let through as it is.
    """
    plan, described = Plan(), recipe["var_info"]
    examples = dict(members(recipe.get("ptype"))) | dict(members(prototypes))
    levels = dict(members(recipe.get("orig_lvls")))
    types = dict(zip(texts(described["variable"]), described["type"].tolist(), strict=True))
    factors = []
    for name, found in types.items():
        kinds = texts(found) if isinstance(found, RObject) else (found,)
        example = examples.get(name)
        if "nominal" in kinds:
            _read_nominal(plan, name, example, levels.get(name), closed)
            factors += [name] if closed and example and example.inherits("factor") else []
        elif example is not None:
            read_like(plan, name, example)
        else:
            _read_by_type(plan, name, kinds)
    plan.steps += (Recode(name, name, plan.table[name].levels) for name in factors)
    return plan


def baked(plan: Plan, recipe: RObject) -> Features:
    """Add the recipe's steps to the plan, and give its predictors."""
    for _, step in members(recipe.get("steps")):
        step = unbundled(step)
        if value(step.get("skip")):
            continue
        if step.kind not in STEPS:
            raise NotPortedError(
                f"the recipe's {step.kind} is not ported; do its work on the table before "
                "training, or see docs/serving.md for the steps that are"
            )
        try:
            STEPS[step.kind](plan, step)
        except KeyError as error:
            raise NotPortedError(
                f"the recipe's {step.kind} needs the column {error}, which the steps before it do "
                "not give new rows; check which of them are skipped"
            ) from error
    described = recipe["term_info"]
    roles = zip(texts(described["variable"]), described["role"].tolist(), strict=True)
    predictors = dict.fromkeys(name for name, role in roles if role == "predictor")
    return [(name, plan.table[name]) for name in predictors if name in plan.table]


def _read_nominal(
    plan: Plan, name: str, example: RObject | None, seen: RObject | None, closed: bool
) -> None:
    """`seen` is what the recipe noted of the column's training values."""
    levels, ordered, strings = None, False, example is not None and example.type == "character"
    if example and example.inherits("factor"):
        levels, ordered = example.attr("levels"), example.inherits("ordered")
    elif seen:
        levels, ordered = seen.get("values"), bool(value(seen["ordered"]))
        strings = strings or not value(seen.get("factor"), True)
    read_factor(plan, name, levels, ordered, "refused" if closed and ordered else "warned")
    plan.table[name] = replace(plan.table[name], strings=strings)


def _read_by_type(plan: Plan, name: str, kinds: tuple[str, ...]) -> None:
    if "logical" in kinds:
        plan.read(Column(name, "logical", LOGICAL_LEVELS), integer=True)
        return
    plan.read(Column(name, "numeric"), integer="integer" in kinds)
    if "numeric" not in kinds:  # older recipes called dates and timestamps alike "date"
        plan.refuse(name, f"of the type {kinds[0]!r}, and the recipe keeps no example of it")
