"""Optimal k-means in one dimension, with k chosen by BIC as the Ckmeans.1d.dp package does."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pyport.boosting.dataset import Floats


def ckmeans(values: Floats, fewest: int, most: int) -> NDArray[np.int64]:
    """Each value's cluster, numbered upwards from 1."""
    ordered = np.sort(values)
    distinct = len(np.unique(ordered))
    if distinct < 2:
        return np.ones(len(values), dtype=np.int64)
    candidates = itertools.islice(
        _partitions(ordered), min(fewest, distinct) - 1, min(most, distinct)
    )
    starts = max(candidates, key=lambda starts: _bic(ordered, starts))
    return np.searchsorted(ordered[starts], values, side="right")


def _partitions(x: Floats) -> Iterator[list[int]]:
    """Where the clusters start in the best partition into 1, 2, ... clusters."""
    centred = x - x[(len(x) - 1) // 2]
    sums, squares = (np.concatenate([[0], power.cumsum()]) for power in (centred, centred**2))

    def spread(first: NDArray[np.int64] | int, end: NDArray[np.int64] | int) -> Floats:
        mean = (sums[end] - sums[first]) / (end - first)
        return np.maximum(squares[end] - squares[first] - (end - first) * mean * mean, 0)

    ends = np.arange(1, len(x) + 1)
    cost = dict(zip(ends.tolist(), spread(0, ends), strict=True))
    best = {end: [0] for end in cost}
    for k in itertools.count(1):
        yield best[len(x)]
        earlier = np.array(list(cost.values()))
        for end in range(len(x), k, -1):
            totals = earlier[k - 1 : end - 1] + spread(np.arange(k, end), end)
            start = end - 1 - int(totals[::-1].argmin())  # the package prefers the last of equals
            cost[end], best[end] = totals[start - k], [*best[start], start]


def _bic(x: Floats, starts: list[int]) -> float:
    """Of a Gaussian mixture with the clusters' shares, means and sample variances."""
    gaps = np.concatenate([[np.inf], np.diff(x), [np.inf]])
    density = np.zeros(len(x))
    for start, end in itertools.pairwise([*starts, len(x)]):
        members = x[start:end]
        gap = min(gaps[start], gaps[end])
        # A cluster without spread borrows one from the distance to its nearest neighbour.
        if len(members) == 1:
            variance = gap**2
        else:
            variance = gap**2 / 36 if members[0] == members[-1] else members.var(ddof=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            height = len(members) / len(x) / np.sqrt(2 * np.pi * variance)
            density += height * np.exp(-((x - members.mean()) ** 2) / (2 * variance))
    with np.errstate(divide="ignore"):
        return float(2 * np.log(density).sum() - (3 * len(starts) - 1) * np.log(len(x)))
