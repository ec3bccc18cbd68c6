"""The histogram method against R, where small generated tables do not reach."""

import numpy as np
import pytest

import pyport
from tests.hist_oracle import WEIGHTS, table
from tests.live_r.boosting import assert_cv_as_r, start
from tests.live_r.test_core import assert_nodes_as_r
from tests.strategies.growth import signal

HIST = {"tree_method": "hist"}
KINDS = ["normal", "rounded", "runs", "ties", "skewed"]


def rows(n_rows, *, weights="none", missing=0.0, label=lambda y: y, **fields):
    rng = np.random.default_rng(1)
    matrix = table(rng, n_rows, KINDS, missing)
    fields.setdefault("weight", WEIGHTS[weights](rng, n_rows))
    return pyport.xgb_dmatrix(matrix, label(signal(rng, matrix)), **fields)


@pytest.mark.parametrize("weights", WEIGHTS)
def test_a_sketch_of_several_levels(r, weights):
    data = rows(40_000, weights=weights, missing=0.1)
    assert_nodes_as_r(r, 1, HIST | {"max_depth": 8}, data, nrounds=2)


@pytest.mark.parametrize("limits", [{}, {"gamma": 3}, {"max_leaves": 1500}])
def test_a_level_of_several_batches(r, limits):
    params = HIST | limits | {"max_depth": 14, "lambda": 0, "colsample_bynode": 0.8}
    assert_nodes_as_r(r, 1, params, rows(12_000), nrounds=1)


@pytest.mark.parametrize("weights", WEIGHTS)
def test_leaves_are_refitted_to_the_sampled_rows(r17, weights):
    params = HIST | {"objective": "reg:absoluteerror", "subsample": 0.6}
    assert_nodes_as_r(r17, 1, params, rows(500, weights=weights, label=np.round))


def test_a_groups_weight_reaches_the_sketch_a_row_late(r17):
    weight = np.random.default_rng(2).lognormal(size=100)
    data = rows(400, label=lambda y: 1.0 * (y > 0), group=[4] * 100, weight=weight)
    assert_nodes_as_r(
        r17, 1, HIST | {"objective": "rank:pairwise", "max_bin": 16, "nthread": 1}, data
    )


@pytest.mark.parametrize(
    "params",
    [
        {"subsample": 0.5, "colsample_bytree": 0.6},
        {"colsample_bylevel": 0.6, "colsample_bynode": 0.7, "subsample": 0.9},
        {"subsample": 0.7, "objective": "multi:softprob", "num_class": 3, "num_parallel_tree": 2},
        {"subsample": 0.7, "seed": 5, "seed_per_iteration": True},
    ],
)
def test_folds_share_the_engine(r, params):
    data = rows(300, label=lambda y: np.digitize(y, [-0.5, 1]))
    assert_cv_as_r(r, start(r, 1), HIST | params, data, nrounds=4, nfold=5, stratified=False)
