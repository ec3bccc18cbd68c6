"""Trees in the form that `core/src/predict.c` walks, which describes it."""

import ctypes
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from pyport.trees.nodes import Trees

_LOWEST = -(2**31)


class PackedTrees(ctypes.Structure):
    """`Packed` in `predict.c`. It keeps its arrays alive."""

    _fields_ = (
        *((name, ctypes.c_int64) for name in ("n_used", "n_columns")),
        *(
            (name, ctypes.c_void_p)
            for name in (
                *("used", "place", "nodes", "origin", "roots", "steps", "outputs"),
                *("weights", "vectors", "category_starts", "categories"),
            )
        ),
    )

    def __init__(self, trees: "Trees") -> None:
        depths = np.zeros(len(trees), np.int32)
        levels = list(trees.levels()) or [trees.starts[:0]]
        for depth, level in enumerate(levels):
            depths[trees.tree[level]] = depth
        # Breadth first within each tree, which puts every right child just after its left.
        origin = np.concatenate(levels)
        origin = origin[np.argsort(trees.tree[origin], kind="stable")]
        position = np.zeros(len(trees.left), np.int32)
        position[origin] = np.arange(len(origin))

        used = np.unique(trees.feature[trees.is_split])
        place = np.zeros(used.max(initial=0) + 1, np.int32)
        place[used] = np.arange(1, len(used) + 1)

        at_split = trees.is_split[origin]
        splits = origin[at_split]
        nodes = np.zeros((len(origin), 4), np.int32)
        slot, key, child, value = nodes.T
        slot[at_split] = 2 * place[trees.feature[splits]] + trees.missing_left[splits]
        key[:], child[:] = _LOWEST, np.arange(len(origin)) - 1
        key[at_split] = _keys(trees.value[splits])
        child[at_split] = position[trees.children[splits, 0]]
        value[:] = trees.value[origin].view(np.int32)

        depths[trees.tree[trees.n_categories > 0]] = -1
        categorical = len(trees.categories) > 0
        typed = (
            *((array, np.int32) for array in (used, place, nodes, origin)),
            *((array, np.int32) for array in (position[trees.starts[:-1]], depths, trees.output)),
            (np.ones(len(trees)) if trees.weight is None else trees.weight, np.float32),
            (trees.vectors, np.float32),
            (trees.category_starts if categorical else None, np.int64),
            (trees.categories, np.int32),
        )
        self._arrays = [None if a is None else np.ascontiguousarray(a, kind) for a, kind in typed]
        self._last_output = int(trees.output.max(initial=0))
        self._width = None if trees.vectors is None else trees.vectors.shape[1]
        addresses = (None if array is None else array.ctypes.data for array in self._arrays)
        super().__init__(len(used), len(place), *addresses)

    def fits(self, n_outputs: int) -> bool:
        return self._last_output < n_outputs and self._width in (None, n_outputs)


def _keys(thresholds: np.ndarray) -> np.ndarray:
    """As `key_of` in the core. No number is below a threshold of NaN."""
    bits = np.where(thresholds == 0, 0, thresholds.view(np.int32))
    return np.where(np.isnan(thresholds), _LOWEST + 1, np.where(bits < 0, bits ^ (2**31 - 1), bits))
