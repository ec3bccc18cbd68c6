"""The core against R on generated tables and parameters, in every field of every node.

`HYPOTHESIS_PROFILE=long` makes it 2,500 trainings for each R.
"""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyport
from pyport.trees import read_ensemble
from tests.bits import assert_same_bits
from tests.live_r.boosting import afresh, assert_same_columns, assert_same_predictions, for_r, start
from tests.samples import dataset
from tests.strategies.growth import awkward_matrix, signal

pytestmark = pytest.mark.filterwarnings("ignore:no tree has a split")

LABELS = {
    "reg:squarederror": lambda y: y,
    "binary:logistic": lambda y: 1.0 * (y > np.median(y)),
    "multi:softprob": lambda y: np.digitize(y, [-0.5, 1]),
    "count:poisson": lambda y: np.round(abs(y)),
    "reg:gamma": lambda y: abs(y) + 0.1,
    "reg:tweedie": lambda y: np.maximum(y, 0),
}
CHOICES = {
    "eta": [1, 0.05, 0.7],
    "max_depth": [1, 2, 4, 12],
    "gamma": [0.001, 0.5, 10],
    "lambda": [0, 1e-4, 20],
    "alpha": [0.01, 2],
    "min_child_weight": [0, 0, 0.01, 5],
    "max_delta_step": [0.1, 1],
    "subsample": [0.1, 0.5, 0.9],
    "colsample_bytree": [0.1, 0.5, 0.9],
    "colsample_bylevel": [0.3, 0.8],
    "colsample_bynode": [0.3, 0.8],
    "base_score": [0.1, 0.8],
    "num_parallel_tree": [1, 2, 3],
}
OF_HIST = {"max_bin": [2, 7, 40], "max_leaves": [1, 3, 10], "grow_policy": ["lossguide"]}
OF_DART = {
    "rate_drop": [0.1, 0.6, 1],
    "skip_drop": [0.3],
    "one_drop": [1],
    "sample_type": ["weighted"],
    "normalize_type": ["forest"],
}


def some_of(rng, choices, share):
    return {k: v[rng.integers(len(v))] for k, v in choices.items() if rng.random() < share}


def whole_weights(rng, n):
    """Some are 0, but not all."""
    return np.append(rng.integers(3, size=n - 1), 1)


def generated_training(seed, r_xgboost):
    """Parameters that the core trains for the release, and rows to train on."""
    rng = np.random.default_rng(seed)
    n_rows, n_columns = rng.choice([3, 12, 50, 200, 900]), rng.integers(1, 13)
    matrix = awkward_matrix(rng, n_rows, n_columns)
    objective = str(rng.choice([*LABELS, "reg:squarederror", "binary:logistic"]))
    params = {"objective": objective} | some_of(rng, CHOICES, 0.3)
    if objective == "multi:softprob":
        params["num_class"] = 3
    if r_xgboost == "3.2" or rng.random() < 0.25:
        params |= {"tree_method": "hist"} | some_of(rng, OF_HIST, 0.3)
    if r_xgboost != "3.2" and rng.random() < 0.15:
        params |= {"booster": "dart"} | some_of(rng, OF_DART, 0.5)
    if rng.random() < 0.2:
        params["monotone_constraints"] = rng.integers(-1, 2, n_columns).tolist()
    if rng.random() < 0.15:
        groups = [rng.integers(n_columns, size=3).tolist() for _ in range(2)]
        params["interaction_constraints"] = str(groups)
    weights = [
        None,
        None,
        rng.uniform(0.1, 3, n_rows),
        whole_weights(rng, n_rows),
    ]
    return params, pyport.xgb_dmatrix(
        matrix,
        LABELS[objective](signal(rng, matrix)),
        weight=weights[rng.integers(len(weights))],
        feature_weights=whole_weights(rng, n_columns) if rng.random() < 0.1 else None,
    )


def assert_same_trees(ours, theirs):
    for name in ("sizes", "output", "left", "right", "pruned"):
        assert_same_bits(getattr(ours, name), getattr(theirs, name))
    for name in ("feature", "missing_left", "gain"):
        assert_same_bits(getattr(ours, name)[ours.is_split], getattr(theirs, name)[ours.is_split])
    for name in ("value", "cover"):
        assert_same_bits(getattr(ours, name)[~ours.pruned], getattr(theirs, name)[~ours.pruned])
    if theirs.weight is not None:
        assert_same_bits(ours.weight, theirs.weight)


def assert_nodes_as_r(r, seed, params, data, nrounds=6):
    rng = start(r, seed % 2**31)
    expected = r.eval("nodes_in_r(p, d, n)", p=params, d=for_r(data), n=nrounds)
    evals = {"train": data}
    model = pyport.xgb_train(params, data, nrounds, evals=evals, rng=rng, r_xgboost=r.r_xgboost)
    theirs = read_ensemble(expected["model"].astype(np.uint8).tobytes(), "R's model")
    assert_same_trees(model.ensemble.trees, theirs.trees)
    assert_same_columns(model.evaluation_log, expected["log"])
    assert_same_predictions(model.predict(afresh(data)), expected["predictions"])
    assert_same_bits(rng.random_seed, expected["stream"])


@given(st.integers(0, 2**32 - 1))
def test_generated_trainings(r, seed):
    assert_nodes_as_r(r, seed, *generated_training(seed, r.r_xgboost))


@pytest.mark.parametrize("tree_method", ["exact", "hist"])
def test_sampling_after_a_training_has_diverged(r, tree_method):
    """The two methods of 1.7 differ in whether they draw for a row whose hessian is NaN."""
    params = {"objective": "reg:gamma", "eta": 4, "subsample": 0.9, "base_score": 0.1}
    params |= {"tree_method": tree_method, "lambda": 0}
    assert_nodes_as_r(r, 1, params, dataset("positive"), nrounds=25)
