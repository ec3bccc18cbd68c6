"""Damage is refused by name, before the core could trust it."""

import json
from pathlib import Path

import numpy as np
import pytest

from pyport.errors import InputError
from pyport.trees import Ensemble, Trees, ensemble_bytes, read_ensemble

WRITTEN = np.load(Path(__file__).with_name("releases") / "2.1.4.npz")
SHAPE = "learner learner_model_param "
MODEL = "learner gradient_booster model "
TREE = MODEL + "trees 0 "


def changed(name, path, value):
    model = parent = json.loads(WRITTEN[name + ".json"].tobytes())
    *steps, last = (int(step) if step.isdigit() else step for step in path.split())
    for step in steps:
        parent = parent[step]
    parent[last] = value
    return json.dumps(model).encode()


@pytest.mark.parametrize(
    ("name", "path", "value", "message"),
    [
        ("logistic", TREE + "left_children 0", 99, "child is outside its tree"),
        ("logistic", TREE + "left_children 0", 2**32 + 1, "child is outside its tree"),
        ("logistic", TREE + "right_children 0", 0, "child is outside its tree"),
        ("logistic", TREE + "right_children 0", 1, "two parents"),
        ("logistic", TREE + "left_children 0", -1, "cut off"),
        ("logistic", TREE + "parents 1", 2, "wrong parent"),
        ("logistic", TREE + "split_indices 0", 3, "none of its 3 features"),
        ("logistic", TREE + "split_indices 0", 0.5, "no valid split_indices"),
        ("logistic", TREE + "split_type 0", 1, "has no categories"),
        ("logistic", TREE + "sum_hessian", [1], "not one per node"),
        ("logistic", TREE + "tree_param num_nodes", "9" * 12, "limit is 500,000,000"),
        ("logistic", MODEL + "tree_info 0", 1, "none of its outputs"),
        ("logistic", MODEL + "gbtree_model_param num_trees", "5", "miscounts"),
        ("logistic", MODEL + "iteration_indptr 1", 3, "rounds do not divide"),
        ("logistic", SHAPE + "base_score", "nan", "base_score is out of range"),
        ("logistic", SHAPE + "base_score", "[1,2]", "not one per output"),
        ("logistic", SHAPE + "num_feature", "4000000000", "limit is 134,217,728"),
        ("logistic", SHAPE + "num_target", "4000000000", "limit is 100,000"),
        ("logistic", "learner feature_names", ["a"], "not all described"),
        ("dart", "learner gradient_booster weight_drop", [1], "not one per tree"),
        ("linear", MODEL + "weights", [1], "not one per feature"),
        ("vectors", TREE + "base_weights", [1], "a leaf has no values"),
    ],
)
def test_a_wrong_field_is_named(name, path, value, message):
    with pytest.raises(InputError, match=message):
        read_ensemble(changed(name, path, value), "model")


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "starts like none"),
        (b"a,b\n1,2\n", "starts like none"),
        (b'{"a":' * 100_000, "nests too deeply"),
        (b"{i\1a" + b"[" * 100_000, "deeper than 32"),
        (b"{i\1a[$d#L\x7f" + bytes(7), "ends too early"),
        (b"CONFIG-offset:" + b"\xff" * 8, "ends too early"),
    ],
    ids=range(6),
)
def test_other_bytes_are_refused(contents, message):
    with pytest.raises(InputError, match=message):
        read_ensemble(contents, "model")


@pytest.mark.parametrize("suffix", ["deprecated", "json", "ubj"])
def test_a_file_cut_short_is_refused(suffix):
    whole = WRITTEN[f"dart.{suffix}"].tobytes()
    for length in range(len(whole) - 1, 0, -41):
        with pytest.raises(InputError, match="damaged"):
            read_ensemble(whole[:length], "model")


def test_a_tree_past_the_limit_of_depth_is_refused():
    node = np.arange(2 * 10_001 + 1)
    left = np.where((node % 2 == 0) & (node < node[-1]), node + 1, -1)
    chain = Trees.of(left=left, right=np.where(left < 0, -1, left + 1))
    contents = ensemble_bytes(Ensemble(chain, "reg:squarederror", np.float32([0]), 1))
    with pytest.raises(InputError, match="limit is 10,000"):
        read_ensemble(contents, "model")
