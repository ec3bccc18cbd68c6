"""Which way a grid's points go at the splits on its columns."""

from dataclasses import dataclass

import numpy as np

from pyport.explain.forest import Forest, Indices
from pyport.explain.rows import FeatureLayout, Values, length, take
from pyport.trees.nodes import Flags

_POINTS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Routes:
    """Points that go the same way at every split share a route, and so share their predictions.

    That covers numbers between the same thresholds, and all the levels that no tree asks about.

    Attributes:
        splits: The places in `Forest.splits` of those on the grid's columns.
        right: For each of those splits and each route, whether it goes right.
        of_point: Each point's route.
    """

    splits: Indices
    right: Flags
    of_point: Indices

    def __len__(self) -> int:
        return self.right.shape[1]


def find_routes(forest: Forest, layout: FeatureLayout, grid: Values) -> Routes | None:
    """The grid's routes, unless a split on an interaction makes them depend on the row."""
    own, mixed = layout.features(grid)
    if np.isin(forest.splits.feature, mixed).any():
        return None
    places = np.flatnonzero(np.isin(forest.splits.feature, own))
    if not len(places):
        return Routes(places, np.empty((0, 1), bool), np.zeros(length(grid), np.intp))
    routes: dict[bytes, int] = {}
    of_point = []
    for start in range(0, length(grid), _POINTS_AT_ONCE):
        matrix = layout.own_matrix(take(grid, slice(start, start + _POINTS_AT_ONCE)))
        for turns in np.packbits(forest.splits[places].go_right(matrix).T, axis=1):
            of_point.append(routes.setdefault(turns.tobytes(), len(routes)))
    packed = np.frombuffer(b"".join(routes), np.uint8).reshape(len(routes), -1)
    right = np.unpackbits(packed, axis=1, count=len(places)).view(bool).T
    return Routes(places, right, np.array(of_point))
