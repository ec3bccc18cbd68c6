"""Margins and leaves of rows, in every bit xgboost's, whatever the number of threads."""

import ctypes
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_int, c_int64, c_void_p
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from pyport.core.cores import usable_cores
from pyport.core.library import c_function, check
from pyport.core.matrix import CoreMatrix
from pyport.trees.ensemble import Linear
from pyport.trees.nodes import Integers, Singles, Trees

Rows: TypeAlias = csr_array | NDArray[Any]
"""NaN is missing, and so is an entry that a sparse matrix, with sorted indices, leaves out."""

Summation: TypeAlias = Literal["running", "apart", "in_place"]
"""How leaves reach a margin, which shows in its last bits. They are added to the start one by
one; or summed apart and then added, as the oldest releases do; or each is added to the start and
taken from it again before it is weighted, as dart does when it predicts in place."""

# Rows times trees, or weights: some hundredths of a second, after which Ctrl-C is heard.
_WORK_AT_ONCE = 2**21

_predict_trees = c_function(
    "predict_trees", c_int, c_void_p, c_void_p, *[c_int64] * 4, *[c_void_p] * 3
)
_predict_linear = c_function("predict_linear", c_int, c_void_p, c_void_p, *[c_int64] * 3, c_void_p)


def margins(
    learned: Trees | Linear,
    rows: Rows,
    start: ArrayLike,
    *,
    n_trees: int | None = None,
    summation: Summation = "running",
) -> Singles:
    """By row and output, from the first `n_trees`. `start` is by output, or by row and output."""
    start = np.ascontiguousarray(start, np.float32)
    sums = np.empty((rows.shape[0], start.shape[-1]), np.float32)
    if isinstance(learned, Linear):
        sums[:] = learned.bias + start
        _add_linear(learned, rows, sums)
        return sums
    detour = start if summation == "in_place" else None
    if detour is not None and detour.ndim != 1:
        raise ValueError("predicting in place takes no offsets")
    sums[:] = 0 if summation == "apart" else start
    _walk(learned, rows, n_trees, detour=detour, sums=sums)
    return sums + start if summation == "apart" else sums


def leaf_indices(trees: Trees, rows: Rows, *, n_trees: int | None = None) -> Integers:
    """By row and tree, the number within the tree of the leaf that the row reaches."""
    roots = trees.starts[:-1][:n_trees].astype(np.int32)
    leaves = np.empty((rows.shape[0], len(roots)), np.int32)
    _walk(trees, rows, len(roots), leaves=leaves)
    leaves -= roots
    return leaves


def _walk(
    trees: Trees,
    rows: Rows,
    n_trees: int | None,
    *,
    detour: Singles | None = None,
    sums: Singles | None = None,
    leaves: Integers | None = None,
) -> None:
    if not (n_trees := len(range(len(trees))[:n_trees])):
        return
    packed, matrix = trees.packed, CoreMatrix(rows)
    n_outputs = 0 if sums is None else sums.shape[1]
    if packed.n_used and rows.shape[1] < packed.n_columns:
        raise ValueError(f"the trees need {packed.n_columns} columns, not {rows.shape[1]}")
    if sums is not None and not packed.fits(n_outputs):
        raise ValueError(f"the trees do not have {n_outputs} outputs")
    inputs = ctypes.addressof(packed), ctypes.addressof(matrix)
    arrays = [None if array is None else array.ctypes.data for array in (detour, sums, leaves)]
    _in_batches(
        lambda first, end: _predict_trees(*inputs, first, end, n_trees, n_outputs, *arrays),
        rows.shape[0],
        n_trees,
    )


def _add_linear(linear: Linear, rows: Rows, sums: Singles) -> None:
    weights, matrix = np.ascontiguousarray(linear.weights, np.float32), CoreMatrix(rows)
    if weights.shape != (rows.shape[1], sums.shape[1]):
        raise ValueError(f"weights of shape {weights.shape} do not fit these rows and outputs")
    inputs = weights.ctypes.data, ctypes.addressof(matrix)
    _in_batches(
        lambda first, end: _predict_linear(*inputs, first, end, sums.shape[1], sums.ctypes.data),
        len(sums),
        rows.size * sums.shape[1] // (len(sums) + 1),
    )


def _in_batches(run: Callable[[int, int], int], n_rows: int, work_per_row: int) -> None:
    size = 128 * (_WORK_AT_ONCE // 128 // (work_per_row + 1) + 1)
    if n_rows <= size:
        check(run(0, n_rows))
        return
    with ThreadPoolExecutor(usable_cores()) as threads:
        for status in threads.map(
            lambda at: run(at, min(at + size, n_rows)), range(0, n_rows, size)
        ):
            check(status)
