"""Write down, a step at a time, what R does to a table before xgboost sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pyport.design.encoding import Encoding
from pyport.design.expressions import Expression
from pyport.design.preprocessing import needed
from pyport.design.steps import Compute, Indicators, Label, Match, Recode, Score, Step, reads
from pyport.design.terms import Column, Part, Unknown
from pyport.errors import NotPortedError
from pyport.rbase.factors import LOGICAL_LEVELS
from pyport.rbase.kinds import Kind
from pyport.reading.table import reader_of_levels


@dataclass(frozen=True)
class Variable:
    """A column as R has it at some point.

    Attributes:
        key: What the steps call it. That is R's name, unless another column had it first.
        levels: Those of a factor or a logical, in R's order, which the codes need not follow.
        integer: Whether R holds it in integers.
        sparse: Whether it is a sparse vector. One of those makes the whole matrix sparse.
        strings: Whether it is still text, and not yet a factor.
    """

    key: str
    kind: Kind = "numeric"
    levels: tuple[str, ...] | None = None
    ordered: bool = False
    integer: bool = False
    sparse: bool = False
    strings: bool = False


class Plan:
    """The raw columns, the steps so far, and the table that they give.

    To remove a column from `table` is all that removing takes: the encoding keeps only the steps
    and the raw columns that its features need.
    """

    def __init__(self) -> None:
        self.table: dict[str, Variable] = {}
        self.steps: list[Step] = []
        self._raw: dict[str, Column] = {}
        self._refusals: dict[str, str] = {}
        self._keys: set[str] = set()

    def read(self, column: Column, *, ordered: bool = False, integer: bool = False) -> None:
        """Add a raw column. All of them come before the first step."""
        name = column.name
        self._raw[name] = column
        self._keys.add(name)
        self.table[name] = Variable(name, column.kind, column.levels, ordered, integer)

    def refuse(self, name: str, reason: str) -> None:
        """Mark a raw column as one that the model must turn out not to need."""
        self._refusals[name] = reason

    def new_key(self, name: str) -> str:
        while name in self._keys:
            name += "'"
        self._keys.add(name)
        return name

    def key_for(self, name: str) -> str:
        """The key under which a step replaces the table's column of this name, or adds one."""
        return self.table[name].key if name in self.table else self.new_key(name)

    def number(self, variable: Variable) -> str:
        """The key of a variable's numbers, which for a logical are 0 and 1."""
        if variable.levels is None:
            return variable.key
        if variable.kind != "logical":
            raise NotPortedError(
                f"the factor {variable.key!r} is used as a number, which is not ported; "
                "encode it with step_dummy or step_integer"
            )
        key = self.new_key(variable.key)
        self.steps.append(Score(key, variable.key, LOGICAL_LEVELS, (0.0, 1.0)))
        return key

    def compute(self, key: str, expression: Expression, *, integer: bool = False) -> Variable:
        self.steps.append(Compute(key, expression))
        return Variable(key, integer=integer)

    def label(self, key: str, number: Expression, levels: tuple[str, ...]) -> Variable:
        """A factor, from the number of each row's level."""
        self.steps += Compute(key, number), Label(key, levels)
        return Variable(key, "text", levels)

    def as_factor(self, variable: Variable, levels: tuple[str, ...] | None = None) -> Variable:
        """R's `factor`. A raw column of numbers is then read as the text of its levels.

        With `levels` any other is refused; without, the steps that follow name the levels.
        """
        name = variable.key
        untouched = name in self._raw and not any(name in reads(step) for step in self.steps)
        if variable.levels is None and not untouched:
            raise _number_and_factor(name)
        if variable.levels is None or (untouched and levels and variable.kind == "text"):
            unseen: Unknown = "warned" if levels is None else "refused"
            self._raw[name] = Column(name, "text", levels or (), unseen=unseen)
        return Variable(name, "text", levels or variable.levels or (), variable.ordered)

    def indicators(
        self, factor: Variable, levels: tuple[str, ...], names: Sequence[str]
    ) -> list[Variable]:
        """A column for each of the last `len(names)` of `levels`."""
        keys = tuple(map(self.new_key, names))
        self.steps.append(Indicators(keys, factor.key, levels))
        return [Variable(key) for key in keys]

    def encoding(
        self, features: Sequence[tuple[str, Variable]], *, sparse: bool = False
    ) -> Encoding:
        """The frozen way from the raw columns to a matrix of these variables, by R's names."""
        names = tuple(name for name, _ in features)
        keys = tuple(self.number(variable) for _, variable in features)
        steps, used = needed(self.steps, keys)
        for name in used & self._refusals.keys():
            raise NotPortedError(
                f"column {name!r} is {self._refusals[name]}, which is not ported; "
                "make it plain numbers or levels before training"
            )
        _check_labels(steps)
        columns = tuple(_settled(c, steps, keys) for c in self._raw.values() if c.name in used)
        variables = [variable for _, variable in features]
        integer = all(x.integer for x in variables) and any(x.kind != "logical" for x in variables)
        return Encoding(
            columns,
            tuple((Part(Column(key, "numeric"), "value"),) for key in keys),
            dense=not sparse,
            integer=integer and not sparse,
            reader=reader_of_levels(level for c in columns for level in c.levels or ()),
            steps=steps,
            names=None if names == keys else names,
        )


def _settled(column: Column, steps: Sequence[Step], features: Sequence[str]) -> Column:
    """A raw factor, with what the steps that first see it do to a level that training lacked."""
    if column.levels is None:
        return column
    carriers, levels, quiet = {column.name}, dict.fromkeys(column.levels), True
    for step in steps:
        if carriers.isdisjoint(reads(step)):
            continue
        if isinstance(step, Compute | Match):
            raise _number_and_factor(column.name)
        if isinstance(step, Recode) and step.kept is None:
            carriers.add(step.name)
        elif isinstance(step, Recode | Score | Indicators):
            # A level that the step knows is no stranger, even if no training row had it.
            levels |= dict.fromkeys((step.kept or ()) if isinstance(step, Recode) else step.levels)
            quiet &= not isinstance(step, Indicators) and step.others is not None
            carriers -= set() if isinstance(step, Indicators) else {step.name}
    if not carriers.isdisjoint(features):
        raise _number_and_factor(column.name)
    if column.unseen != "warned":
        return column
    return replace(column, levels=tuple(levels), unseen="expected" if quiet else "warned")


def _check_labels(steps: Sequence[Step]) -> None:
    """Labels that had to be assumed, such as English months, must be those that R learnt."""
    labels: dict[str, tuple[str, ...]] = {}
    for step in steps:
        if isinstance(step, Label):
            labels[step.name] = step.levels
        elif isinstance(step, Recode | Score | Indicators) and step.source in labels:
            known = set(labels[step.source])
            if isinstance(step, Recode):
                known.update(x for x in (step.others, step.missing) if x is not None)
                labels[step.name] = tuple(known)
            learnt = (step.kept or ()) if isinstance(step, Recode) else step.levels
            if strangers := [level for level in learnt if level not in known]:
                raise NotPortedError(
                    f"the level {strangers[0]!r} of {step.source!r} is in a locale that is not "
                    "ported; train the model again with recipes 1.0.3 or later"
                )


def _number_and_factor(name: str) -> NotPortedError:
    return NotPortedError(
        f"making a factor of {name!r}, which is also used as a number or computed from one, is "
        "not ported; make the factor in the table before training"
    )
