"""Each row's prediction along a grid, in every bit what `predict` gives.

From one point to the next, few splits decide differently. Only the rows below those find a new
leaf. All the leaves are then added again in single precision, in xgboost's order.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pyport.boosting.dataset import Floats
from pyport.explain.forest import Forest, Indices
from pyport.explain.routes import Routes
from pyport.trees import leaf_indices
from pyport.trees.nodes import Flags, Singles
from pyport.trees.prediction import Summation

_LEAVES_AT_ONCE = 2**22


def rows_at_once(forest: Forest) -> int:
    return _LEAVES_AT_ONCE // max(len(forest.roots), len(forest.splits) // 8, 512) + 1


class Sweep:
    """A batch of rows, and the leaves that they reach as they are."""

    def __init__(
        self, forest: Forest, matrix: csr_array, offsets: Floats | None, summation: Summation
    ) -> None:
        self._forest, self._right = forest, forest.splits.go_right(matrix)
        n_rows = matrix.shape[0]
        self._apart = summation == "apart"
        self._leaves = leaf_indices(forest.trees, matrix).T.copy()
        self._leaves += forest.roots[:, None].astype(np.int32)
        self._values = forest.trees.value.take(self._leaves)
        self._start = np.empty((len(forest.intercept), n_rows), np.float32)
        self._start.T[:] = forest.intercept if offsets is None else offsets.reshape(n_rows, -1)

    def margins(self, routes: Routes) -> Iterator[Singles]:
        """For each route, the margins by row and output."""
        forest = self._forest
        right, leaves, values = self._right.copy(), self._leaves.copy(), self._values.copy()
        nodes = np.flatnonzero(np.isin(forest.split, routes.splits))
        own_split = np.searchsorted(routes.splits, forest.split[nodes])
        sums = self._start.copy()
        additions = [
            (sums[output], tree) for output, tree in zip(forest.trees.output, values, strict=True)
        ]
        changed = (right[routes.splits] != routes.right[:, :1]).any(axis=1)
        for route, turns in enumerate(routes.right.T):
            if route:
                changed = turns != routes.right[:, route - 1]
            right[routes.splits[changed]] = turns[changed, None]
            trees, rows = self._below(nodes[changed[own_split]], leaves)
            leaves[trees, rows] = found = self._descend(forest.roots[trees], rows, right)
            values[trees, rows] = forest.trees.value[found]
            sums[:] = 0 if self._apart else self._start
            for total, tree in additions:
                total += tree
            yield (sums + self._start if self._apart else sums).T.copy()

    def _below(self, nodes: Indices, leaves: NDArray[np.int32]) -> tuple[Indices, Indices]:
        """The trees and rows whose leaf lies below one of `nodes`."""
        forest = self._forest
        below = np.zeros(len(forest.split), bool)
        for level in forest.trees.levels(nodes):
            below[level] = True
        trees = np.unique(np.searchsorted(forest.roots, nodes, side="right") - 1)
        which, rows = below.take(leaves[trees]).nonzero()
        return trees[which], rows

    def _descend(self, nodes: Indices, rows: Indices, right: Flags) -> Indices:
        forest = self._forest
        split = forest.split.take(nodes)
        while (inner := split >= 0).any():
            side = right.take(split * right.shape[1] + rows)
            nodes = np.where(inner, forest.trees.children.take(2 * nodes + side), nodes)
            split = forest.split.take(nodes)
        return nodes
