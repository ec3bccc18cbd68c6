"""Mean margins straight from the trees, for many grids in one pass over the rows.

With a column held at a grid point, a row reaches a leaf if the point passes the path's splits on
that column and the row passes the others. So the leaf adds its value, times the share of rows
that pass the others, to every point that passes. Rows are counted as sets of bits.

The shares come from the rows themselves, which makes this the average of the predictions. The
better-known recursion takes them from the nodes' covers, and differs if columns are correlated.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pyport.boosting.dataset import Floats
from pyport.explain.forest import Forest, Indices
from pyport.explain.routes import Routes

Bits = NDArray[np.uint64]

# Sizes at which a step's bits stay in the processor's cache, and a batch's flags stay small.
_NODES_AT_ONCE = 1024
_ROWS_AT_ONCE = 4096
_FLAGS_AT_ONCE = 2**25
_NO_GRID = -1


class _Step(NamedTuple):
    """One level of some trees. Each walker is a set of rows on its way down, for one grid."""

    parent: Indices
    """The walker on the level above that each comes from."""
    sieve: Indices
    """The side of a split that its rows must take, as 2 * split + side; -1 lets all through."""
    arrived: int
    """So many walkers, at the front, have reached a leaf."""


class _Plan:
    """The walk, as far as it is the same for all rows.

    One walker per tree follows the rows as they are. Where it first meets a split on a grid's
    columns, another sets out for that grid, and takes its rows down both sides of such splits.
    """

    def __init__(self, forest: Forest, grid_of_split: Indices) -> None:
        self._forest = forest
        self._grid_of_node = np.append(grid_of_split, _NO_GRID)[forest.split]
        # A turn is a node just below a split on a grid's columns.
        self.previous_turn = np.full(len(forest.split), -1)
        self._arrivals: list[Indices] = []
        blocks = np.flatnonzero(np.diff(forest.roots // _NODES_AT_ONCE)) + 1
        self._blocks = [
            (len(roots), self._steps(roots)) for roots in np.split(forest.roots, blocks)
        ]
        self.leaf, self.grid, self.last_turn = np.concatenate(self._arrivals, axis=1)

    def _steps(self, roots: Indices) -> list[_Step]:
        forest, steps = self._forest, []
        node, grid, turn = roots, np.full(len(roots), _NO_GRID), np.full(len(roots), -1)
        parent, sieve = np.arange(len(roots)), np.full(len(roots), -1)
        while len(node):
            at_leaf = forest.split[node] < 0
            order, arrived = np.argsort(~at_leaf, kind="stable"), int(at_leaf.sum())
            steps.append(_Step(parent[order], sieve[order], arrived))
            walkers = np.array([node, grid, turn])[:, order]
            self._arrivals.append(walkers[:, :arrived])
            node, grid, turn = walkers[:, arrived:]

            met = self._grid_of_node[node]
            under_way = np.isin(node, node[(grid == met) & (grid != _NO_GRID)])
            founders = np.flatnonzero((grid == _NO_GRID) & (met != _NO_GRID) & ~under_way)
            source = np.append(np.arange(len(node)), founders).repeat(2)
            grid = np.append(grid, met[founders]).repeat(2)
            side = np.arange(len(source)) % 2
            turns = (grid == met[source]) & (grid != _NO_GRID)
            parent = source + arrived
            sieve = np.where(turns, -1, 2 * forest.split[node[source]] + side)
            node, turn = forest.trees.children[node[source], side], turn[source]
            self.previous_turn[node[turns]] = turn[turns]
            turn = np.where(turns, node, turn)
        return steps

    def arrivals(self, sieves: Bits, weigh: Callable[[Bits], Floats]) -> Floats:
        """The weight of rows with which each walker reaches its leaf."""
        weights = []
        for n_trees, steps in self._blocks:
            rows = sieves[-1:].repeat(n_trees, axis=0)
            for step in steps:
                rows = rows.take(step.parent, axis=0)
                rows &= sieves.take(step.sieve, axis=0)
                weights.append(weigh(rows[: step.arrived]))
        return np.concatenate(weights)


def mean_leaf_sums(
    forest: Forest,
    grids: Sequence[Routes],
    matrix_of: Callable[[slice], csr_array],
    n_rows: int,
    weights: Floats | None,
) -> list[Floats]:
    """For each grid, by route and output, the mean over rows of the sum of their leaves.

    No two grids may share a column.
    """
    grid_of_split = np.full(len(forest.splits), _NO_GRID)
    for number, routes in enumerate(grids):
        grid_of_split[routes.splits] = number
    plan = _Plan(forest, grid_of_split)
    reached = np.zeros(len(plan.leaf))
    step = int(np.clip(_FLAGS_AT_ONCE // (len(forest.splits) + 1), 64, _ROWS_AT_ONCE))
    for start in range(0, n_rows, step):
        rows = slice(start, start + step)
        weigh = _count if weights is None else _weigher(weights[rows])
        reached += plan.arrivals(_sieves(forest, matrix_of(rows)), weigh)
    share = reached / (n_rows if weights is None else weights.sum())
    return _Totals(forest, plan, share).curves(grids)


def _sieves(forest: Forest, matrix: csr_array) -> Bits:
    """The rows that go left and right at each split in turn, and lastly all the rows."""
    n_rows = matrix.shape[0]
    sieves = np.zeros((2 * len(forest.splits) + 1, -(-n_rows // 64) * 8), np.uint8)
    filled = sieves[:, : -(-n_rows // 8)]
    filled[-1] = np.packbits(np.ones(n_rows, bool))
    filled[1::2] = np.packbits(forest.splits.go_right(matrix), axis=1)
    filled[:-1:2] = filled[1::2] ^ filled[-1]
    return sieves.view(np.uint64)


def _count(rows: Bits) -> Floats:
    return np.einsum("ij->i", np.bitwise_count(rows), dtype=np.uint16)


def _weigher(weights: Floats) -> Callable[[Bits], Floats]:
    """Weigh sets of rows eight at a time, from a table of what each byte weighs in each place."""
    by_byte = np.pad(weights, (0, -len(weights) % 64)).reshape(-1, 8)
    table = by_byte @ np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0)
    places = 256 * np.arange(len(table))
    return lambda rows: table.take(places + rows.view(np.uint8)).sum(axis=1)


class _Totals:
    """What the walkers found, added up by output and by the last turn on their way."""

    def __init__(self, forest: Forest, plan: _Plan, share: Floats) -> None:
        self._forest, self._plan = forest, plan
        n_nodes, self._n_outputs = len(forest.split), len(forest.intercept)
        self._output = forest.trees.output.repeat(np.diff(forest.roots, append=n_nodes))
        gains, plain = share * forest.trees.value[plan.leaf], plan.grid == _NO_GRID
        self._as_is = np.bincount(plan.leaf[plain], gains[plain], n_nodes)
        self._by_turn = np.bincount(plan.last_turn[~plain], gains[~plain], n_nodes)

    def curves(self, grids: Sequence[Routes]) -> list[Floats]:
        plan, n_outputs = self._plan, self._n_outputs
        # A grid's own walkers stand in for the plain one at the leaves that they reach.
        places = (plan.grid + 1) * n_outputs + self._output[plan.leaf]
        sums = np.bincount(places, self._as_is[plan.leaf], (len(grids) + 1) * n_outputs)
        everything, *replaced = sums.reshape(-1, n_outputs)
        return [
            everything - lost + self._through_turns(routes)
            for routes, lost in zip(grids, replaced, strict=True)
        ]

    def _through_turns(self, routes: Routes) -> Floats:
        split = self._forest.split
        nodes = np.flatnonzero(np.isin(split, routes.splits))
        turns = self._forest.trees.children[nodes].ravel()
        place = np.full(len(split) + 1, -1)
        place[turns] = np.arange(len(turns))
        previous = place[self._plan.previous_turn[turns]]
        own_split = np.searchsorted(routes.splits, split[nodes]).repeat(2)
        on_right = (np.arange(len(turns)) % 2 == 1)[:, None]
        by_output = csr_array(
            (self._by_turn[turns], (self._output[turns], np.arange(len(turns)))),
            shape=(self._n_outputs, len(turns)),
        )
        sums = []
        step = _FLAGS_AT_ONCE // 8 // (len(turns) + 1) + 1
        for start in range(0, len(routes), step):
            takes = routes.right[own_split, start : start + step] == on_right
            reaches, earlier = takes.copy(), previous
            while (earlier >= 0).any():
                reaches[earlier >= 0] &= takes[earlier[earlier >= 0]]
                earlier = np.where(earlier >= 0, previous[earlier], -1)
            sums.append((by_output @ reaches).T)
        return np.concatenate(sums)
