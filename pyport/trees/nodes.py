"""Any number of trees, in flat arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.trees.packed import PackedTrees

Integers = NDArray[np.int32]
Positions = NDArray[np.int64]
Singles = NDArray[np.float32]
Flags = NDArray[np.bool_]

LEAF = -1

_PER_TREE: dict[str, type] = {"sizes": np.int64, "output": np.int32, "round": np.int32}
_PER_NODE: dict[str, type] = {
    "left": np.int32,
    "right": np.int32,
    "feature": np.int32,
    "value": np.float32,
    "missing_left": np.bool_,
    "gain": np.float32,
    "cover": np.float32,
    "base_weight": np.float32,
    "pruned": np.bool_,
    "n_categories": np.int32,
}


@dataclass(frozen=True, eq=False)
class Trees:
    """Trees whose nodes follow one another, each tree's in xgboost's numbering, from its root.

    Make them with `of` and `join`. The core trusts the indices, and the arrays never change.

    Attributes:
        sizes: For each tree, its number of nodes, pruned ones included.
        output: For each tree, the class, quantile or target that it adds to.
        round: For each tree, its round, counted from 0. Rounds never decrease.
        left, right: For each node, its children's numbers within the tree, or `LEAF`.
        feature: The column on which a node splits.
        value: A split's threshold, below which rows go left, or what a leaf adds to the margin.
        missing_left: Whether rows that lack the feature go left.
        gain, cover, base_weight: The loss saved, the sum of hessians, and the weight before `eta`.
        pruned: Whether a node is a slot that pruning emptied. It looks like a leaf out of reach.
        n_categories: For each node, how many of `categories` are its own; 0 unless categorical.
        categories: The codes that go right at each categorical split, ascending within a node.
        weight: For each tree, what dart multiplies it by. Other boosters have `None`.
        vectors: If leaves add to all outputs at once, each node's row of values.
    """

    sizes: Positions
    output: Integers
    round: Integers
    left: Integers
    right: Integers
    feature: Integers
    value: Singles
    missing_left: Flags
    gain: Singles
    cover: Singles
    base_weight: Singles
    pruned: Flags
    n_categories: Integers
    categories: Integers
    weight: Singles | None = None
    vectors: Singles | None = None

    @classmethod
    def of(
        cls,
        *,
        sizes: ArrayLike | None = None,
        categories: ArrayLike = (),
        weight: ArrayLike | None = None,
        vectors: ArrayLike | None = None,
        **fields: ArrayLike,
    ) -> Self:
        """One tree, or several with `sizes`, from copies of the fields. Those left out are 0."""
        n_nodes = np.size(fields.get("left", ()))
        fields["sizes"] = ([n_nodes] if n_nodes else []) if sizes is None else sizes
        arrays: dict[str, Any] = {}
        for kinds, count in ((_PER_TREE, np.size(fields["sizes"])), (_PER_NODE, n_nodes)):
            for name, dtype in kinds.items():
                arrays[name] = np.empty(count, dtype)
                arrays[name][:] = fields.pop(name, 0)
        if fields:
            raise TypeError(f"trees have no field {next(iter(fields))!r}")
        return cls(
            **arrays,
            categories=np.array(categories, np.int32),
            weight=None if weight is None else np.array(weight, np.float32, ndmin=1),
            vectors=None if vectors is None else np.array(vectors, np.float32),
        )

    @classmethod
    def join(cls, parts: Sequence["Trees"]) -> Self:
        """These trees, one after another. Each keeps its `round`."""
        if not (parts := [part for part in parts if len(part)]):
            return cls.of()
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in (*_PER_TREE, *_PER_NODE, "categories", "weight", "vectors")
            if any(getattr(part, name) is not None for part in parts)
        }
        return cls(**arrays)

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, span: slice) -> Self:
        """A run of trees, which shares these arrays."""
        first, stop, step = span.indices(len(self))
        if step != 1:
            raise ValueError("trees are sliced without a step")
        trees = slice(first, max(first, stop))
        nodes = slice(self.starts[trees.start], self.starts[trees.stop])
        codes = slice(self.category_starts[nodes.start], self.category_starts[nodes.stop])
        spans = {
            **dict.fromkeys((*_PER_TREE, "weight"), trees),
            **dict.fromkeys((*_PER_NODE, "vectors"), nodes),
            "categories": codes,
        }
        arrays = {name: getattr(self, name) for name in spans}
        return replace(self, **{n: a[spans[n]] for n, a in arrays.items() if a is not None})

    @property
    def n_rounds(self) -> int:
        return int(self.round[-1]) + 1 if len(self) else 0

    def count_in(self, rounds: int) -> int:
        """How many trees the first `rounds` rounds have."""
        return int(self.round.searchsorted(rounds))

    def rounds(self, start: int, stop: int) -> Self:
        """The trees of the rounds from `start` up to `stop`, whose rounds count from 0 again."""
        part = self[self.count_in(start) : self.count_in(stop)]
        return replace(part, round=part.round - np.int32(start))

    def followed_by(self, later: "Trees") -> Self:
        """These rounds, then the `later` ones, which are renumbered."""
        return self.join([self, replace(later, round=later.round + np.int32(self.n_rounds))])

    @cached_property
    def starts(self) -> Positions:
        """Each tree's root among all the nodes, and then the number of nodes."""
        return offsets(self.sizes)

    @cached_property
    def category_starts(self) -> Positions:
        """Each node's first place in `categories`, and then their number."""
        return offsets(self.n_categories)

    @cached_property
    def is_split(self) -> Flags:
        return self.left != LEAF

    @cached_property
    def tree(self) -> Positions:
        """Each node's tree."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def children(self) -> Positions:
        """Each node's left and right child, as positions among all the nodes, or `LEAF`."""
        within = np.column_stack([self.left, self.right])
        return np.where(self.is_split[:, None], within + self.starts[self.tree, None], LEAF)

    @cached_property
    def depth(self) -> Positions:
        """Each node's steps from its root."""
        depth = np.zeros(len(self.left), np.int64)
        for steps, level in enumerate(self.levels()):
            depth[level] = steps
        return depth

    @cached_property
    def packed(self) -> PackedTrees:
        """The form in which the core predicts from these trees."""
        return PackedTrees(self)

    def __getstate__(self) -> dict[str, Any]:
        """Without what is cached, since `packed` holds addresses."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def levels(self, nodes: Positions | None = None) -> Iterator[Positions]:
        """The roots, or these nodes, then their children, and so on down."""
        nodes = self.starts[:-1] if nodes is None else nodes
        while len(nodes):
            yield nodes
            nodes = self.children[nodes[self.is_split[nodes]]].ravel()


def offsets(counts: ArrayLike) -> Positions:
    """Where each of several runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
