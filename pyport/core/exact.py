"""R xgboost's exact method, which `src/exact.h` describes."""

import ctypes
import weakref

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pyport.core.growth import CoreGrowth, CoreTree, Growth, Leaves, Nodes
from pyport.core.library import c_function, check
from pyport.core.matrix import CoreMatrix
from pyport.core.random import Engine

_ADDRESS, _INTEGER = ctypes.c_void_p, ctypes.c_int32
_ENGINE, _GROWTH, _TREE = (ctypes.POINTER(kind) for kind in (Engine, CoreGrowth, CoreTree))
_open = c_function(
    "open_exact", _ADDRESS, ctypes.POINTER(CoreMatrix), _GROWTH, _INTEGER, ctypes.c_bool, _INTEGER
)
_close = c_function("close_exact", None, _ADDRESS)
_grow = c_function(
    "grow_exact", ctypes.c_int, _ADDRESS, _ADDRESS, _ENGINE, _INTEGER, _TREE, _ADDRESS
)
_skip = c_function("skip_exact", ctypes.c_int, _GROWTH, ctypes.c_int64, _ENGINE)


class ExactGrower:
    """A `Grower` for a `max_depth` of 1 or more. It sorts the matrix when it first grows a tree.

    Neither option changes a tree. `confirms_all` scans every column, as R does, and a column with
    more than `most_bins` distinct values is kept as a sorted list.
    """

    def __init__(
        self,
        matrix: csr_array,
        growth: Growth,
        *,
        confirms_all: bool = False,
        most_bins: int | None = None,
    ) -> None:
        self.n_threads = 1
        self.can_skip = growth.colsample_bylevel == growth.colsample_bynode == 1
        self._matrix, self.growth = matrix, CoreGrowth(growth, matrix.shape[1])
        if most_bins is None:
            # Bins cost the same in every node, and lists the same at every level.
            per_node = matrix.shape[0] * growth.subsample * 0.5**growth.max_depth
            most_bins = int(min(max(per_node * growth.max_depth / 2, 2), 4096))
        self._options = (most_bins, confirms_all)
        self._state: int | None = None
        self._tree = CoreTree()

    def grow(self, gradients: NDArray[np.float32], engine: Engine, leaves: Leaves) -> Nodes:
        if self._state is None:
            matrix = CoreMatrix(self._matrix)
            self._state = _open(matrix, self.growth, *self._options, self.n_threads)
            check(self._state is None)
            weakref.finalize(self, _close, self._state).atexit = False  # a thread may still use it
        rows, places = gradients.ctypes.data, leaves.ctypes.data
        check(_grow(self._state, rows, engine, self.n_threads, self._tree, places))
        return self._tree.copy()

    def skip(self, engine: Engine, *, first: bool = False) -> None:
        check(_skip(self.growth, self._matrix.shape[0], engine))
