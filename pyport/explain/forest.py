"""A model's trees as flat arrays."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import xgboost as xgb
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pyport.boosting import Model

Indices = NDArray[np.intp]
Singles = NDArray[np.float32]
Flags = NDArray[np.bool_]

_UBJSON_TYPES = {b"d": ">f4", b"l": ">i4", b"L": ">i8", b"U": "u1", b"i": "i1"}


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
    """Nodes are numbered through all the trees with which the model predicts.

    Attributes:
        roots: Each tree's first node.
        outputs: The class or quantile that each tree adds to.
        children: For each node, its left and right child. A leaf has -1.
        split: For each node, its place in `splits`. A leaf has -1.
        value: For each leaf, what it adds to the margin.
        cover: For each node, the sum of its training rows' hessians.
        link: The model without its trees, which leaves the intercept and the inverse link.
        additive: Whether the margin is the plain sum of the leaves, which dart's is not.
    """

    roots: Indices
    outputs: Indices
    children: Indices
    split: Indices
    splits: Splits
    value: Singles
    cover: Singles
    link: xgb.Booster
    additive: bool

    @classmethod
    def of(cls, model: Model) -> Self | None:
        """The model's trees, unless it has none, or has vector leaves or categorical splits."""
        if model.is_linear or not model.booster.num_boosted_rounds():
            return None
        first_round = json.loads(model.booster[:1].save_raw("json"))
        booster = first_round["learner"]["gradient_booster"]
        store = booster.get("gbtree", booster)["model"]
        outputs = store["tree_info"]
        rounds = model.iteration_range()[1] or model.booster.num_boosted_rounds()
        raw = bytes(model.booster.save_raw("ubj"))
        sizes = [len(tree) for tree in _arrays(raw, "left_children")][: rounds * len(outputs)]

        def nodes(name: str, dtype: type) -> NDArray[Any]:
            return np.concatenate(list(_arrays(raw, name))[: len(sizes)]).astype(dtype)

        vector_leaves = int(store["trees"][0]["tree_param"]["size_leaf_vector"]) > 1
        if vector_leaves or nodes("split_type", bool).any():
            return None
        roots = np.cumsum([0, *sizes[:-1]])
        local = np.column_stack([nodes(f"{side}_children", np.intp) for side in ("left", "right")])
        inner = local[:, 0] >= 0
        children = np.where(inner[:, None], local + np.repeat(roots, sizes)[:, None], -1)
        value = nodes("split_conditions", np.float32)
        every = Splits(nodes("split_indices", np.intp), value, nodes("default_left", bool))
        split = np.full(len(value), -1)
        splits, split[inner] = _distinct(every[np.flatnonzero(inner)])

        store.update(trees=[], tree_info=[], iteration_indptr=[0])
        store["gbtree_model_param"]["num_trees"] = "0"
        first_round["learner"]["gradient_booster"] = {"name": "gbtree", "model": store}
        # Or xgboost takes a model without trees for unfitted, and leaves its intercept unlinked.
        first_round["learner"]["learner_model_param"]["boost_from_average"] = "0"
        link = xgb.Booster(model_file=bytearray(json.dumps(first_round), "ascii"))
        cover, additive = nodes("sum_hessian", np.float32), booster["name"] == "gbtree"
        return cls(
            roots, np.tile(outputs, rounds), children, split, splits, value, cover, link, additive
        )

    @cached_property
    def intercept(self) -> Singles:
        """Where each output's margin starts, if there is no offset."""
        return self.link.predict(self._blank(1), output_margin=True, strict_shape=True)[0]

    def response(self, margins: Singles) -> Singles:
        """What `predict` makes of margins, by xgboost's own arithmetic."""
        return self.link.predict(self._blank(len(margins), margins), strict_shape=True)

    def _blank(self, rows: int, margins: Singles | None = None) -> xgb.DMatrix:
        blank = csr_array((rows, self.link.num_features()))
        return xgb.DMatrix(blank, base_margin=margins, nthread=1)

    def levels(self, nodes: Indices) -> Iterator[Indices]:
        """These nodes, then their children, and so on down."""
        while len(nodes):
            yield nodes
            nodes = self.children[nodes[self.split[nodes] >= 0]].ravel()

    def depth_profile(self) -> pd.DataFrame:
        """The `Leaves` and their mean `Cover` at each `Depth`, counted as `leaf_depths` counts."""
        leaves = [nodes[self.split[nodes] < 0] for nodes in self.levels(self.roots)]
        rows = [
            (depth, len(nodes), self.cover[nodes].mean(dtype=np.float64))
            for depth, nodes in enumerate(leaves[1:], start=2)
            if len(nodes)
        ]
        return pd.DataFrame(rows, columns=["Depth", "Leaves", "Cover"])


def _arrays(raw: bytes, key: str) -> Iterator[NDArray[Any]]:
    """Each tree's array under `key`, read in place: ten times faster than parsing the JSON."""
    # UBJSON: the key's length and text, then `[$`, the type, `#L` and the count.
    header, at = b"L" + len(key).to_bytes(8) + key.encode() + b"[$", 0
    while (at := raw.find(header, at)) >= 0:
        at += len(header)
        count = int.from_bytes(raw[at + 3 : at + 11])
        yield np.frombuffer(raw, _UBJSON_TYPES[raw[at : at + 1]], count, at + 11)


def _distinct(splits: Splits) -> tuple[Splits, Indices]:
    keys = (2 * splits.feature + splits.missing_left) << 32 | splits.threshold.view(np.uint32)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return splits[first], inverse
