"""The encoding that gives a booster's features, in its order."""

import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from pyport.design import Column, Encoding
from pyport.design.contrasts import with_contrasts
from pyport.design.steps import Recode, Score, Step
from pyport.design.terms import Part, Term
from pyport.errors import InputError
from pyport.importing.names import Atom, Feature
from pyport.importing.tables import Table
from pyport.wording import option


def encoding_of(features: Sequence[Feature], table: Table, factors: Collection[str]) -> Encoding:
    """A dense encoding. `factors` are columns of numbers that the booster takes for levels."""
    atoms: dict[str, dict[Atom, None]] = {}
    for atom in itertools.chain.from_iterable(features):
        atoms.setdefault(atom.column, {})[atom] = None
    columns = {
        name: _column(name, list(atoms[name]), table, name in factors)
        for name in table.predictors
        if name in atoms
    }
    steps: list[Step] = []
    terms = tuple(
        tuple(_part(columns, own, steps) for own in block) for block in _blocks(features, columns)
    )
    return Encoding(tuple(columns.values()), terms, True, reader=table.reader, steps=tuple(steps))


def counted_from_zero(encoding: Encoding, names: Collection[str]) -> Encoding:
    """With these factors as the plain numbers 0, 1, 2 and so on, in place of their codes."""
    steps = list(encoding.steps)

    def numbered(term: Term) -> Term:
        if len(term) != 1 or term[0].coding != "code" or term[0].column.name not in names:
            return term
        name, levels = term[0].column.name, term[0].column.levels or ()
        key = _new_key(name, {column.name for column in encoding.columns}, steps)
        steps.append(Score(key, name, levels, tuple(map(float, range(len(levels))))))
        return (Part(Column(key, "numeric"), "value"),)

    terms = tuple(map(numbered, encoding.terms))
    return named(replace(encoding, terms=terms, steps=tuple(steps)), encoding.feature_names)


def named(encoding: Encoding, names: tuple[str, ...]) -> Encoding:
    """With these names for its features, which it stores only if its terms give others."""
    return encoding if encoding.feature_names == names else replace(encoding, names=names)


def _column(name: str, atoms: list[Atom], table: Table, is_factor: bool) -> Column:
    kinds = {atom.kind for atom in atoms}
    if kinds == {"value"} and not (is_factor or table.is_factor(name)):
        return Column(name, table.kinds[name])
    column = table.factor(name)
    if "value" in kinds and not (is_factor or table.is_factor(name)):
        raise InputError(
            f"the model takes {name!r} both as a number and as a factor; give a table that has the "
            "matrix's own columns"
        )
    if "degree" in kinds:
        if (needed := max(atom.degree for atom in atoms) + 1) > len(column.codes):
            raise InputError(
                f"the model's contrasts of {name!r} need {needed} levels, and the table has "
                f"{len(column.codes)}; list them all with {option('levels')}"
            )
        column = with_contrasts(column)
    own = dict.fromkeys(atom.level for atom in atoms if atom.kind == "level")
    if column.kind == "logical" or kinds != {"level"}:
        if not own.keys() <= column.codes.keys():
            raise InputError(
                f"the table lacks levels of {name!r}; list them with {option('levels')}"
            )
        return column
    return Column(name, "text", (*(x for x in column.codes if x not in own), *own))


def _blocks(features: Sequence[Feature], columns: dict[str, Column]) -> Iterator[list[list[Atom]]]:
    """Runs of features that are one term: for each of its columns, the atoms that it crosses."""
    for _, group in itertools.groupby(features, lambda f: [(a.column, a.kind) for a in f]):
        run = list(group)
        block = [list(dict.fromkeys(atoms)) for atoms in zip(*run, strict=True)]
        # In a term the first column varies fastest.
        crossed = (feature[::-1] for feature in itertools.product(*reversed(block)))
        in_order = all(a == b for a, b in itertools.zip_longest(run, crossed))
        if in_order and all(
            atoms[0].kind != "degree" or _all_degrees(atoms, columns) for atoms in block
        ):
            yield block
        else:
            yield from ([[atom] for atom in feature] for feature in run)


def _all_degrees(atoms: list[Atom], columns: dict[str, Column]) -> bool:
    return [atom.degree for atom in atoms] == list(range(1, len(columns[atoms[0].column].codes)))


def _part(columns: dict[str, Column], atoms: list[Atom], steps: list[Step]) -> Part:
    column = columns[atoms[0].column]
    name, levels = column.name, column.levels or ()
    if atoms[0].kind == "value":
        return Part(column, "value" if column.levels is None else "code")
    key = _new_key(name, columns, steps)
    if atoms[0].kind == "degree":
        if _all_degrees(atoms, columns):
            return Part(column, "polynomial")
        scores = tuple(row[atoms[0].degree - 1] for row in column.contrasts or ())
        steps.append(Score(key, name, levels, scores))
        return Part(Column(key, "numeric"), "value")
    own = tuple(atom.level for atom in atoms)
    if own in (levels, levels[1:]):
        return Part(column, "indicators" if own == levels else "treatment")
    # Only some levels have features here, so the rest merge into one that comes first.
    rest = max(own, key=len) + "'"
    steps.append(Recode(key, name, (rest, *own), rest))
    return Part(Column(key, "text", (rest, *own)), "treatment")


def _new_key(name: str, columns: Collection[str], steps: list[Step]) -> str:
    key = f"{name} {len(steps) + 1}"
    while key in columns:
        key += "'"
    return key
