"""How base R reads a decimal number: in long double, and so not always to the nearest double."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from pyport.core.extended import read_decimals, read_digits

# What the C library's iswspace accepts, which leaves out the no-break spaces.
_SPACE = r"[ \t-\r\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000]"
BLANK = re.compile(_SPACE + "*")


def parse_doubles(texts: Sequence[str]) -> NDArray[np.float64]:
    """`as.numeric` for numbers as a C program prints them, such as `-1.5e-07` or `nan`."""
    fields = np.array(texts, dtype="S")
    values = read_decimals(fields)
    words = np.isnan(values)
    values[words] = fields[words].astype(float)
    return values


@cache
def _double_pattern(mark: str) -> re.Pattern[str]:
    def number(name: str, digit: str, exponent: str) -> str:
        return (
            rf"(?=[{mark}]?{digit})(?P<{name}>{digit}*+[{mark}]?+{digit}*+)"
            rf"(?:{exponent}(?P<{name}_exponent>[-+]?[0-9]+))?"
        )

    return re.compile(
        rf"\s*+(?P<sign>[-+]?)(?:(?P<word>nan|infinity|inf)|0x{number('hex', '[0-9a-f]', 'p')}"
        rf"|{number('decimal', '[0-9]', 'e')}){_SPACE}*",
        re.ASCII | re.IGNORECASE,
    )


def parse_double(text: str, mark: str) -> float | None:
    """Any number as R reads it, NaN for a blank, and `None` for what is neither."""
    if not (found := _double_pattern(mark).fullmatch(text)):
        return np.nan if BLANK.fullmatch(text) else None
    if found["word"]:
        return float(found["sign"] + found["word"])
    form, radix = ("hex", 16) if found["hex"] else ("decimal", 10)
    whole, _, fraction = found[form].partition(mark)
    stated = int(max(-99_999, min(float(found[f"{form}_exponent"] or 0), 99_999)))
    places = len(fraction) * (4 if form == "hex" else 1)
    value = read_digits(whole + fraction, radix, stated - places)
    return -value if found["sign"] == "-" else value
