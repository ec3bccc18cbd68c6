"""A sequence of frozen steps, bound to the raw columns and ready to run."""

import itertools
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import numpy as np

from pyport.design.assembly import Values
from pyport.design.expressions import FUNCTIONS
from pyport.design.steps import Compute, Step, Table, reads, writes
from pyport.design.terms import Column

_OPERATORS = ("+", "-", "*", "/", "coalesce")


def needed(steps: Sequence[Step], results: Iterable[str]) -> tuple[tuple[Step, ...], set[str]]:
    """The steps that lead to these columns, and the raw columns that they start from."""
    wanted, kept = set(results), []
    for step in reversed(steps):
        if not wanted.isdisjoint(writes(step)):
            kept.append(step)
            wanted.difference_update(writes(step))
            wanted.update(reads(step))
    return tuple(reversed(kept)), wanted


class Preprocessing:
    """Steps bound to the raw columns. Steps that do not fit are a ValueError or a KeyError.

    Attributes:
        columns: Every column as it is after the last step.
        sources: For each of them, the raw columns that it is made from.
    """

    def __init__(self, raw: Collection[Column], steps: Sequence[Step]) -> None:
        self.columns = {column.name: column for column in raw}
        self.sources: dict[str, tuple[str, ...]] = {name: (name,) for name in self.columns}
        self._functions: list[Callable[[Table], None]] = []
        for operator, alike in itertools.groupby(steps, _operator):
            run = list(alike)
            functions = [self._bound(step) for step in run]
            if operator and len(set(map(writes, run))) == len(run) > 2:
                functions = [_at_once(operator, run)]
            self._functions += functions

    def _bound(self, step: Step) -> Callable[[Table], None]:
        written, apply = step.bind(self.columns)
        sources = tuple(dict.fromkeys(x for name in reads(step) for x in self.sources[name]))
        self.columns.update((column.name, column) for column in written)
        self.sources.update((column.name, sources) for column in written)
        return apply

    def __call__(self, values: Values) -> Values:
        table = dict(values)
        with np.errstate(all="ignore"):
            for apply in self._functions:
                apply(table)
        return table


def _operator(step: Step) -> str | None:
    """The operator of a step that combines a column with one constant, as centring does."""
    match step:
        case Compute(name, (str(operator), source, float())) if source == name:
            return operator if operator in _OPERATORS else None
    return None


def _at_once(operator: str, steps: Sequence[Any]) -> Callable[[Table], None]:
    """Such steps as one, since on a single record NumPy's time all goes to being called."""
    names, function = [step.name for step in steps], FUNCTIONS[operator, 2]
    constants = np.array([[step.expression[2]] for step in steps])

    def apply(table: Table) -> None:
        block = np.concatenate([table[name] for name in names]).reshape(len(names), -1)
        table.update(zip(names, function(block, constants), strict=True))

    return apply
