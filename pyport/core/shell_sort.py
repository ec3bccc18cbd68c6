"""The unstable sort whose order of ties R's `merge` shows."""

import ctypes

import numpy as np
from numpy.typing import NDArray

from pyport.core.library import array_of, c_function

_sort = c_function("shell_sort", None, ctypes.c_int64, array_of(np.int64), array_of(np.int64))


def shell_order(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    rows = np.arange(len(keys), dtype=np.int64)
    _sort(len(keys), np.ascontiguousarray(keys, np.int64), rows)
    return rows
