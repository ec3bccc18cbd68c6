"""Read a booster's feature names as R's encoders spelt them from a table's columns and levels."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from pyport.errors import InputError, NotPortedError
from pyport.importing.tables import Table, as_written
from pyport.rbase.columns import loose, spellings
from pyport.rbase.names import make_names
from pyport.wording import listed, option

INTERCEPTS = ("(Intercept)", "X.Intercept.")

# model.matrix puts nothing between a column and its level, caret's dummyVars a point, and recipes,
# fastDummies and mltools an underscore.
_SEPARATORS = (".", "_", "=", "-")
_AS_FACTOR = re.compile(r"(?:as\.)?(?:factor|ordered)\((.+)\)")
# A name in backticks, as a formula gives it, and the same after `make.names`.
_QUOTED = re.compile(r"`(.+)`|X\.(.+)\.")
_DEGREE = re.compile(r"\.(?P<letter>[LQC])|[.^](?P<number>[4-9]|[1-9][0-9])")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+][0-9]{2})?")
_LONGEST_COLUMN_NAME = 256
_LOOSELY = 4


class Atom(NamedTuple):
    """What a feature takes from a column: its value or code, one level, or one polynomial."""

    column: str
    kind: Literal["value", "level", "degree"]
    level: str = ""
    degree: int = 0


Feature = tuple[Atom, ...]  # a product; the empty one is the intercept


class _Reading(NamedTuple):
    """One way to read a name. `liberty` grows with how far the spelling is from the table's."""

    liberty: int
    atom: Atom
    prefix: str


@dataclass(frozen=True)
class Match:
    """A feature for each name, or None if the table has nothing for it.

    Attributes:
        absent: The names of features for levels that the table lacks.
        respelt: The names that match only if case and punctuation are ignored.
    """

    features: list[Feature | None]
    absent: list[str]
    respelt: list[str]


def match_names(names: Sequence[str], table: Table, may_be_indicator: Sequence[bool]) -> Match:
    reader = _NameReader(table, Counter(names))
    options = [
        [r for r in reader.readings(name) if may or r.atom.kind != "level" or _text(table, r)]
        for name, may in zip(names, may_be_indicator, strict=True)
    ]
    chosen = _without_false_factors(_chosen(names, options), table)
    absent = _add_absent_levels(names, chosen, table, may_be_indicator)
    features = [
        () if name in INTERCEPTS else (reading.atom,) if reading else reader.product(name)
        for name, reading in zip(names, chosen, strict=True)
    ]
    respelt = [name for name, r in zip(names, chosen, strict=True) if r and r.liberty >= _LOOSELY]
    return Match(features, absent, respelt)


def unmatched(names: Sequence[str], match: Match, table: Table) -> InputError:
    used = {atom.column for feature in match.features for atom in feature or ()}
    alone = [name for name, f in zip(names, match.features, strict=True) if f is None]
    spare = [name for name in table.predictors if name not in used]
    return InputError(
        f"only the model has {listed(alone)}"
        + (f", and only the table has {listed(spare)}" if spare else "")
        + f"; give as {option('data')} the table from which the script built its matrix, with the "
        f"columns that it computed, and list any levels that it lacks with {option('levels')}"
    )


class _NameReader:
    def __init__(self, table: Table, names: Counter[str]) -> None:
        self._table, self._names = table, names
        self._exact = {text: name for name, text in spellings(table.rows).items()}
        self._loose = _unambiguous([(loose(name), name) for name in table.predictors])
        self._column, self._levels = cache(self._find_column), cache(self._level_spellings)

    def readings(self, name: str) -> list[_Reading]:
        """Every way to read a name as one column's, the likeliest first."""
        if name in self._table.kinds and self._names[name] == 1:
            return [_Reading(0, Atom(name, "value"), name)]
        found = []
        for cut in range(min(len(name), _LONGEST_COLUMN_NAME), 0, -1):
            head, rest = name[:cut], name[cut:]
            liberty, column = self._column(head)
            if column is not None:
                for more, atom, prefix in self._after(column, head, rest):
                    found.append(_Reading(liberty + more, atom, prefix))
        return sorted(found, key=lambda reading: reading.liberty)

    def product(self, name: str) -> Feature | None:
        parts = [self.readings(part) for part in name.split(":")] if ":" in name else [[]]
        return tuple(readings[0].atom for readings in parts) if all(parts) else None

    def _find_column(self, spelling: str) -> tuple[int, str | None]:
        if inner := _AS_FACTOR.fullmatch(spelling):
            spelling = inner[1]
        quoted = _QUOTED.fullmatch(spelling)
        bare = (quoted[1] or quoted[2]) if quoted else spelling
        for text in (spelling, bare):
            for name in (self._exact.get(text), text, make_names([text])[0]):
                if name in self._table.kinds:
                    return 0, name
        return _LOOSELY, self._loose.get(loose(bare))

    def _after(self, column: str, head: str, rest: str) -> Iterator[_Reading]:
        if not rest:
            if not _AS_FACTOR.fullmatch(head):
                yield _Reading(0, Atom(column, "value"), head)
            return
        numeric = not self._table.is_factor(column)
        if found := _DEGREE.fullmatch(rest):
            degree = "LQC".index(found["letter"]) + 1 if found["letter"] else int(found["number"])
            # `size.L` may be the level L, unless `size.Q` follows. And `x.4` needs an `x.C`.
            if degree < 4 or head + ".C" in self._names:
                certain = head + ".Q" in self._names and head + ".L" in self._names
                yield _Reading(0 if certain else 3, Atom(column, "degree", degree=degree), head)
        if numeric and not (self._table.kinds[column] == "numeric" and rest[-1].isdigit()):
            return
        exact, repaired, loosely = self._levels(column)
        cuts = (0, 1) if rest.startswith(_SEPARATORS) else (0,)
        for cut in cuts:
            text = rest[cut:]
            if numeric and _NUMBER.fullmatch(text):
                text = as_written(text)
            for liberty, level in ((cut, exact.get(text)), (2, repaired.get(text))):
                if level is not None:
                    yield _Reading(liberty, Atom(column, "level", level), head + rest[:cut])
        if not numeric and (level := loosely.get(loose("x" + rest))):
            yield _Reading(_LOOSELY, Atom(column, "level", level), head + rest[: cuts[-1]])

    def _level_spellings(self, column: str) -> tuple[dict[str, str], ...]:
        """The levels by their own text, as `make.names` leaves them, and loosely."""
        factor = self._table.factor(column)
        levels = factor.levels or ()
        exact = {level: level for level in levels}
        if factor.kind == "logical":  # of a file that read.csv takes for text
            exact |= {case(level): level for level in levels for case in (str.title, str.lower)}
        within = (name[1:] for name in make_names("X" + level for level in levels))
        repaired = [
            *zip(within, levels, strict=True),
            *zip(make_names(levels), levels, strict=True),
        ]
        loosely = [(loose("x" + level), level) for level in levels]
        return exact, _unambiguous(repaired), _unambiguous(loosely)


