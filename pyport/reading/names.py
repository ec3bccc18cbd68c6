"""Column names: R's repairs, and the way back from what a user types."""

import difflib
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from pyport.errors import InputError
from pyport.rbase.names import make_names
from pyport.reading.notes import assume

_SPELLINGS = "pyport.header"
_POSITION_SUFFIX = re.compile(r"(?:\.\.\.[0-9]+)+\Z")
# R keeps `...` and `..1` for itself, and readr goes by a name's start alone.
_UNUSABLE = re.compile(r"\Z|\.\.\.\Z|\.\.\.?+\s*[-+]?0*[1-9]", re.ASCII)


def readr_names(header: Sequence[str]) -> list[str]:
    """readr's `name_repair = "unique"`, then the repair that `data.frame()` makes."""
    stems = ["" if _UNUSABLE.match(name) else _POSITION_SUFFIX.sub("", name) for name in header]
    stems = ["" if _UNUSABLE.match(stem) else stem for stem in stems]
    uses = Counter(stems)
    unique = [
        stem if stem and uses[stem] == 1 else f"{stem}...{position}"
        for position, stem in enumerate(stems, 1)
    ]
    return make_names(unique, unique=True)


def spellings(table: pd.DataFrame) -> dict[str, str]:
    """Each column's name, and its spelling before repair."""
    header = json.loads(table.attrs.get(_SPELLINGS, "{}"))
    return {name: header.get(name, str(name)) for name in table.columns}


def remember_spellings(table: pd.DataFrame, header: Iterable[str]) -> None:
    # As one string, because pandas deep-copies `attrs` whenever a column is taken.
    table.attrs[_SPELLINGS] = json.dumps(dict(zip(table.columns, header, strict=True)))


def find_column(table: pd.DataFrame, name: str) -> str:
    """The column of a table from `read_table` that a user means by `name`.

    That is the column of that name, else the one spelt so in the header before R's repair,
    else the one that differs only in case or punctuation, with an `AssumptionWarning`.

    Raises:
        InputError: No column fits, or several do.
    """
    return resolve(spellings(table), name)


def resolve(header: dict[str, str], name: str) -> str:
    """`find_column`, given `spellings`."""
    if name in header:
        return name
    exact = [column for column, spelling in header.items() if spelling == name]
    found = exact or [column for column in header if _loose(str(column)) == _loose(name)]
    if len(found) > 1:
        raise InputError(f"{name!r} could mean column {_either(found)}; give one of those names")
    if not found:
        by_key = {_loose(str(column)): column for column in header}
        near = [by_key[key] for key in difflib.get_close_matches(_loose(name), by_key)]
        hint = f"did you mean {_either(near)}?" if near else f"choose from {_either(list(header))}"
        raise InputError(f"the table has no column {name!r}; {hint}")
    if not exact:
        assume(f"took {name!r} to mean the column {found[0]!r}")
    return found[0]


def align(names: Sequence[str], wanted: Iterable[str]) -> list[str]:
    """Respell the names that differ from a wanted one only in case or punctuation."""
    expected, present = set(wanted), set(names)
    absent = [name for name in expected if name not in present]
    spare = [name for name in names if name not in expected]
    claims = Counter(map(_loose, absent))
    offers = Counter(map(_loose, spare))
    target = {key: name for name in absent if claims[key := _loose(name)] == offers[key] == 1}
    renamed = {name: target[_loose(name)] for name in spare if _loose(name) in target}
    if renamed:
        old, new = next(iter(renamed.items()))
        others = f", and likewise {len(renamed) - 1} more" if len(renamed) > 1 else ""
        assume(f"took the column {old!r} for {new!r}{others}")
    return [renamed.get(name, name) for name in names]


def _loose(name: str) -> str:
    repaired = make_names([name.strip()])[0].casefold()
    return re.sub(r"[._]", "", repaired) or repaired


def _either(names: Sequence[str], limit: int = 8) -> str:
    listed = [repr(name) for name in names[:limit]]
    if len(names) > limit:
        listed.append(f"{len(names) - limit} more")
    return " or ".join(filter(None, [", ".join(listed[:-1]), *listed[-1:]]))
