"""How base R reads a decimal number: in long double, and so not always to the nearest double."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pyport.core.extended import read_decimals


def parse_doubles(texts: Sequence[str]) -> NDArray[np.float64]:
    """`as.numeric` for numbers as a C program prints them, such as `-1.5e-07` or `nan`."""
    fields = np.array(texts, dtype="S")
    values = read_decimals(fields)
    words = np.isnan(values)
    values[words] = fields[words].astype(float)
    return values
