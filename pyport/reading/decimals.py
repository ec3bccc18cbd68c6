"""Plain decimal numbers, taken apart a whole array at a time.

Neither reader rounds correctly, so `float` will not do. Each finishes the job in its own way.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_WIDTH = 32


@dataclass(frozen=True)
class Decimals:
    """Where `plain`, a field is `mantissa * 10**exponent`, negated where `negative`."""

    plain: NDArray[np.bool_]
    negative: NDArray[np.bool_]
    mantissa: NDArray[np.int64]
    exponent: NDArray[np.int64]


def fixed_width(fields: NDArray[Any]) -> NDArray[np.bytes_]:
    """The fields as bytes of one width. One too long to be a plain number is left empty."""
    if fields.dtype != object:
        return fields
    return np.array([field if len(field) <= _WIDTH else b"" for field in fields], f"S{_WIDTH}")


def split_decimals(fields: NDArray[Any], mark: str, keep: int) -> Decimals:
    """Sum the first `keep` digits of each field like `-12.5`, from the left."""
    fields, plain = fixed_width(fields), np.ones(len(fields), bool)
    places = np.ascontiguousarray(fields.view(np.uint8).reshape(len(fields), fields.itemsize).T)
    negative = places[0] == ord("-")
    mantissa = np.zeros(len(fields), np.int64)
    kept, whole = np.zeros((2, len(fields)), np.int8)
    pointed = np.zeros(len(fields), bool)
    for position, chars in enumerate(places):
        if not (plain & (chars != 0)).any():
            break
        digits = chars - np.uint8(ord("0"))
        is_digit, is_mark = digits < 10, chars == ord(mark)
        plain &= is_digit | (is_mark & ~pointed) | (chars == 0 if position else negative)
        pointed |= is_mark
        counts = is_digit & (kept < keep)
        mantissa *= counts * np.uint8(9) + np.uint8(1)
        mantissa += digits * counts
        kept += counts
        whole += is_digit & ~pointed
    return Decimals(plain & (kept > 0), negative, mantissa, (whole - kept).astype(np.int64))
