"""What the exact and histogram methods share: their parameters, and the tree that they fill."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from pyport.core.library import c_function
from pyport.core.matrix import CoreMatrix
from pyport.core.random import Engine

Scoring = Literal["single", "double", "from_weight"]
"""How a release rounds a node's score: from 1.7, from 1.3, and before."""

Shuffle = Literal["gcc11", "gcc7", "llvm", "gcc4"]
"""The C++ library whose shuffle samples the columns."""
SHUFFLES = get_args(Shuffle)

NODE = np.dtype(
    [
        *((name, np.int32) for name in ("parent", "left", "column")),
        *((name, np.float32) for name in ("value", "gain", "cover", "weight")),
        *((name, np.bool_) for name in ("default_left", "pruned")),
    ],
    align=True,
)
"""`Node` in `growth.h`."""

Nodes = NDArray[Any]
Leaves = NDArray[np.int32]


@dataclass(frozen=True)
class Growth:
    """How to grow a tree. The names and the defaults are xgboost's."""

    eta: float = 0.3
    gamma: float = 0
    reg_lambda: float = 1
    reg_alpha: float = 0
    min_child_weight: float = 1
    max_delta_step: float = 0
    subsample: float = 1
    colsample_bytree: float = 1
    colsample_bylevel: float = 1
    colsample_bynode: float = 1
    max_depth: int = 6
    max_leaves: int = 0
    max_bin: int = 256
    lossguide: bool = False
    plain_midpoint: bool = False
    scoring: Scoring = "single"
    shuffle: Shuffle = "gcc11"
    monotone: Sequence[int] | None = None
    """A direction for every column. All zeros still changes how scores are rounded."""
    feature_weights: Sequence[float] | None = None
    interactions: Sequence[Sequence[int]] | None = None


_SINGLES = (
    *("eta", "gamma", "reg_lambda", "reg_alpha", "min_child_weight", "max_delta_step"),
    *("subsample", "colsample_bytree", "colsample_bylevel", "colsample_bynode"),
)
_INTEGERS = ("max_depth", "max_leaves", "max_bin", "lossguide", "plain_midpoint")
_ARRAYS = ("monotone", "feature_weights", "group_starts", "group_columns")


class CoreGrowth(ctypes.Structure):
    """`Growth` in `growth.h`. It keeps its arrays alive."""

    _fields_ = (
        *((name, ctypes.c_float) for name in _SINGLES),
        *((name, ctypes.c_int32) for name in _INTEGERS),
        *((name, ctypes.c_int32) for name in ("scoring", "shuffle", "n_columns", "n_groups")),
        *((name, ctypes.c_void_p) for name in _ARRAYS),
    )

    def __init__(self, growth: Growth, n_columns: int) -> None:
        groups = [sorted(set(group)) for group in growth.interactions or ()]
        starts = None if growth.interactions is None else np.cumsum([0, *map(len, groups)])
        self._arrays = [
            None if values is None else np.array(values, dtype)
            for values, dtype in (
                (growth.monotone, "i1"),
                (growth.feature_weights, "f4"),
                (starts, "i4"),
                ([column for group in groups for column in group], "i4"),
            )
        ]
        super().__init__(
            *(getattr(growth, name) for name in (*_SINGLES, *_INTEGERS)),
            get_args(Scoring).index(growth.scoring),
            SHUFFLES.index(growth.shuffle),
            n_columns,
            len(groups),
            *(None if array is None else array.ctypes.data for array in self._arrays),
        )


_ADDRESS, _COUNT = ctypes.c_void_p, ctypes.c_int64
_free_tree = c_function("free_tree", None, _ADDRESS)
_find_leaves = c_function("find_leaves", None, _ADDRESS, ctypes.POINTER(CoreMatrix), _ADDRESS)
_add_leaves = c_function("add_leaves", None, _ADDRESS, _ADDRESS, _COUNT, _ADDRESS, _COUNT)


class CoreTree(ctypes.Structure):
    """`Tree` in `growth.h`: a buffer that a grower fills again for each tree."""

    _fields_ = (("nodes", _ADDRESS), ("size", ctypes.c_int32), ("capacity", ctypes.c_int32))

    def __del__(self) -> None:
        _free_tree(ctypes.addressof(self))

    def copy(self) -> Nodes:
        stored = ctypes.string_at(self.nodes, self.size * NODE.itemsize)
        return np.frombuffer(bytearray(stored), NODE)


class Grower(Protocol):
    """A tree method on one training matrix."""

    growth: CoreGrowth
    """Its rate and penalties may be changed between trees."""
    n_threads: int
    can_skip: bool
    """Whether a tree's draws are known without growing it, given that no hessian is negative."""

    def grow(self, gradients: NDArray[np.float32], engine: Engine, leaves: Leaves) -> Nodes:
        """A tree for a gradient and a hessian per row. `leaves` gets every row's leaf."""

    def skip(self, engine: Engine, *, first: bool = False) -> None:
        """Draw what `grow` would, for the booster's first tree or a later one."""


def find_leaves(nodes: Nodes, matrix: CoreMatrix, leaves: Leaves) -> None:
    """Fill `leaves` with the leaf of each of the matrix's rows."""
    _find_leaves(nodes.ctypes.data, matrix, leaves.ctypes.data)


def add_leaves(nodes: Nodes, leaves: Leaves, margins: NDArray[np.float32]) -> None:
    """Add each row's leaf to its margin, in a vector that may be a column of a matrix."""
    stride = margins.strides[0] // margins.itemsize
    _add_leaves(nodes.ctypes.data, leaves.ctypes.data, len(leaves), margins.ctypes.data, stride)
