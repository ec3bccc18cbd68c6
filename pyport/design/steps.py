"""Frozen preprocessing: steps that each add or replace a few of a table's columns.

A step holds what training learnt and nothing of the rows. It names levels by their text, and is
bound to the columns before it once, so that applying it is a look-up or a little arithmetic.

Between steps a factor is its codes: -1 for NA, and one past the last for a level that training
never saw, where its `Column` lets such a level in.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyport.design.expressions import Expression, columns_in, compiled, parts_of
from pyport.design.terms import Column
from pyport.errors import InputError, warn

Columns: TypeAlias = Mapping[str, Column]
Table: TypeAlias = dict[str, NDArray[Any]]

_PARTIAL_FUNCTIONS = ("log", "log1p", "sqrt", "^")


class Bound(NamedTuple):
    """The columns that a step writes, and the function that writes them."""

    columns: Sequence[Column]
    apply: Callable[[Table], None]


@dataclass(frozen=True)
class Compute:
    """A column of numbers, by arithmetic on others."""

    name: str
    expression: Expression

    def bind(self, columns: Columns) -> Bound:
        name, sources, evaluate = self.name, reads(self), compiled(self.expression)
        if not sources or any(columns[source].levels is not None for source in sources):
            raise ValueError(f"{name!r} is not computed from numbers")
        calls = (part[0] for part in parts_of(self.expression) if isinstance(part, tuple))
        partial = next((call for call in calls if call in _PARTIAL_FUNCTIONS), None)

        def apply(table: Table) -> None:
            result = evaluate(table)
            if partial and (lost := np.isnan(result)).any():
                lost &= ~np.isnan([table[source] for source in sources]).any(axis=0)
                if lost.any():
                    warn(
                        f"column {sources[0]!r} has values for which {partial} is undefined; "
                        "they are treated as missing, as in R"
                    )
            table[name] = result

        return Bound([Column(name, "numeric")], apply)


@dataclass(frozen=True)
class Match:
    """Each number's position, from 1, among ascending `values`, or 0. NA stays NA."""

    name: str
    values: tuple[float, ...]

    def bind(self, columns: Columns) -> Bound:
        name, known = self.name, np.array([*self.values, np.nan])
        if columns[name].levels is not None or not (np.diff(self.values) > 0).all():
            raise ValueError(f"{name!r} is not matched to ascending numbers")

        def apply(table: Table) -> None:
            numbers = table[name]
            place = known.searchsorted(numbers)
            table[name] = np.where(
                np.isnan(numbers), np.nan, (place + 1) * (known[place] == numbers)
            )

        return Bound([Column(name, "numeric")], apply)


@dataclass(frozen=True)
class Label:
    """A factor from the numbers 1, 2, ... of its levels. Any other number is NA."""

    name: str
    levels: tuple[str, ...]

    def bind(self, columns: Columns) -> Bound:
        name, count = self.name, len(self.levels)
        if columns[name].levels is not None or len(set(self.levels)) < count:
            raise ValueError(f"{name!r} is not labelled from numbers")

        def apply(table: Table) -> None:
            numbers = table[name]
            table[name] = np.where((numbers >= 1) & (numbers <= count), numbers - 1, -1).astype(int)

        return Bound([Column(name, "text", self.levels)], apply)


@dataclass(frozen=True)
class Recode:
    """A factor in which some levels are merged, or NA is given a level.

    Attributes:
        kept: The levels that stay as they are. With `None` all do, unseen ones too.
        others: What the rest become; `None` is NA.
        missing: What NA becomes.
    """

    name: str
    source: str
    kept: tuple[str, ...] | None = None
    others: str | None = None
    missing: str | None = None

    def bind(self, columns: Columns) -> Bound:
        name, source, before = self.name, self.source, _levels(columns[self.source])
        kept = before if self.kept is None else self.kept
        levels = dict.fromkeys(x for x in (*kept, self.others, self.missing) if x is not None)
        code: dict[str | None, int] = {None: -1} | {x: n for n, x in enumerate(levels)}
        others = len(levels) if self.kept is None else code[self.others]
        staying = {level: code[level] for level in kept}
        codes = np.array([*(staying.get(x, others) for x in before), others, code[self.missing]])

        def apply(table: Table) -> None:
            table[name] = codes.take(table[source])

        return Bound([Column(name, "text", tuple(levels))], apply)


@dataclass(frozen=True)
class Score:
    """A number for each of a factor's `levels`: a contrast, say, or a rank. `None` is NA."""

    name: str
    source: str
    levels: tuple[str, ...]
    scores: tuple[float, ...]
    others: float | None = None
    missing: float | None = None

    def bind(self, columns: Columns) -> Bound:
        name, source = self.name, self.source
        known = dict(zip(self.levels, self.scores, strict=True))
        by_level = [known.get(level, self.others) for level in _levels(columns[source])]
        scores = np.array([*by_level, self.others, self.missing], np.float64)

        def apply(table: Table) -> None:
            table[name] = scores.take(table[source])

        return Bound([Column(name, "numeric")], apply)


@dataclass(frozen=True)
class Indicators:
    """A column of 0 and 1 for each of the last `len(names)` of a factor's `levels`.

    All are NA where the factor is NA, or has another level.
    """

    names: tuple[str, ...]
    source: str
    levels: tuple[str, ...]

    def bind(self, columns: Columns) -> Bound:
        names, source, count = self.names, self.source, len(self.levels)
        if len(names) > count:
            raise ValueError(f"{source!r} has fewer levels than indicators")
        known = {level: place for place, level in enumerate(self.levels)}
        by_level = [known.get(level, np.nan) for level in _levels(columns[source])]
        places = np.array([*by_level, np.nan, np.nan])
        wanted = np.arange(count - len(names), count, dtype=np.float64)[:, np.newaxis]
        gaps = places * 0

        def apply(table: Table) -> None:
            codes = table[source]
            table.update(zip(names, (places.take(codes) == wanted) + gaps.take(codes), strict=True))

        return Bound([Column(name, "numeric") for name in names], apply)


@dataclass(frozen=True)
class Complete:
    """A column that may not be missing, because R would drop the row instead of scoring it."""

    name: str

    def bind(self, columns: Columns) -> Bound:
        name, is_factor = self.name, columns[self.name].levels is not None

        def apply(table: Table) -> None:
            if (table[name] < 0 if is_factor else np.isnan(table[name])).any():
                raise InputError(
                    f"column {name!r} has missing values, and the model's step_naomit gives such "
                    "rows no prediction; leave them out"
                )

        return Bound([columns[name]], apply)


Step: TypeAlias = Compute | Match | Label | Recode | Score | Indicators | Complete


def reads(step: Step) -> tuple[str, ...]:
    if isinstance(step, Compute):
        return columns_in(step.expression)
    return (step.source if isinstance(step, Recode | Score | Indicators) else step.name,)


def writes(step: Step) -> tuple[str, ...]:
    return step.names if isinstance(step, Indicators) else (step.name,)


def _levels(column: Column) -> tuple[str, ...]:
    if column.levels is None:
        raise ValueError(f"{column.name!r} is not a factor")
    return column.levels
