"""The linear booster's coordinate descent."""

import ctypes
from ctypes import c_float, c_int64

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from pyport.core.libm import Singles
from pyport.core.library import array_of, c_function
from pyport.core.matrix import CoreMatrix


class Descent(ctypes.Structure):
    """`Descent` in `linear.c`. Each method works on one output, and a step moves the gradients."""

    _fields_ = (("columns", CoreMatrix), *((name, c_float) for name in ("eta", "alpha", "penalty")))

    def __init__(self, matrix: csr_array, eta: float, alpha: float, penalty: float) -> None:
        entries = matrix.tocoo()
        kept = ~np.isnan(entries.data)
        places = entries.col[kept], entries.row[kept]
        self._columns = CoreMatrix(csr_array((entries.data[kept], places), matrix.shape[::-1]))
        super().__init__(self._columns, eta, alpha, penalty)

    def step_bias(self, gradients: Singles, hessians: Singles) -> float:
        return float(_step_bias(self, gradients, hessians))

    def step_weights(
        self, features: ArrayLike, weights: Singles, gradients: Singles, hessians: Singles
    ) -> None:
        turns = np.ascontiguousarray(features, np.int32)
        _step_weights(self, len(turns), turns, weights, gradients, hessians)

    def step_sizes(self, weights: Singles, gradients: Singles, hessians: Singles) -> Singles:
        """How far each weight would move if it went next."""
        sizes = np.empty_like(weights)
        _step_sizes(self, weights, gradients, hessians, sizes)
        return sizes


_DESCENT, _SINGLES = ctypes.POINTER(Descent), array_of(np.float32)
_step_bias = c_function("step_bias", c_float, _DESCENT, _SINGLES, _SINGLES)
_step_sizes = c_function("step_sizes", None, _DESCENT, *[_SINGLES] * 4)
_step_weights = c_function(
    "step_weights", None, _DESCENT, c_int64, array_of(np.int32), *[_SINGLES] * 3
)
