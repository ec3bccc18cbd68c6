"""A model's trees, with the splits that they share listed once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pyport.boosting import Model
from pyport.trees import Trees
from pyport.trees.nodes import Flags, Singles

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Splits:
    """Distinct splits, in order of feature. A forest has far fewer of them than it has nodes."""

    feature: Indices
    threshold: Singles
    missing_left: Flags

    def __len__(self) -> int:
        return len(self.feature)

    def __getitem__(self, positions: Indices) -> "Splits":
        return Splits(
            self.feature[positions], self.threshold[positions], self.missing_left[positions]
        )

    def go_right(self, matrix: csr_array) -> Flags:
        """For each split and row, xgboost's decision. An entry that is not stored is missing."""
        right = np.empty((len(self), matrix.shape[0]), bool)
        columns = matrix.astype(np.float32).tocsc()
        features, starts = np.unique(self.feature, return_index=True)
        for feature, start, stop in zip(features, starts, [*starts[1:], len(self)], strict=False):
            stored = slice(*columns.indptr[feature : feature + 2])
            column = np.full(matrix.shape[0], np.nan, np.float32)
            column[columns.indices[stored]] = columns.data[stored]
            np.greater_equal(column, self.threshold[start:stop, None], out=right[start:stop])
            right[start:stop] |= np.isnan(column) & ~self.missing_left[start:stop, None]
        return right


@dataclass(frozen=True, eq=False)
class Forest:
    """The trees with which a model predicts. Nodes are numbered through all of them.

    Attributes:
        split: For each node, its place in `splits`. A leaf has -1.
        intercept: Where each output's margin starts, if there is no offset.
    """

    trees: Trees
    split: Indices
    splits: Splits
    intercept: Singles

    @classmethod
    def of(cls, model: Model) -> Self | None:
        """The model's trees, unless it has none, or has vector leaves or categorical splits."""
        trees = model.ensemble.trees
        if stop := model.iteration_range()[1]:
            trees = trees.rounds(0, stop)
        if not len(trees) or trees.vectors is not None or len(trees.categories):
            return None
        every = Splits(trees.feature.astype(np.intp), trees.value, trees.missing_left)
        split = np.full(len(every), -1)
        splits, split[trees.is_split] = _distinct(every[np.flatnonzero(trees.is_split)])
        return cls(trees, split, splits, model.ensemble.start)

    @property
    def roots(self) -> Indices:
        return self.trees.starts[:-1]

    def depth_profile(self) -> pd.DataFrame:
        """The `Leaves` and their mean `Cover` at each `Depth`, counted as `leaf_depths` counts."""
        leaves = [nodes[self.split[nodes] < 0] for nodes in self.trees.levels()]
        rows = [
            (depth, len(nodes), self.trees.cover[nodes].mean(dtype=np.float64))
            for depth, nodes in enumerate(leaves[1:], start=2)
            if len(nodes)
        ]
        return pd.DataFrame(rows, columns=["Depth", "Leaves", "Cover"])


def _distinct(splits: Splits) -> tuple[Splits, Indices]:
    keys = (2 * splits.feature + splits.missing_left) << 32 | splits.threshold.view(np.uint32)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return splits[first], inverse
