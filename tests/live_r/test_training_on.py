"""Training on from a model, parameters by round, and the objectives that need more than labels."""

import dataclasses

import numpy as np
import pytest

import pyport
from tests.live_r.boosting import Twin, assert_cv_as_r, assert_training_as_r, start
from tests.samples import FAMILIES, dataset, objective_params

SAMPLING = {"eta": 0.4, "max_depth": 4, "subsample": 0.7, "colsample_bytree": 0.6}


def halves(data):
    train = data.take(range(200))
    return train, {"train": train, "test": data.take(range(200, 300))}


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ({}, {}),
        ({"eval_metric": "mae", "base_score": 3}, {"eta": 0.1, "max_depth": 2}),
        ({"tree_method": "hist", "num_parallel_tree": 2}, {"base_score": 1}),
        ({"objective": "binary:logistic"}, {"objective": "binary:logistic"}),
        ({"objective": "count:poisson"}, {}),
        (objective_params("multi:softprob"), {}),
        ({"booster": "dart", "rate_drop": 0.4}, {}),
        ({"booster": "gblinear", "lambda": 1, "feature_selector": "shuffle"}, {}),
    ],
    ids=str,
)
def test_an_earlier_model_keeps_its_parameters_and_its_log(r, first, then):
    train, evals = halves(dataset(FAMILIES[first.get("objective", "reg:linear")]))
    rng = start(r, 5)
    earlier = assert_training_as_r(r, rng, SAMPLING | first, train, evals, nrounds=4)
    model = assert_training_as_r(r, rng, then, evals["test"], evals, nrounds=3, xgb_model=earlier)
    assert (earlier.ensemble.n_rounds, model.ensemble.n_rounds) == (4, 7)


def test_new_metrics_join_the_earlier_ones(r17):
    (train, evals), rng = halves(dataset()), start(r17, 5)
    earlier = assert_training_as_r(r17, rng, SAMPLING, train, evals, nrounds=2)
    params = {"eval_metric": "mae"}
    model = assert_training_as_r(r17, rng, params, train, evals, nrounds=2, xgb_model=earlier)
    assert list(model.evaluation_log)[:3] == ["iter", "train_rmse", "train_mae"]


@pytest.mark.filterwarnings("ignore:xgb_model stopped early")
@pytest.mark.parametrize("stops", [(None, 2), (2, None), (2, 2), (2, 9)])
@pytest.mark.parametrize("nrounds", [3, 30])
def test_early_stopping_before_and_after(r, stops, nrounds):
    (train, evals), rng = halves(dataset()), start(r, 5)
    first, then = ({"early_stopping_rounds": stop} if stop else {} for stop in stops)
    earlier = assert_training_as_r(r, rng, SAMPLING, train, evals, nrounds=nrounds, **first)
    assert_training_as_r(r, rng, {}, train, evals, nrounds=20, xgb_model=earlier, **then)


@pytest.mark.parametrize("tree_method", ["exact", "hist"])
def test_parameters_by_round(r, tree_method):
    data, params = dataset(), SAMPLING | {"tree_method": tree_method}
    by_round = {"eta": np.linspace(0.5, 0.1, 5), "lambda": np.arange(5.0), "gamma": np.arange(5.0)}
    rng = start(r, 2)
    assert_cv_as_r(r, rng, params, data, nrounds=5, nfold=3, reset_parameters=by_round)
    assert_training_as_r(r, rng, params, data, nrounds=5, reset_parameters=by_round)


def test_stopping_on_a_named_metric(r):
    data = dataset("binary")
    params = SAMPLING | {"objective": "binary:logistic", "eval_metric": ["auc", "logloss"]}
    stopping = {"nrounds": 40, "early_stopping_rounds": 3, "early_stopping_metric": "test-auc"}
    rng = start(r, 2)
    cv = assert_cv_as_r(r, rng, params, data, nfold=3, stratified=False, **stopping)
    assert cv.best_score == cv.evaluation_log["test_auc_mean"].max()
    assert_training_as_r(r, rng, params, *halves(data), **stopping)


@pytest.mark.parametrize("objective", ["rank:pairwise", "rank:ndcg", "rank:map"])
def test_ranking(r, objective):
    data = dataset("binary")
    ranked = pyport.xgb_dmatrix(
        data.matrix, data.label, group=[100, 20, 1, 179], feature_names=data.feature_names
    )
    params = SAMPLING | {"nthread": 1, "objective": objective, "min_child_weight": 0.1}
    assert_training_as_r(r, start(r, 1), params, ranked, {"train": ranked}, nrounds=5)


@pytest.mark.parametrize("noise", ["normal", "logistic", "extreme"])
def test_accelerated_failure_time(r, noise):
    data = dataset("positive")
    upper = np.choose(np.arange(300) % 3, [data.label, 2 * data.label, np.inf])
    data = dataclasses.replace(
        data, label=None, label_lower_bound=data.label, label_upper_bound=upper
    )
    params = SAMPLING | {"objective": "survival:aft", "aft_loss_distribution": noise}
    assert_training_as_r(r, start(r, 1), params, *halves(data), nrounds=5)


def test_an_objective_that_draws_takes_turns_with_the_trees(r):
    rng = start(r, 1)
    noisy = Twin(
        lambda margin, data: (margin - data.label + rng.runif(1), np.ones(len(data))),
        'function(m, d) list(grad = m - getinfo(d, "label") + runif(1), hess = rep(1, length(m)))',
    )
    assert_training_as_r(r, rng, SAMPLING, dataset(), nrounds=4, objective=noisy)
    assert_training_as_r(
        r,
        rng,
        SAMPLING | {"booster": "dart", "rate_drop": 0.5},
        dataset(),
        nrounds=4,
        objective=noisy,
    )


def test_sampling_from_another_generator(r17):
    start(r17, 1)
    r17.eval('set.seed(3, kind = "L\'Ecuyer-CMRG"); NULL')
    try:
        rng = pyport.set_seed(3, kind="L'Ecuyer-CMRG")
        assert_cv_as_r(r17, rng, SAMPLING, dataset(), nrounds=3, nfold=3)
        assert_training_as_r(r17, rng, SAMPLING | {"tree_method": "hist"}, dataset(), nrounds=3)
    finally:
        r17.eval('RNGkind("default"); NULL')
