"""The loop of the L'Ecuyer-CMRG generator."""

import ctypes

import numpy as np
from numpy.typing import NDArray

from pyport.core.library import array_of, c_function

_uniforms = c_function(
    "lecuyer_uniforms", None, array_of(np.int64), array_of(np.float64), ctypes.c_int64
)


def lecuyer_uniforms(state: NDArray[np.int64], n: int) -> NDArray[np.float64]:
    """The next `n` numbers. The six values of `state` move on."""
    uniforms = np.empty(n)
    _uniforms(state, uniforms, n)
    return uniforms
