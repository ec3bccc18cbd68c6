"""R's dense `model.matrix` as frozen steps, for columns that other steps precede or follow."""

import itertools
import math
from collections.abc import Callable, Mapping
from functools import cache, reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from pyport.design.contrasts import coded_in_full, with_contrasts
from pyport.design.formula import Formula
from pyport.design.plan import Plan, Variable
from pyport.design.steps import Score
from pyport.design.terms import MAX_FEATURES, Column, Part
from pyport.errors import InputError, NotPortedError


class ContrastMatrix(NamedTuple):
    """For each of its columns, R's suffix for it and a number for each level."""

    suffixes: tuple[str, ...]
    scores: tuple[tuple[float, ...], ...]


Contrasts: TypeAlias = str | ContrastMatrix
"""The name of one of R's functions, or a matrix."""

Features: TypeAlias = list[tuple[str, Variable]]
"""Columns under R's names for them, which can repeat."""

ONE_HOT = "contr_one_hot"

_IN_FULL = (ONE_HOT, "contr.dummy", "contr.ltfr")


def default_contrasts(factor: Variable) -> str:
    return "contr.poly" if factor.ordered else "contr.treatment"


def model_matrix(
    plan: Plan,
    formula: Formula,
    variables: Mapping[str, Variable],
    contrasts: Callable[[str], Contrasts],
) -> Features:
    """The matrix's columns but for the intercept. Variables go by their labels in the formula."""
    columns = {label: Column(label, v.kind, v.levels) for label, v in variables.items()}
    in_full = coded_in_full(formula, columns, dense=True)

    @cache
    def part(label: str, whole: bool) -> Features:
        variable = variables[label]
        if variable.levels is None:
            return [(label, variable)]
        return coded(plan, variable, ONE_HOT if whole else contrasts(label), label.__add__)

    features: Features = []
    for index, term in enumerate(formula.terms):
        parts = [part(label, (index, label) in in_full) for label in term]
        if len(features) + math.prod(map(len, parts)) > MAX_FEATURES:
            raise InputError(f"the formula gives more than the limit of {MAX_FEATURES:,} columns")
        if len(parts) == 1:
            features += parts[0]
            continue
        for backwards in itertools.product(*reversed(parts)):  # the first varies fastest
            name = ":".join(label for label, _ in reversed(backwards))
            keys: list[object] = [factor.key for _, factor in reversed(backwards)]
            product = reduce(lambda left, right: ("*", left, right), keys[2:], ("*", *keys[:2]))
            features.append((name, plan.compute(plan.new_key(name), product)))
    return [(name, Variable(variable.key)) for name, variable in features]


def coded(
    plan: Plan, factor: Variable, contrasts: Contrasts, naming: Callable[[str], str]
) -> Features:
    """A factor's columns. `naming` makes each one's name from R's suffix for it."""
    levels = factor.levels or ()
    if contrasts in _IN_FULL or contrasts == "contr.treatment":
        names = [naming(level) for level in levels[contrasts == "contr.treatment" :]]
        return list(zip(names, plan.indicators(factor, levels, names), strict=True))
    matrix = _matrix(contrasts, factor) if isinstance(contrasts, str) else contrasts
    features = []
    for suffix, scores in zip(*matrix, strict=True):
        key = plan.new_key(name := naming(suffix))
        plan.steps.append(Score(key, factor.key, levels, scores))
        features.append((name, Variable(key)))
    return features


def _matrix(function: str, factor: Variable) -> ContrastMatrix:
    levels = factor.levels or ()
    row, column = np.arange(len(levels)), np.arange(len(levels) - 1)[:, np.newaxis]
    suffixes = [str(number) for number in range(1, len(levels))]
    if function == "contr.poly":
        polynomial = with_contrasts(Column(factor.key, "text", levels))
        scores = np.array(polynomial.contrasts).T
        suffixes = [name.removeprefix(factor.key) for name in Part(polynomial, "polynomial").names]
    elif function == "contr.sum":
        scores = np.where(row == len(levels) - 1, -1, row == column)
    elif function == "contr.helmert":
        scores = np.where(row == column + 1, column + 1, np.where(row <= column, -1, 0))
    elif function == "contr.SAS":
        scores, suffixes = row == column, list(levels[:-1])
    else:
        raise NotPortedError(
            f"the contrasts {function} of {factor.key!r} are not ported; use contr.treatment"
        )
    return ContrastMatrix(tuple(suffixes), tuple(map(tuple, scores.astype(float).tolist())))
