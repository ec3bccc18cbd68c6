"""Elementary functions with Linux R's bits. NumPy's, and each system's, round some otherwise."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pyport.core.library import array_of, c_function

Singles = NDArray[Any]
"""Of float32, which NumPy's type stubs lose in arithmetic with Python numbers."""


def _each(name: str, dtype: DTypeLike) -> Callable[[ArrayLike], NDArray[Any]]:
    function = c_function(f"each_{name}", None, ctypes.c_int64, array_of(dtype), array_of(dtype))

    def apply(x: ArrayLike) -> NDArray[Any]:
        values = np.asarray(x, dtype, order="C")
        out = np.empty_like(values)
        function(values.size, values, out)
        return out

    return apply


expf = _each("expf", np.float32)
logf = _each("logf", np.float32)
log1pf = _each("log1pf", np.float32)
exp = _each("exp", np.float64)
log = _each("log", np.float64)
log2 = _each("log2", np.float64)
erf = _each("erf", np.float64)
