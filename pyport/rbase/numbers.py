"""How base R reads a decimal number: in long double, and so not always to the nearest double."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TEN = np.longdouble(10)


def parse_doubles(texts: Sequence[str]) -> NDArray[np.float64]:
    """`as.numeric` for numbers as a C program prints them, such as `-1.5e-07` or `nan`."""
    # NumPy cannot partition no strings at all, so one more goes in and is cut off at the end.
    mantissas, _, exponents = np.strings.partition(np.array([*texts, "0.0e0"], dtype="S"), b"e")
    whole, _, fraction = np.strings.partition(np.strings.lstrip(mantissas, b"-"), b".")
    digits = np.strings.add(whole, fraction)
    magnitude = np.zeros(len(digits), dtype=np.longdouble)
    for characters in digits.view(np.uint8).reshape(len(digits), -1).T:
        magnitude = np.where(characters, 10 * magnitude + (characters - ord("0")), magnitude)
    powers = -np.strings.str_len(fraction)
    powers[exponents != b""] += exponents[exponents != b""].astype(int)
    values = np.empty(len(digits))
    for power in np.unique(powers).tolist():
        values[powers == power] = scale(magnitude[powers == power], power)
    words = ~np.strings.isdigit(digits)
    values[words] = digits[words].astype(float)
    return np.where(np.strings.startswith(mantissas, b"-"), -values, values)[:-1]


def scale(mantissa: Any, exponent: int, digits: int = 0) -> Any:
    """`mantissa * 10**exponent` in long double, in R's steps, which decide the last bit."""
    if exponent + digits < -300:
        for _ in range(digits):
            mantissa = mantissa / _TEN
        exponent += digits
    tiny = exponent < -307
    power, square, remaining = np.longdouble(1), _TEN, abs(exponent)
    while remaining:
        if remaining & 1:
            power = power / square if tiny else power * square
        square, remaining = square * square, remaining >> 1
    if exponent < 0 and not tiny:
        return mantissa / power
    return np.where(mantissa == 0, 0, mantissa * power)
