"""The C library's single-precision functions, which xgboost calls and NumPy does not.

NumPy has its own `exp` and `log` for float32, and they round some values the other way.
"""

import ctypes
import ctypes.util
import functools
from typing import Any

import numpy as np

from pyport.boosting.learner import Singles


@functools.cache
def _function(name: str) -> Any:
    # PyDLL keeps the interpreter's lock, which costs less than giving it up for every value.
    function = getattr(ctypes.PyDLL(ctypes.util.find_library("m") or "ucrtbase"), name)
    function.argtypes, function.restype = [ctypes.c_float], ctypes.c_float
    return function


def each(name: str, x: Singles) -> Singles:
    """The C function `name` of every value."""
    values = map(_function(name), x.ravel().tolist())
    return np.fromiter(values, np.float32, x.size).reshape(x.shape)


def logf(x: Singles) -> Singles:
    return each("logf", x)


def expf(x: Singles) -> Singles:
    """C's `expf` errs by 0.502 of a last place at most, so only near-ties have to be asked."""
    with np.errstate(over="ignore", invalid="ignore"):
        exact = np.exp(x, dtype=np.float64)
        rounded = exact.astype(np.float32)
        clear = np.abs(exact - rounded) < 0.49 * np.spacing(np.nextafter(rounded, 0)).astype(float)
    rounded[~clear] = each("expf", x[~clear])
    return rounded
