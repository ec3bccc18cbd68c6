"""Base R's rules for a field and for a column: `scan`, then `type.convert`."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pyport.core.extended import read_decimals
from pyport.errors import warn
from pyport.rbase.kinds import Kind
from pyport.rbase.numbers import BLANK, parse_double
from pyport.reading import readr
from pyport.reading.cells import Cells, Parsed
from pyport.reading.decimals import fixed_width
from pyport.wording import option

NA = frozenset({"NA"})

_LOGICALS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_STRAY_QUOTE = re.compile(rb' *+[^"]++"[^"\r\n]*+[\r\n]')
_INTEGER = re.compile(r"\s*[-+]?0*[0-9]{1,10}", re.ASCII)
_MAX_INTEGER = 2**31 - 1


def unquote(raw: bytes) -> str:
    """Remove quotes wherever they stand. Nothing is trimmed."""
    text = raw.decode()
    if '"' not in text:
        return text
    text = re.sub(r"\r\n?", "\n", text.replace("\r\r", "\n\n"))
    return _QUOTED.sub(lambda found: found[1].replace('""', '"'), text)


def unquote_name(raw: bytes) -> str:
    """The header, unlike the rows, is trimmed outside its quotes."""
    return unquote(re.sub(rb'\A(?:[ \t]|""(?!"))+', b"", raw).rstrip(b" \t"))


def read_column(cells: Cells) -> Parsed:
    """Logical if every value is, else integer or double if every value is, else text."""
    if all(text in _LOGICALS or BLANK.fullmatch(text) for text in cells.texts() if text):
        return read_as(cells, "logical")
    head = filter(None, cells.texts(slice(100)))
    if all(parse_double(text, cells.decimal) is not None for text in head):
        numbers = _read_doubles(cells)
        if not numbers.failed.any() and not _starts_like_na(cells, numbers):
            return _as_integers(cells, numbers)
    _check_quotes(cells)
    return cells.as_text()


def _as_integers(cells: Cells, numbers: Parsed) -> Parsed:
    """The type matters: `data.matrix` keeps it, and xgboost 1.7 misreads an integer NA."""
    if next(filter(_rules_out_integer, filter(None, cells.texts())), None):
        return numbers
    return replace(numbers, values=pd.array(numbers.values, dtype="Int32"))


def _starts_like_na(cells: Cells, numbers: Parsed) -> bool:
    """`NAN` is a number only once an earlier value has shown that the column is not integer."""
    if not cells.where(lambda text: "NA" in text, numbers.unusual).any():
        return False
    first = next(filter(_rules_out_integer, filter(None, cells.texts())))
    return first.lstrip().startswith("NA")


def _check_quotes(cells: Cells) -> None:
    raw = cells.fields.distinct.tolist()
    swallowing = np.array([bool(_STRAY_QUOTE.match(field)) for field in raw], bool)
    if swallowing.any():
        warn(
            f"column {cells.name!r} has {cells.describe(swallowing)} in which a stray quote makes "
            f"read.csv swallow the lines up to the next quote; pass {option('reader', 'readr')}"
        )


def read_as(cells: Cells, kind: Kind) -> Parsed:
    """Parse a column whose kind is known."""
    if kind == "text":
        return cells.as_text()
    if kind == "numeric":
        return _read_doubles(cells)
    # read.csv has no dates, and its logicals are among readr's.
    trimmed = replace(cells, unquote=lambda raw: cells.unquote(raw).strip(), na=cells.na | {""})
    return readr.read_as(trimmed, kind)


def _read_doubles(cells: Cells) -> Parsed:
    values = read_decimals(fixed_width(cells.fields.distinct), cells.decimal)
    parsed = cells.as_numbers(~np.isnan(values), values, partial(parse_double, mark=cells.decimal))
    negative_zero = (values == 0) & np.signbit(values)
    if negative_zero.any() and not cells.where(_rules_out_integer).any():
        values[negative_zero] = 0  # R's integers have no -0
    return parsed


def _rules_out_integer(text: str) -> bool:
    if _INTEGER.fullmatch(text):
        return abs(float(text)) > _MAX_INTEGER
    return not BLANK.fullmatch(text)