def _unambiguous(pairs: list[tuple[str, str]]) -> dict[str, str]:
    distinct = dict.fromkeys(pairs)
    uses = Counter(key for key, _ in distinct)
    return {key: value for key, value in distinct if uses[key] == 1}


def _text(table: Table, reading: _Reading) -> bool:
    return table.is_factor(reading.atom.column)


def _chosen(names: Sequence[str], options: list[list[_Reading]]) -> list[_Reading | None]:
    """A column of the very name wins. Otherwise a factor's features stand together."""
    uses = Counter(names)
    taken: set[Atom] = set()
    chosen: list[_Reading | None] = []
    for k, readings in enumerate(options):
        best = [r for r in readings if r.liberty == readings[0].liberty]
        best = [r for r in best if r.atom not in taken] or best
        if len(best) > 1 and (uses[names[k]] > 1 or best[0].atom.kind != "value"):
            before = [r for r in chosen[-1:] if r]
            after = [r for following in options[k + 1 : k + 2] for r in following[:2]]
            near = {r.atom.column for r in before + after if r.atom.kind != "value"}
            best.sort(key=lambda r: r.atom.column not in near)
        chosen.append(best[0] if best else None)
        taken.update(r.atom for r in best[:1])
    return chosen


def _without_false_factors(chosen: list[_Reading | None], table: Table) -> list[_Reading | None]:
    """`age2` is no level of the numbers `age`, unless most of those have a feature each."""
    atoms: dict[str, list[Atom]] = defaultdict(list)
    for reading in filter(None, chosen):
        atoms[reading.atom.column].append(reading.atom)

    @cache
    def is_factor(column: str) -> bool:
        own = atoms[column]
        return table.is_factor(column) or (
            all(atom.kind != "value" for atom in own)
            and 2 * len(own) >= len(table.factor(column).levels or ())
        )

    return [
        r if r and (r.atom.kind == "value" or is_factor(r.atom.column)) else None for r in chosen
    ]


def _add_absent_levels(
    names: Sequence[str], chosen: list[_Reading | None], table: Table, may: Sequence[bool]
) -> list[str]:
    """Read a name as a level that the table lacks, if it stands among that factor's features."""
    absent = []
    for order in (range(len(names)), range(len(names) - 1, -1, -1)):
        last = None
        for k in order:
            own = chosen[k]
            if last and last.atom.kind == "level" and may[k] and names[k].startswith(last.prefix):
                column, level = last.atom.column, names[k].removeprefix(last.prefix)
                # The level "" leaves the column's name bare.
                if own.atom == Atom(column, "value") if own else _can_be(level, column, table):
                    chosen[k] = last._replace(atom=Atom(column, "level", level))
                    if level not in table.factor(column).codes:
                        absent.append(names[k])
            last = chosen[k]
    return absent


def _can_be(level: str, column: str, table: Table) -> bool:
    if level in ("NA", "NA."):
        raise NotPortedError(
            f"the model has a feature for NA in {column!r}, which R's encoders fill in different "
            "ways; give a table that has the matrix's own columns"
        )
    if table.kinds[column] == "numeric":
        return bool(_NUMBER.fullmatch(level))
    return table.kinds[column] == "text" and ":" not in level
