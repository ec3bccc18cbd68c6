"""fread's rules for a column: the first of its types that holds every value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pyport.core import delimited
from pyport.core.delimited import DOUBLE, INT32, INT64
from pyport.errors import NotPortedError
from pyport.reading.times import midnight

_BLANKS = " \t\r"
_LOGICALS: tuple[dict[str, bool | None], ...] = (
    {"TRUE": True, "FALSE": False, "NA": None},
    {"True": True, "False": False},
    {"true": True, "false": False},
)
_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
_INFINITE = re.compile(r"[-+]?(?:inf|INF|Inf|Infinity|1\.#INF)")
_UNDEFINED = re.compile(
    r"[-+]?(?:nan|(?:NAN|NaN[%QS]?|[qs]NaN)[0-9]*|1\.#(?:[SQ]NAN|IND)"
    r"|#(?:DIV/0!|VALUE!|NULL!|NAME\?|NUM!|REF!|N/A))"
)
_HEXADECIMAL = re.compile(r"[-+]?0[xX][01]\.[0-9a-fA-F]*[pP][-+]?[0-9]*")
_DATE = r"([-+]?0*[0-9]{1,5})-(0*[0-9]{1,2})-(0*[0-9]{1,2})"
_TIMESTAMP = re.compile(
    rf"{_DATE}(?:[ T]([0-9]{{1,9}}):([0-9]{{1,9}}):([0-9]+[.,]?[0-9]*)"
    r"(?:Z| ?(?:([-+](?:[01][0-9]|2[0-4]))(?:(:?)([0-9]{2}))?)?))?"
)


@dataclass(frozen=True)
class Dialect:
    """A file's text, and how its fields are spelt."""

    text: bytes
    quote: str
    decimal: str
    na: frozenset[str]


class Values:
    """A column's distinct fields, read as each type in turn."""

    def __init__(self, dialect: Dialect, column: delimited.Column) -> None:
        self._dialect, self._fields, self._codes = dialect, column.fields, column.codes
        self._types, self._integers, self._doubles = delimited.read_numbers(
            dialect.text, column.fields, dialect.decimal, dialect.quote
        )
        for text in filter(_NUMBER.fullmatch, dialect.na):  # such as -999
            near = np.flatnonzero(np.isclose(self._doubles, float(text.replace(",", "."))))
            missing = [raw.strip(_BLANKS) in dialect.na for raw in self._raw(near)]
            self._types[near[np.array(missing, bool)]] = 0
        self._others = np.flatnonzero(self._types == 0)

    @cached_property
    def type(self) -> str:
        """R's class for the column, or "empty"."""
        numbers = self._types[self._types > 0]
        common = int(np.bitwise_and.reduce(numbers, initial=INT32 | INT64 | DOUBLE))
        if not any(self._words()):
            if not len(numbers):
                return "empty"
            if common & INT64:
                return "integer" if common & INT32 else "integer64"
        if self.holds_doubles():
            return "numeric"
        if len(numbers):
            return "character"
        if any(all(word in known for word in self._present()) for known in _LOGICALS):
            return "logical"
        if all(_microseconds(word) is not None for word in self._present()):
            dates = all(re.fullmatch(_DATE, word) for word in self._present())
            return "IDate" if dates else "POSIXct"
        if all(map(_HEXADECIMAL.fullmatch, self._present())):
            raise NotPortedError("fread's hexadecimal numbers are not ported; write decimals")
        return "character"

    def has_word(self) -> bool:
        """Whether some value is text in any company."""
        patterns = _INFINITE, _UNDEFINED, _TIMESTAMP
        return any(
            word.upper() not in _LOGICALS[0] and not any(x.fullmatch(word) for x in patterns)
            for word in self._present()
        )

    def holds_doubles(self) -> bool:
        return bool(((self._types & DOUBLE > 0) | (self._types == 0)).all()) and all(
            _INFINITE.fullmatch(word) or _UNDEFINED.fullmatch(word) for word in self._present()
        )

    def read_as(self, r_class: str) -> Any:
        """The array with a value for each row."""
        if r_class == "character":
            return pd.array(self.texts(), dtype="str").take(self._codes)
        if r_class in ("integer", "integer64"):
            whole = self._integers.astype(np.int32 if r_class == "integer" else np.int64)
            if not len(self._others):
                return pd.arrays.IntegerArray(
                    whole.take(self._codes), np.zeros_like(self._codes, bool)
                )
            return pd.arrays.IntegerArray(whole, self._types == 0).take(self._codes)
        words = list(self._words())
        if r_class == "numeric":
            signs = [-1 if word.startswith("-") else 1 for word in words]
            sizes = [np.inf if _INFINITE.fullmatch(word) else np.nan for word in words]
            self._doubles[self._others] = np.multiply(signs, sizes)
            return self._doubles.take(self._codes)
        if r_class in ("logical", "empty"):
            truths = [_LOGICALS[0].get(word.upper()) for word in words]
            return pd.array(truths, dtype="boolean").take(self._codes)
        times = np.array(list(map(_microseconds, words)), "datetime64[us]").take(self._codes)
        if r_class == "IDate":
            return times.astype("datetime64[s]")
        return pd.array(times).tz_localize("UTC")

    def texts(self) -> list[str | None]:
        """Only spaces are trimmed. A quoted field is never missing, and `""` in it stays double."""
        quote, na = self._dialect.quote, self._dialect.na
        trimmed = (raw.rstrip("\r").strip(" ") for raw in self._raw(slice(None)))
        return [
            text.rstrip(_BLANKS)[1:-1] if text[:1] == quote else None if text in na else text
            for text in trimmed
        ]

    def _raw(self, which: Any) -> Iterator[str]:
        text, fields = self._dialect.text, self._fields[which]
        for start, size in zip(fields["start"].tolist(), fields["size"].tolist(), strict=True):
            yield text[start : start + size].decode()

    def _words(self) -> Iterator[str]:
        """The fields that are not plain numbers. A missing one is empty."""
        quote = self._dialect.quote
        for raw in self._raw(self._others):
            word = raw.strip(_BLANKS)
            quoted = len(word) > 1 and word[0] == word[-1] == quote
            yield "" if word in self._dialect.na else word[1:-1] if quoted else word

    def _present(self) -> Iterator[str]:
        return filter(None, self._words())


def _microseconds(word: str) -> int | None:
    if not (found := _TIMESTAMP.fullmatch(word)) or (day := midnight(*found.groups()[:3])) is None:
        return None
    hour, minute, second, zone, colon, zone_minutes = found.groups("0")[3:]
    seconds = float(second.replace(",", "."))
    if int(hour) > 23 or int(minute) > 59 or seconds >= 60:
        return None
    # The minutes of -0330 count as negative, but fread takes those of -03:30 as they are.
    west = not colon and zone.startswith("-")
    ahead = 60 * int(zone) + (-1 if west else 1) * int(zone_minutes)
    return (day + 60 * (60 * int(hour) + int(minute) - ahead)) * 10**6 + round(seconds * 10**6)
