"""The core's histogram method, set up as each release has it."""

import numpy as np
from numpy.typing import NDArray

from pyport.boosting.dataset import Dataset
from pyport.core.growth import Growth
from pyport.core.hist import HistGrower, HistRules
from pyport.errors import ParityWarning, warn
from pyport.rbase.releases import Release


def hist_grower(train: Dataset, growth: Growth, release: Release) -> HistGrower:
    weights = _sketch_weights(train)
    if growth.shuffle == "llvm" and len(train) > growth.max_bin and _sums_round(weights):
        warn(
            "R on macOS adds up the weights of equal values in another order, which can move the "
            "edge of a bin; weights that are whole numbers give its trees",
            ParityWarning,
        )
    rules = HistRules(
        own_generators=not release.samples_from_r,
        idle_shuffle=release.idle_shuffle,
        in_batches=release.hist_splits == "in_batches",
        cache_size=release.hist_cache_size,
    )
    return HistGrower(train.matrix, growth, rules, weights=weights)


def _sketch_weights(train: Dataset) -> NDArray[np.float32] | None:
    if train.weight is None:
        return None
    weights = train.weight.astype(np.float32)
    if train.group is None or len(weights) == len(train):
        return weights
    # xgboost moves on a row late, so a group's first row has the weight of the group before.
    return weights[np.searchsorted(train.group.cumsum(), np.arange(len(train)))]


def _sums_round(weights: NDArray[np.float32] | None) -> bool:
    return weights is not None and bool((weights % 1).any() or weights.sum(dtype=float) > 2**24)
