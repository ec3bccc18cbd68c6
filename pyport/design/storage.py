"""The JSON form of an encoding."""

import json
import math
from typing import Any, get_args

from pyport.design.terms import MAX_FEATURES, Coding, Column, Part, Term, term_width
from pyport.rbase.factors import LOGICAL_LEVELS
from pyport.rbase.kinds import Kind
from pyport.reading import Reader
from pyport.stored import check_version, damage_reported, require

FORMAT = 1
_FIELDS = ("name", "kind", "levels", "contrasts")


def dumps(
    columns: tuple[Column, ...], terms: tuple[Term, ...], dense: bool, integer: bool, reader: Reader
) -> str:
    document = {
        "format": FORMAT,
        "dense": dense,
        "integer": integer,
        "reader": reader,
        "columns": [
            {key: value for key in _FIELDS if (value := getattr(column, key)) is not None}
            for column in columns
        ],
        "terms": [[[part.column.name, part.coding] for part in term] for term in terms],
    }
    return json.dumps(document, separators=(",", ":"))


def loads(text: str) -> tuple[tuple[Column, ...], tuple[Term, ...], bool, bool, Reader]:
    with damage_reported("the stored encoding", "restore it or train again"):
        document = json.loads(text)
        check_version("the encoding", document["format"], FORMAT)
        dense, integer = _items([document["dense"], document["integer"]], bool)
        reader = document.get("reader", "readr")
        require(reader in get_args(Reader))
        columns = tuple(_column(**fields) for fields in document["columns"])
        by_name = {column.name: column for column in columns}
        terms = tuple(
            tuple(_part(by_name[name], coding) for name, coding in _items(term, list))
            for term in document["terms"]
        )
        require(len(by_name) == len(columns) and 0 < sum(map(term_width, terms)) <= MAX_FEATURES)
    return columns, terms, dense, integer, reader


def _column(name: str, kind: Kind, levels: Any = None, contrasts: Any = None) -> Column:
    require(isinstance(name, str) and kind in get_args(Kind))
    require((levels is not None) == (kind in ("text", "logical")))
    if levels is not None:
        levels = _items(levels, str)
        require(len(set(levels)) == len(levels) and (kind == "text" or levels == LOGICAL_LEVELS))
    if contrasts is not None:
        contrasts = tuple(_items(row, float) for row in contrasts)
        require(len(contrasts) == len(levels))
        require(all(len(row) == len(levels) - 1 and math.isfinite(sum(row)) for row in contrasts))
    return Column(name, kind, levels, contrasts)


def _part(column: Column, coding: Coding) -> Part:
    require(coding in get_args(Coding) and (coding == "value") == (column.levels is None))
    require(coding != "polynomial" or column.contrasts is not None)
    return Part(column, coding)


def _items(items: Any, kind: type) -> tuple[Any, ...]:
    require(isinstance(items, list) and all(isinstance(item, kind) for item in items))
    return tuple(items)
