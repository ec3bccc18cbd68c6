"""xgboost's binary format, which R wrote until 2.0, as the document that JSON would have held."""

import struct
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pyport.trees.fields import parse_json, require
from pyport.trees.ubjson import DamageError

MARK = b"binf"

_LEARNER = struct.Struct("<fIiiiIII104x")
_FOREST = struct.Struct("<ii152x")
_TREE = struct.Struct("<ii140x")
_LINEAR = struct.Struct("136x")
_LENGTH = struct.Struct("<Q")
_NODE = np.dtype(
    [("parent", "<i4"), ("left", "<i4"), ("right", "<i4"), ("split", "<i4"), ("value", "<f4")]
)
_STATISTICS = np.dtype([("gain", "<f4"), ("cover", "<f4"), ("weight", "<f4"), ("unused", "<i4")])
_WITHOUT_FLAG = 2**31 - 1  # the sign bit of a parent or a feature holds a flag


def is_binary(contents: bytes) -> bool:
    """Old files have no mark, but are known by the unused end of their header."""
    return contents.startswith(MARK) or contents[40 : _LEARNER.size] == bytes(_LEARNER.size - 40)


def binary_document(contents: bytes) -> dict[str, Any]:
    """The model, unchecked but for its lengths. Its `version` has only the parts that it states."""
    file = _Cursor(contents.removeprefix(MARK))
    base_score, n_features, n_classes, has_attributes, _, major, minor, n_targets = file.unpack(
        _LEARNER
    )
    objective, kind = _objective(file), file.text()
    if kind == "gblinear":
        file.unpack(_LINEAR)
        booster: dict[str, Any] = {"model": {"weights": file.vector("<f4")}}
    elif kind in ("gbtree", "dart"):
        booster = {"model": _forest(file)}
        if kind == "dart":
            weights: Any = file.vector("<f4") if booster["model"]["trees"] else []
            booster = {"gbtree": booster, "weight_drop": weights}
    else:
        raise DamageError("it names no booster")
    n_attributes = file.unpack(_LENGTH)[0] if has_attributes else 0
    attributes = {file.text(): file.text() for _ in range(n_attributes)}
    # Since 1.0 the objective's parameters travel as an attribute.
    stated = parse_json(attributes.pop("objective", "{}")) if major else {}
    require(isinstance(stated, dict), "it has no valid objective")
    learner = {
        "attributes": attributes,
        "gradient_booster": {"name": kind, **booster},
        "learner_model_param": {
            "base_score": repr(base_score),
            "num_class": str(n_classes),
            "num_feature": str(n_features),
            "num_target": str(n_targets),
        },
        "objective": {**stated, "name": objective},
    }
    return {"learner": learner, "version": [major, minor] if major else [0]}


class _Cursor:
    def __init__(self, contents: bytes) -> None:
        self._rest = memoryview(contents)

    def take(self, size: int) -> memoryview:
        if not 0 <= size <= len(self._rest):
            raise DamageError("it ends too early")
        taken, self._rest = self._rest[:size], self._rest[size:]
        return taken

    def unpack(self, layout: struct.Struct) -> tuple[Any, ...]:
        return layout.unpack(self.take(layout.size))

    def array(self, dtype: DTypeLike, count: int) -> NDArray[Any]:
        return np.frombuffer(self.take(count * np.dtype(dtype).itemsize), dtype)

    def vector(self, dtype: DTypeLike) -> NDArray[Any]:
        return self.array(dtype, *self.unpack(_LENGTH))

    def text(self) -> str:
        return str(self.take(*self.unpack(_LENGTH)), errors="replace")


def _objective(file: _Cursor) -> str:
    (length,) = file.unpack(_LENGTH)
    if length >> 32:  # the oldest headers are four bytes longer
        file.take(4)
        length >>= 32
    return str(file.take(length), errors="replace")


def _forest(file: _Cursor) -> dict[str, Any]:
    n_trees, n_parallel = file.unpack(_FOREST)
    parameters = {"num_trees": str(n_trees)}
    if n_parallel > 1:  # before 1.6 this place held 1, whatever the setting
        parameters["num_parallel_tree"] = str(n_parallel)
    return {
        "gbtree_model_param": parameters,
        "trees": [_tree(file) for _ in range(n_trees)],
        "tree_info": file.array("<i4", n_trees),
    }


def _tree(file: _Cursor) -> dict[str, Any]:
    n_roots, n_nodes = file.unpack(_TREE)
    if n_roots != 1:
        raise DamageError(f"a tree has {n_roots} roots")
    nodes, statistics = file.array(_NODE, n_nodes), file.array(_STATISTICS, n_nodes)
    return {
        "tree_param": {"num_nodes": str(n_nodes)},
        "parents": nodes["parent"] & _WITHOUT_FLAG,
        "left_children": nodes["left"],
        "right_children": nodes["right"],
        "split_indices": nodes["split"] & _WITHOUT_FLAG,
        "default_left": nodes["split"] < 0,
        "split_conditions": nodes["value"],
        "loss_changes": statistics["gain"],
        "sum_hessian": statistics["cover"],
        "base_weights": statistics["weight"],
    }
