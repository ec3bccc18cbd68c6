"""Delimited text as data.table's `fread` takes it: cut into fields, and its numbers read."""

import mmap
from ctypes import c_bool, c_char_p, c_int32, c_int64, c_uint8
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyport.core.library import array_of, c_function, check

INT32, INT64, DOUBLE = 1, 2, 4
NO_MARK = "\xff"  # a byte that UTF-8 never has
PADDING = b"\n" + bytes(8)

_FIELD = np.dtype([("start", "u4"), ("size", "u4"), ("head", "u8")])
_EXTENDED = np.dtype([("significand", "u8"), ("exponent", "i4"), ("flags", "u4")])
_FLAWS = (None, None, "quote", "few", "many", "blank")
_LARGEST_POWER = 300

_cut_fields = c_function(
    "cut_fields",
    c_int32,
    c_char_p,
    *[c_int64] * 4,
    *[c_uint8] * 2,
    *[c_bool] * 2,
    array_of(np.uint32),
    array_of(_FIELD),
    array_of(np.uint32),
    array_of(np.int64),
)
_read_numbers = c_function(
    "read_numbers",
    None,
    c_char_p,
    c_int64,
    array_of(_FIELD),
    *[c_uint8] * 2,
    array_of(_EXTENDED),
    array_of(np.uint8),
    array_of(np.int64),
    array_of(np.float64),
)


class Column(NamedTuple):
    """Row `i` holds the text at `fields[codes[i]]`, which has a `start` and a `size`."""

    fields: NDArray[Any]
    codes: NDArray[np.uint32]


class FlawError(Exception):
    """The row that starts at `offset` has a bad "quote", too "few" or "many", or is "blank"."""

    def __init__(self, flaw: str, offset: int) -> None:
        self.flaw, self.offset = flaw, offset


def cut_fields(
    text: bytes, rows: range, shape: tuple[int, int], marks: str, *, fill: bool, skip_blank: bool
) -> list[Column]:
    """The columns in the bytes `rows`, which end in a line feed. `text` ends in `PADDING`.

    `shape` is the most rows to read and the width, and `marks` are the separator and the quote.
    """
    height, width = shape
    codes, fields = np.empty((width, height), np.uint32), _untouched(width * height)
    counts, progress = np.empty(width, np.uint32), np.zeros(2, np.int64)
    layout = rows.start, rows.stop, width, height, *map(ord, marks), fill, skip_blank
    outcome = _cut_fields(text, *layout, codes, fields, counts, progress)
    if flaw := _FLAWS[outcome]:
        raise FlawError(flaw, int(progress[1]))
    check(outcome)
    return [
        Column(fields[j * height :][: counts[j]], codes[j, : progress[0]]) for j in range(width)
    ]


def _untouched(count: int) -> NDArray[Any]:
    """Room for fields, most of it never used. NumPy's own would be cleared in huge pages."""
    return np.frombuffer(mmap.mmap(-1, max(count, 1) * _FIELD.itemsize), _FIELD)


def read_numbers(
    text: bytes, fields: NDArray[Any], mark: str, quote: str
) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.float64]]:
    """For each field, the sum of the types that can hold it, and its value in them."""
    n = len(fields)
    results = np.empty(n, np.uint8), np.empty(n, np.int64), np.empty(n)
    _read_numbers(text, n, fields, ord(mark), ord(quote), _powers_of_ten(), *results)
    return results


@cache
def _powers_of_ten() -> NDArray[Any]:
    """Each rounded once to 64 bits, as a compiler rounds a constant."""
    shifts = {10**n: (10**n).bit_length() - 64 for n in range(_LARGEST_POWER + 1)}
    rows = [(round(power / Fraction(2) ** shift), shift, 0) for power, shift in shifts.items()]
    return np.array(rows, _EXTENDED)
