"""R's `round` and `signif`."""

import itertools
import math
from typing import Any

import numpy as np

from pyport.errors import NotPortedError
from pyport.rbase.elementary import log
from pyport.rbase.vectors import doubles, like

_MAX_POWER = 300


def round(x: Any, digits: int = 0) -> Any:
    """`round(x, digits)` from R 4.0: of the two candidates, the double that is nearer to `x`."""
    values, places = doubles(x), math.floor(digits + 0.5)
    if digits == 0:
        return like(x, np.rint(values))
    size, power = np.abs(values), _power_of_ten(places)
    with np.errstate(all="ignore"):
        scaled = power * size
        low, high = np.floor(scaled) / power, np.ceil(scaled) / power
        tie = (size - low == high - size) & (np.floor(scaled) % 2 == 0)
        nearest = np.where((size - low < high - size) | tie, low, high)
    too_fine = places + (np.frexp(size)[1] - 0.5) * math.log10(2) > 15
    return like(x, np.where(too_fine | ~np.isfinite(size), values, np.copysign(nearest, values)))


def signif(x: Any, digits: int = 6) -> Any:
    """`signif(x, digits)`."""
    values, kept = doubles(x), max(math.floor(digits + 0.5), 1)
    result = values.copy()
    ordinary = np.isfinite(values) & (values != 0) & (kept <= 22)
    places = (kept - 1 - np.floor(log(np.abs(values[ordinary]), 10))).astype(int)
    exponents, which = np.unique(np.abs(places), return_inverse=True)
    power, some = np.array(list(map(_power_of_ten, exponents.tolist())))[which], values[ordinary]
    with np.errstate(all="ignore"):
        up, down = np.rint(some * power) / power, np.rint(some / power) * power
    result[ordinary] = np.where(places > 0, up, down)
    return like(x, result)


def _power_of_ten(exponent: int) -> float:
    if abs(exponent) > _MAX_POWER:
        raise NotPortedError(f"rounding beyond {_MAX_POWER} places is not ported")
    # R squares and multiplies in double precision, which rounds from 1e23 on.
    squares = itertools.accumulate(range(8), lambda square, _: square * square, initial=10.0)
    power = math.prod(each for bit, each in enumerate(squares) if abs(exponent) >> bit & 1)
    return float(power if exponent >= 0 else 1 / power)
