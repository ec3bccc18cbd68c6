"""Training on every objective, and the linear booster, against R."""

from dataclasses import replace

import numpy as np
import pytest

import pyport
from tests.live_r.boosting import assert_cv_as_r, assert_training_as_r, start
from tests.live_r.losses import CASES, rows_of, train_as_r


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_trees(r, case, weighted):
    train_as_r(r, case, weighted=weighted, max_depth=4, subsample=0.8, min_child_weight=0.1)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("settings", [{}, {"subsample": 0.6}, {"num_parallel_tree": 3}])
def test_hist_makes_medians_of_the_leaves(r, weighted, settings):
    train_as_r(r, "absolute", weighted=weighted, tree_method="hist", **settings)


@pytest.mark.parametrize("case", ["aft normal", "aft logistic", "aft extreme"])
def test_aft_far_from_the_bounds(r, case):
    rng, data = np.random.default_rng(1), rows_of("bounds", 400, weighted=False)
    offsets = rng.normal(size=len(data)) * 10 ** rng.uniform(0, 3.3, len(data))
    data = replace(data, base_margin=offsets.round())
    params = CASES[case][0] | {"min_child_weight": 0, "max_depth": 8}
    assert_training_as_r(r, start(r, 1), params, data, {"train": data}, nrounds=3)


@pytest.mark.parametrize("objective", ["rank:pairwise", "rank:ndcg", "rank:map"])
def test_rows_without_groups_are_one_group(r, objective):
    settings = {"objective": objective, "eval_metric": "ndcg@20", "min_child_weight": 0}
    train_as_r(r, "logistic", weighted=False, **settings)


@pytest.mark.parametrize("case", CASES)
def test_linear_booster(r17, case):
    by_row = not CASES[case][0]["objective"].startswith("rank:")
    train_as_r(r17, case, weighted=by_row, booster="gblinear", eta=0.2)


@pytest.mark.parametrize("case", ["squared", "softprob"])
@pytest.mark.parametrize(
    ("updater", "selector", "top_k"),
    [
        *(("shotgun", selector, 0) for selector in ("cyclic", "shuffle")),
        *(("coord_descent", selector, 0) for selector in ("cyclic", "shuffle", "random")),
        *(("coord_descent", selector, k) for selector in ("greedy", "thrifty") for k in (0, 2)),
    ],
)
def test_feature_selectors(r17, case, updater, selector, top_k):
    settings = {"updater": updater, "feature_selector": selector, "top_k": top_k}
    train_as_r(r17, case, booster="gblinear", alpha=0.02, reg_lambda=0.1, **settings)


def test_folds_take_turns_at_the_shuffle(r17):
    params = {"booster": "gblinear", "feature_selector": "shuffle"}
    data = rows_of("real", 120, weighted=False)
    assert_cv_as_r(r17, start(r17, 2), params, data, nrounds=5, nfold=3)


def test_thrifty_orders_equal_steps_as_r_does(r17):
    rng = np.random.default_rng(1)
    x = np.tile(rng.normal(size=(80, 15)), 4)
    data = pyport.xgb_dmatrix(x, x[:, :15].sum(axis=1))
    params = {"booster": "gblinear", "updater": "coord_descent", "feature_selector": "thrifty"}
    assert_training_as_r(r17, start(r17, 1), params | {"alpha": 0.3}, data, nrounds=4)
