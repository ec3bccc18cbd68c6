"""A sparse matrix as the core reads it."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


class CoreMatrix(ctypes.Structure):
    """`Matrix` in `core.h`, from a matrix with sorted indices. It keeps its arrays alive."""

    _fields_ = (
        ("n_rows", ctypes.c_int64),
        ("n_columns", ctypes.c_int64),
        ("starts", ctypes.c_void_p),
        ("columns", ctypes.c_void_p),
        ("values", ctypes.c_void_p),
    )

    def __init__(self, matrix: csr_array | NDArray[Any]) -> None:
        if isinstance(matrix, np.ndarray):  # only prediction takes a dense one
            self._arrays: tuple[NDArray[Any], ...] = (np.ascontiguousarray(matrix, np.float32),)
            super().__init__(*matrix.shape, None, None, self._arrays[0].ctypes.data)
            return
        self._arrays = (
            np.ascontiguousarray(matrix.indptr, np.int64),
            np.ascontiguousarray(matrix.indices, np.int32),
            np.ascontiguousarray(matrix.data, np.float32),
        )
        super().__init__(*matrix.shape, *(array.ctypes.data for array in self._arrays))
