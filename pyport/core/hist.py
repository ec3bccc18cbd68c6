"""The histogram method, and the draws that each release makes for it."""

import ctypes
import weakref
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pyport.core.growth import CoreGrowth, CoreTree, Growth, Leaves, Nodes
from pyport.core.library import c_function, check
from pyport.core.matrix import CoreMatrix
from pyport.core.random import Engine

_KEEP_ALL, _KEEP_BY_DRAWS, _KEEP_BY_SEED = range(3)  # as in `hist_rows.h`


@dataclass(frozen=True)
class HistRules:
    """What differs between the releases' histogram methods. The defaults are 3.2's."""

    own_generators: bool = True
    """Whether the engine only seeds generators for rows and columns, or makes every draw itself."""
    idle_shuffle: bool = True
    """Whether a new booster samples columns once for nothing."""
    in_batches: bool = True
    """Whether nodes split a batch at a time, which can end a tree sooner, or one by one."""
    cache_size: int = 65_536
    """How many of a tree's histograms are kept for subtraction, or 0 for all."""


class HistGrower:
    """A `Grower`. It bins the matrix when it grows its first tree, so on that thread."""

    def __init__(
        self,
        matrix: csr_array,
        growth: Growth,
        rules: HistRules,
        *,
        weights: NDArray[np.float32] | None = None,
        n_threads: int = 1,
    ) -> None:
        self._grower = ctypes.c_void_p()
        self.n_threads = n_threads
        self._matrix, self._weights, self._rules = matrix, weights, rules
        self.growth, self._tree = CoreGrowth(growth, matrix.shape[1]), CoreTree()
        self._column_engine: Engine | None = None
        sampling = _KEEP_BY_SEED if rules.own_generators else _KEEP_BY_DRAWS
        self._row_method = _KEEP_ALL if self.growth.subsample == 1 else sampling
        by_tree_only = self.growth.colsample_bylevel == self.growth.colsample_bynode == 1
        self.can_skip = by_tree_only or (rules.own_generators and growth.feature_weights is None)

    def grow(self, gradients: NDArray[np.float32], engine: Engine, leaves: Leaves) -> Nodes:
        if not self._grower:
            self._bin()
            self._column_engine = self._start_sampler(engine)
        check(
            _grow(
                self._grower,
                gradients.ctypes.data,
                self._row_method,
                engine,
                self._column_engine or engine,
                self.n_threads,
                self._tree,
                leaves.ctypes.data,
            )
        )
        return self._tree.copy()

    def mark_unsampled(self, leaves: Leaves) -> None:
        """Set to -1 the leaf of each row that the latest tree did not sample."""
        _mark_unsampled(self._grower, leaves.ctypes.data)

    def skip(self, engine: Engine, *, first: bool = False) -> None:
        if first:
            self._start_sampler(engine)
        if self._row_method != _KEEP_ALL:
            engine.skip(1 if self._row_method == _KEEP_BY_SEED else 2 * self._matrix.shape[0])
        if not self._rules.own_generators or self.growth.feature_weights:
            self._draw_columns(engine, engine)

    def _bin(self) -> None:
        weights = None if self._weights is None else np.ascontiguousarray(self._weights, np.float32)
        check(
            _new_grower(
                self.growth,
                CoreMatrix(self._matrix),
                None if weights is None else weights.ctypes.data,
                self._rules.in_batches,
                self._rules.cache_size,
                self.n_threads,
                self._grower,
            )
        )
        # At exit, a thread may still be using it.
        weakref.finalize(self, _free_grower, self._grower).atexit = False

    def _start_sampler(self, engine: Engine) -> Engine | None:
        """The columns' own generator, if they have one. Its seed is drawn in either case."""
        seed = int(engine.words(1)[0])
        own = Engine.standard(seed) if self._rules.own_generators else None
        if self._rules.idle_shuffle:
            self._draw_columns(own or engine, engine)
        return own

    def _draw_columns(self, column_engine: Engine, engine: Engine) -> None:
        """Make the draws of a sample by tree."""
        share, n = self.growth.colsample_bytree, ctypes.c_int32(self.growth.n_columns)
        columns = np.arange(n.value, dtype=np.int32)
        check(_sample_columns(self.growth, column_engine, engine, share, columns.ctypes.data, n))


_ADDRESS, _INT, _FLAG, _SINGLE = ctypes.c_void_p, ctypes.c_int32, ctypes.c_bool, ctypes.c_float
_GROWTH, _MATRIX = ctypes.POINTER(CoreGrowth), ctypes.POINTER(CoreMatrix)
_ENGINE, _TREE = ctypes.POINTER(Engine), ctypes.POINTER(CoreTree)
_new_grower = c_function(
    "new_hist_grower", _INT, _GROWTH, _MATRIX, _ADDRESS, _FLAG, _INT, _INT, ctypes.POINTER(_ADDRESS)
)
_free_grower = c_function("free_hist_grower", None, _ADDRESS)
_mark_unsampled = c_function("mark_unsampled", None, _ADDRESS, _ADDRESS)
_grow = c_function(
    "grow_hist", _INT, _ADDRESS, _ADDRESS, _INT, _ENGINE, _ENGINE, _INT, _TREE, _ADDRESS
)
_sample_columns = c_function(
    "sample_columns", _INT, _GROWTH, _ENGINE, _ENGINE, _SINGLE, _ADDRESS, ctypes.POINTER(_INT)
)
