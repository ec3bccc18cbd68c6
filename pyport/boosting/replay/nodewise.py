"""Trees whose columns are sampled anew at each level or node.

The library takes one choice of columns per tree. So each node is grown as a tree of its own, one
split deep and on that node's rows alone, and the splits are then joined.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pyport.boosting.learner import Singles, Task
from pyport.boosting.replay.growers import ForcedBooster, Grower, Tree, training_matrix
from pyport.boosting.replay.objectives import Constants
from pyport.boosting.replay.sampler import Columns, Sampler
from pyport.boosting.replay.settings import tree_method

_NO_NODE = 2**31 - 1  # the root's parent, and the split column of a pruned node


@dataclass
class _Node:
    rows: NDArray[np.intp]
    """Positions in the stacked datasets."""
    parent: int = _NO_NODE
    value: float = 0.0
    cover: float = 0.0
    left: int = -1
    column: int = 0
    threshold: float = 0.0
    missing_left: bool = False
    gain: float = 0.0
    pruned: bool = False


class NodewiseGrower(Grower):
    def __init__(
        self,
        task: Task,
        stacked: sparse.csr_array,
        start: Singles,
        sampler: Sampler,
        constants: Constants,
    ) -> None:
        self._parameters, self._sampler, self._constants = task.parameters, sampler, constants
        self._exact = tree_method(task.parameters) == "exact"
        self._train, self._stacked = training_matrix(task), stacked.astype(np.float32).tocsc()
        self._margins = start
        self._trees: list[Tree] = []

    def add_tree(
        self, gradient: Singles, hessian: Singles, rows: NDArray[np.bool_], columns: Columns
    ) -> None:
        nodes = [_Node(np.arange(len(self._margins)))]
        level, depth = range(1), 0
        while level:
            stumps = self._stumps([nodes[n] for n in level], gradient, hessian, rows, columns)
            for number, stump in zip(level, stumps, strict=True):
                self._split(nodes, number, stump)
            level, depth = range(level.stop, len(nodes)), depth + 1
            if depth == self._constants["max_depth"]:
                break
        if self._exact:
            _prune(nodes, self._constants["gamma"])
        for node in nodes:
            if node.left < 0 and not node.pruned:
                self._margins[node.rows] += np.float32(node.value)
        self._trees.append(_as_json(nodes, self._train.num_col()))

    def margins(self) -> Singles:
        return self._margins.copy()

    def trees(self) -> list[Tree]:
        return self._trees

    def _stumps(
        self,
        level: list[_Node],
        gradient: Singles,
        hessian: Singles,
        rows: NDArray[np.bool_],
        tree_columns: Columns,
    ) -> list[Tree]:
        # The exact method splits whatever the gain and prunes afterwards; hist applies gamma now.
        changes = {"max_depth": 1, "gamma": 0} if self._exact else {"max_depth": 1}
        forced = ForcedBooster(
            self._parameters, [self._train], self._sampler.n_kept("node"), **changes
        )
        pool = self._sampler.columns(tree_columns, "level")
        for position, node in enumerate(level):
            # The exact method asks for a node's columns just once per level.
            if position == 0 or not self._exact:
                columns = self._sampler.columns(pool, "node")
            inside = np.zeros(len(self._margins), dtype=bool)
            inside[node.rows] = True
            forced.boost(gradient, hessian, rows & inside[: len(rows)], columns)
        return forced.trees()

    def _split(self, nodes: list[_Node], number: int, stump: Tree) -> None:
        node, values, covers = nodes[number], stump["split_conditions"], stump["sum_hessian"]
        node.cover = covers[0]
        if number == 0:
            node.value = float(self._constants["eta"] * np.float32(stump["base_weights"][0]))
        if stump["left_children"][0] < 0:
            return
        node.left, node.column, node.threshold = len(nodes), stump["split_indices"][0], values[0]
        node.missing_left, node.gain = bool(stump["default_left"][0]), stump["loss_changes"][0]
        column = np.full(len(self._margins), np.nan, dtype=np.float32)
        stored = slice(*self._stacked.indptr[node.column : node.column + 2])
        column[self._stacked.indices[stored]] = self._stacked.data[stored]
        x = column[node.rows]
        goes_left = np.where(np.isnan(x), node.missing_left, x < np.float32(node.threshold))
        nodes.append(_Node(node.rows[goes_left], number, values[1], covers[1]))
        nodes.append(_Node(node.rows[~goes_left], number, values[2], covers[2]))


def _prune(nodes: list[_Node], gamma: np.float32) -> None:
    """From the leaves up. Pruned nodes keep their numbers, as R's tree table shows."""
    for node in reversed(nodes):
        children = nodes[node.left : node.left + 2] if node.left >= 0 else []
        if children and np.float32(node.gain) < gamma and all(c.left < 0 for c in children):
            node.left = -1
            children[0].pruned = children[1].pruned = True


def _as_json(nodes: list[_Node], n_columns: int) -> Tree:
    return {
        "tree_param": {
            "num_nodes": str(len(nodes)),
            "num_deleted": str(sum(node.pruned for node in nodes)),
            "num_feature": str(n_columns),
            "size_leaf_vector": "1",
        },
        "parents": [node.parent for node in nodes],
        "left_children": [node.left for node in nodes],
        "right_children": [-1 if node.left < 0 else node.left + 1 for node in nodes],
        "split_indices": [_NO_NODE if node.pruned else node.column for node in nodes],
        "split_conditions": [node.value if node.left < 0 else node.threshold for node in nodes],
        "default_left": [int(node.missing_left or node.pruned) for node in nodes],
        "loss_changes": [node.gain for node in nodes],
        "sum_hessian": [node.cover for node in nodes],
        "base_weights": [node.value for node in nodes],
        "split_type": [0] * len(nodes),
        **{f"categories{part}": [] for part in ("", "_nodes", "_segments", "_sizes")},
    }
