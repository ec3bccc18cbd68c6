"""Trees to and from a model's document. Reading checks every index that the core will trust."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.trees.fields import count, integers, member, numbers, require, singles, within_limit
from pyport.trees.nodes import LEAF, Positions, Singles, Trees, offsets

MAX_DEPTH = 10_000
MAX_NODES = 500_000_000

_CATEGORY_END = 2**24  # single precision cannot count further
_NONE = 2**31 - 1  # a root's parent, and the feature of a pruned slot
_INTEGERS = {
    "left": "left_children",
    "right": "right_children",
    "feature": "split_indices",
    "missing_left": "default_left",
}
_SINGLES = {
    "value": "split_conditions",
    "gain": "loss_changes",
    "cover": "sum_hessian",
    "base_weight": "base_weights",
}


def read_trees(stored: list[Any], n_features: int, n_outputs: int) -> Trees:
    """The nodes of these trees. Their outputs, rounds and weights are left to the caller."""
    if not stored:
        return Trees.of()
    parameters = [member(tree, "tree_param", dict) for tree in stored]
    sizes = [count(own, "num_nodes") for own in parameters]
    require(min(sizes) > 0, "a tree has no nodes")
    within_limit(sum(sizes), MAX_NODES, "nodes")
    widths = {max(count(own, "size_leaf_vector", 1), 1) for own in parameters}
    require(widths in ({1}, {n_outputs}), "its leaves do not all have one value, or one per output")

    def nodes(key: str, *, whole: bool) -> NDArray[Any]:
        arrays = [numbers(tree, key, whole=whole) for tree in stored]
        require([len(array) for array in arrays] == sizes, f"its {key} are not one per node")
        return np.concatenate(arrays, dtype=np.int64 if whole else np.float32)

    fields = {name: nodes(key, whole=True) for name, key in _INTEGERS.items()}
    for name, key in _SINGLES.items():
        # Trees with vector leaves have their own base weights, and statistics only since 3.2.
        if widths == {1} or name == "value" or (name != "base_weight" and key in stored[0]):
            fields[name] = nodes(key, whole=False)
    fields["pruned"] = fields["feature"] == _NONE
    _check_indices(fields, np.repeat(sizes, sizes), n_features)
    trees = Trees.of(sizes=sizes, **fields)
    _check_shape(trees, nodes("parents", whole=True))
    if widths != {1}:
        vectors = np.concatenate([_vectors(tree, n_outputs) for tree in stored])
        trees = replace(trees, vectors=vectors)
    if any("split_type" in tree for tree in stored):
        categorical = (nodes("split_type", whole=True) != 0) & trees.is_split
        if categorical.any():
            trees = _with_categories(trees, stored, categorical)
    return trees


def _check_indices(fields: dict[str, NDArray[Any]], size: Positions, n_features: int) -> None:
    """Refuse a split's index that is out of range, and clear those of other nodes."""
    splits = (fields["left"] != LEAF) & ~fields["pruned"]
    for side in ("left", "right"):
        inside = (fields[side] > 0) & (fields[side] < size)
        require(inside[splits].all(), "a split's child is outside its tree")
        fields[side][~splits] = LEAF
    known = (fields["feature"] >= 0) & (fields["feature"] < n_features)
    require(known[splits].all(), f"a split is on none of its {n_features:,} features")
    fields["feature"][~known] = 0


def _check_shape(trees: Trees, parents: Positions) -> None:
    children = trees.children[trees.is_split].ravel()
    # No root is a child, so with one parent each, no walk from a root can come round again.
    require((np.bincount(children) <= 1).all(), "a node has two parents")
    require((_parents(trees)[children] == parents[children]).all(), "a node names the wrong parent")
    reached = np.zeros_like(trees.pruned)
    for depth, level in enumerate(trees.levels()):
        within_limit(depth, MAX_DEPTH, "levels or more in a tree")
        reached[level] = True
    require((reached != trees.pruned).all(), "a node is cut off from its tree")


def _parents(trees: Trees) -> NDArray[np.int32]:
    parents = np.zeros_like(trees.left)
    splits = np.flatnonzero(trees.is_split)
    parents[trees.children[splits]] = (splits - trees.starts[trees.tree[splits]])[:, None]
    return parents


