"""Base R's rules for a field and for a column: `scan`, then `type.convert`."""

import re
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from pyport.reading import readr
from pyport.reading.cells import Cells, Parsed
from pyport.reading.decimals import split_decimals
from pyport.reading.kinds import Kind

NA = frozenset({"NA"})

_LOGICALS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
_LOGICALS |= {"true": True, "True": True, "false": False, "False": False}
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
# What the C library's iswspace accepts, which leaves out the no-break spaces.
_SPACE = r"[ \t-\r\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000]"
_BLANK = re.compile(_SPACE + "*")
_INTEGER = re.compile(r"\s*[-+]?0*[0-9]{1,10}", re.ASCII)
_MAX_INTEGER = 2**31 - 1
_TEN = np.longdouble(10)


def unquote(raw: bytes) -> str:
    """Remove quotes wherever they stand. Nothing is trimmed."""
    text = raw.decode()
    if '"' not in text:
        return text
    return _QUOTED.sub(lambda found: found[1].replace('""', '"'), re.sub(r"\r\n?", "\n", text))


def unquote_name(raw: bytes) -> str:
    """The header, unlike the rows, is trimmed outside its quotes."""
    return unquote(re.sub(rb'\A(?:[ \t]|""(?!"))+', b"", raw).rstrip(b" \t"))


def read_column(cells: Cells) -> Parsed:
    """Logical if every value is, else numeric if every value is, else text."""
    if all(text in _LOGICALS or _BLANK.fullmatch(text) for text in cells.texts() if text):
        return read_as(cells, "logical")
    head = filter(None, cells.texts(slice(100)))
    if all(_parse_double(text, cells.decimal) is not None for text in head):
        numbers = read_doubles(cells)
        if not numbers.failed.any():
            return numbers
    return cells.as_text()


def read_as(cells: Cells, kind: Kind) -> Parsed:
    """Parse a column whose kind is known."""
    if kind == "text":
        return cells.as_text()
    if kind == "numeric":
        return read_doubles(cells)
    # read.csv has no dates, and its logicals are among readr's.
    trimmed = replace(cells, unquote=lambda raw: cells.unquote(raw).strip(), na=cells.na | {""})
    return readr.read_as(trimmed, kind)


def read_doubles(cells: Cells) -> Parsed:
    parts = split_decimals(cells.fields.distinct, cells.decimal, np.longdouble)
    values = np.zeros(len(parts.plain))
    for exponent in np.unique(parts.exponent[parts.plain]).tolist():
        group = parts.plain & (parts.exponent == exponent)
        values[group] = _scale(parts.mantissa[group], exponent)
    values[parts.negative] *= -1
    parsed = cells.as_numbers(parts.plain, values, partial(_parse_double, mark=cells.decimal))
    negative_zero = (values == 0) & np.signbit(values)
    if negative_zero.any() and not cells.where(_rules_out_integer).any():
        values[negative_zero] = 0  # R's integers have no -0
    return parsed


def _rules_out_integer(text: str) -> bool:
    if _INTEGER.fullmatch(text):
        return abs(float(text)) > _MAX_INTEGER
    return not _BLANK.fullmatch(text)


@cache
def _double_pattern(mark: str) -> re.Pattern[str]:
    return re.compile(
        rf"\s*+(?:(?P<na>NA)|(?!NA)(?P<sign>[-+]?)(?:(?P<word>(?i:nan|infinity|inf))"
        rf"|0[xX](?P<hex>[0-9a-fA-F]+)"
        rf"|(?=[{mark}]?[0-9])(?P<whole>[0-9]*)[{mark}]?(?P<fraction>[0-9]*)"
        rf"(?:[eEdD](?P<exponent_sign>[-+]?)0*(?P<exponent>[0-9]*))?)){_SPACE}*",
        re.ASCII,
    )


def _parse_double(text: str, mark: str) -> float | None:
    if not (found := _double_pattern(mark).fullmatch(text)):
        return np.nan if _BLANK.fullmatch(text) else None
    part = found.groupdict("")
    if part["na"] or part["word"]:
        return float(part["sign"] + (part["word"] or "nan"))
    base = 16 if part["hex"] else 10
    stated = int(part["exponent_sign"] + (part["exponent"][:5] or "0"))
    mantissa = np.longdouble(0)
    with np.errstate(all="ignore"):
        for digit in part["hex"] or part["whole"] + part["fraction"]:
            mantissa = base * mantissa + int(digit, base)
        value = float(_scale(mantissa, stated - len(part["fraction"])))
    return -value if part["sign"] == "-" else value


def _scale(mantissa: Any, exponent: int) -> Any:
    """`mantissa * 10**exponent` in long double, with the power built by squaring."""
    power, square, remaining = np.longdouble(1), _TEN, abs(exponent)
    while remaining:
        if remaining & 1:
            power *= square
        square, remaining = square * square, remaining >> 1
    if exponent < 0:
        return mantissa / power
    return np.where(mantissa == 0, 0, mantissa * power)
