"""The JSON form of an encoding."""

import json
import math
from typing import Any, get_args

from pyport.design.factors import LOGICAL_LEVELS
from pyport.design.terms import MAX_FEATURES, Coding, Column, Part, Term, term_width
from pyport.errors import InputError
from pyport.reading import Kind, Reader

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
    try:
        document = json.loads(text)
        version = document["format"]
        if version > FORMAT:
            raise InputError(
                f"the encoding has format {version}, and this pyport reads format {FORMAT}; "
                "upgrade pyport"
            )
        _require(version == FORMAT)
        dense, integer = _items([document["dense"], document["integer"]], bool)
        reader = document.get("reader", "readr")
        _require(reader in get_args(Reader))
        columns = tuple(_column(**fields) for fields in document["columns"])
        by_name = {column.name: column for column in columns}
        terms = tuple(
            tuple(_part(by_name[name], coding) for name, coding in _items(term, list))
            for term in document["terms"]
        )
        _require(len(by_name) == len(columns) and 0 < sum(map(term_width, terms)) <= MAX_FEATURES)
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise InputError("the stored encoding is damaged; restore it or train again") from error
    return columns, terms, dense, integer, reader


def _column(name: str, kind: Kind, levels: Any = None, contrasts: Any = None) -> Column:
    _require(isinstance(name, str) and kind in get_args(Kind))
    _require((levels is not None) == (kind in ("text", "logical")))
    if levels is not None:
        levels = _items(levels, str)
        _require(len(set(levels)) == len(levels) and (kind == "text" or levels == LOGICAL_LEVELS))
    if contrasts is not None:
        contrasts = tuple(_items(row, float) for row in contrasts)
        _require(len(contrasts) == len(levels))
        _require(all(len(row) == len(levels) - 1 and math.isfinite(sum(row)) for row in contrasts))
    return Column(name, kind, levels, contrasts)


def _part(column: Column, coding: Coding) -> Part:
    _require(coding in get_args(Coding) and (coding == "value") == (column.levels is None))
    _require(coding != "polynomial" or column.contrasts is not None)
    return Part(column, coding)


def _items(items: Any, kind: type) -> tuple[Any, ...]:
    _require(isinstance(items, list) and all(isinstance(item, kind) for item in items))
    return tuple(items)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("inconsistent encoding")