def _vectors(tree: dict[str, Any], width: int) -> Singles:
    leaves = integers(tree, "left_children") == LEAF
    # Since 3.2 the leaves' values stand apart, in the row that the right child's place names.
    apart = "leaf_weights" in tree
    values = singles(tree, "leaf_weights" if apart else "base_weights")
    rows = integers(tree, "right_children")[leaves] if apart else np.flatnonzero(leaves)
    n_rows = len(rows) if apart else len(leaves)
    require(
        len(values) == n_rows * width and ((rows >= 0) & (rows < n_rows)).all(),
        "a leaf has no values",
    )
    require(len(leaves) < 2 * len(rows), "a tree with vector leaves has stray nodes")
    vectors = np.zeros((len(leaves), width), np.float32)
    vectors[leaves] = values.reshape(-1, width)[rows]
    return vectors


def _with_categories(trees: Trees, stored: list[Any], categorical: NDArray[np.bool_]) -> Trees:
    n_categories, categories = np.zeros_like(trees.left), []
    for number in np.unique(trees.tree[categorical]):
        codes, nodes, starts, sizes = (
            integers(stored[number], "categories" + part)
            for part in ("", "_nodes", "_segments", "_sizes")
        )
        require(
            len(nodes) == len(sizes)
            and ((sizes > 0) & (sizes <= len(codes))).all()
            and np.array_equal([*starts, len(codes)], offsets(sizes))
            and ((nodes >= 0) & (nodes < trees.sizes[number])).all()
            and (np.diff(nodes) > 0).all()
            and ((codes >= 0) & (codes < _CATEGORY_END)).all()
            and (np.diff(nodes.repeat(sizes) * _CATEGORY_END + codes) > 0).all(),
            "a split's categories are out of range or out of order",
        )
        nodes += trees.starts[number]
        kept = trees.is_split[nodes]  # pruning leaves a split's categories behind
        n_categories[nodes[kept]] = sizes[kept]
        categories.append(codes[kept.repeat(sizes)])
    require(((n_categories > 0) == categorical).all(), "a categorical split has no categories")
    codes = np.concatenate(categories)
    return replace(trees, n_categories=n_categories, categories=codes.astype(np.int32))


def tree_documents(trees: Trees, n_features: int) -> list[dict[str, Any]]:
    """Each tree as xgboost 3.2 writes it."""
    arrays = {key: getattr(trees, name) for name, key in (_INTEGERS | _SINGLES).items()}
    arrays.update(
        split_indices=np.where(trees.pruned, np.int32(_NONE), trees.feature),
        default_left=(trees.missing_left | trees.pruned).view(np.uint8),
        split_type=(trees.n_categories > 0).view(np.uint8),
        parents=_parents(trees),
    )
    arrays["parents"][trees.starts[:-1]] = _NONE if trees.vectors is None else LEAF
    documents = []
    for number, (start, stop) in enumerate(zip(trees.starts, trees.starts[1:], strict=False)):
        own = {key: array[start:stop] for key, array in arrays.items()}
        nodes = np.flatnonzero(own["split_type"])
        firsts = trees.category_starts[start : stop + 1]
        own.update(
            categories=trees.categories[firsts[0] : firsts[-1]],
            categories_nodes=nodes.astype(np.int32),
            categories_segments=firsts[nodes] - firsts[0],
            categories_sizes=firsts[nodes + 1] - firsts[nodes],
        )
        width = 1
        if trees.vectors is not None:
            vectors, leaves = trees.vectors[start:stop], ~trees.is_split[start:stop]
            rows = np.where(leaves, leaves.cumsum(dtype=np.int32) - 1, own["right_children"])
            own.update(base_weights=vectors, leaf_weights=vectors[leaves], right_children=rows)
            width = vectors.shape[1]
        parameters = {
            "num_deleted": np.count_nonzero(trees.pruned[start:stop]),
            "num_feature": n_features,
            "num_nodes": stop - start,
            "size_leaf_vector": width,
        }
        as_text = {key: str(value) for key, value in parameters.items()}
        documents.append({**own, "id": number, "tree_param": as_text})
    return documents
