"""How R turns uniforms into a sample when `prob` is given. Positions are 0-based."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.errors import InputError

Floats = NDArray[np.float64]
Positions = NDArray[np.int64]


def normalise(prob: ArrayLike, n: int, count: int, replace: bool) -> Floats:
    weights = np.asarray(prob, dtype=np.float64)
    if weights.shape != (n,) or not np.isfinite(weights).all() or (weights < 0).any():
        raise InputError(f"prob must be {n} finite numbers, none of them negative")
    if np.count_nonzero(weights) < max(1, 0 if replace else count):
        raise InputError("prob has too few positive values for this sample")
    total: float = weights.cumsum()[-1]  # in order, whereas `sum` adds pairwise
    return weights / total


def with_replacement(p: Floats, uniforms: Floats) -> Positions:
    order = _descending(p)
    return order[np.searchsorted(p[order].cumsum()[:-1], uniforms)]


def without_replacement(p: Floats, uniforms: Floats) -> Positions:
    order = _descending(p)
    mass = 1.0
    picks = np.empty(len(uniforms), dtype=np.int64)
    for turn, uniform in enumerate(uniforms):
        place = np.searchsorted(p[order[:-1]].cumsum(), mass * uniform)
        picks[turn] = order[place]
        mass -= p[order[place]]
        order = np.delete(order, place)
    return picks


def uses_aliases(p: Floats) -> bool:
    """R changes to Walker's alias method past 200 values of any real weight."""
    return int(np.count_nonzero(len(p) * p > 0.1)) > 200


def alias_table(p: Floats) -> tuple[Floats, Positions]:
    """Cell i gives i below its cutoff, which lies in [i, i + 1], and its alias above."""
    n = len(p)
    height = p * n
    short = np.flatnonzero(height < 1).tolist()
    cells = short + np.flatnonzero(height >= 1)[::-1].tolist()
    aliases = np.arange(n)
    donor = len(short)
    for cell in cells[:-1] if short else []:
        if donor == n:
            break
        aliases[cell] = cells[donor]
        height[cells[donor]] += height[cell] - 1
        if height[cells[donor]] < 1:
            donor += 1
    return height + np.arange(n), aliases


def _descending(p: Floats) -> Positions:
    """Heapsort, because R's is one and the order in which it leaves ties decides the sample."""
    weight = p.tolist()
    heap = list(range(len(weight)))

    def sift(parent: int, end: int) -> None:
        while (child := 2 * parent + 1) < end:
            if child + 1 < end and weight[heap[child]] > weight[heap[child + 1]]:
                child += 1
            if weight[heap[parent]] <= weight[heap[child]]:
                return
            heap[parent], heap[child] = heap[child], heap[parent]
            parent = child

    for parent in reversed(range(len(heap) // 2)):
        sift(parent, len(heap))
    for end in reversed(range(1, len(heap))):
        heap[0], heap[end] = heap[end], heap[0]
        sift(0, end)
    return np.array(heap, dtype=np.int64)
