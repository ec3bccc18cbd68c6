"""Each "identical" in docs/parity.md, for `xgb.cv` followed by `xgb.train` on one stream."""

import numpy as np
import pytest

import pyport
from pyport.boosting import build
from tests.bits import assert_same_bits
from tests.live_r.boosting import (
    Twin,
    assert_cv_as_r,
    assert_same_predictions,
    assert_training_as_r,
    for_r,
    start,
)
from tests.samples import FAMILIES, dataset, objective_params

pytestmark = pytest.mark.filterwarnings("ignore:R's stratified folds are unbalanced")

SAMPLING = {"eta": 0.2, "max_depth": 4, "subsample": 0.7, "colsample_bytree": 0.6}


def assert_as_r(r, params, data, seed=11, nrounds=12, **arguments):
    rng = start(r, seed)
    assert_cv_as_r(r, rng, params, data, nrounds=nrounds, nfold=3, **arguments)
    split = len(data) * 2 // 3
    train, test = data.take(range(split)), data.take(range(split, len(data)))
    evals = {"train": train, "test": test}
    return assert_training_as_r(r, rng, params, train, evals, nrounds=nrounds, **arguments)


@pytest.mark.parametrize("tree_method", ["exact", "hist"])
@pytest.mark.parametrize("weight", [False, True])
@pytest.mark.parametrize("objective", FAMILIES)
def test_objectives(r, objective, weight, tree_method):
    params = SAMPLING | objective_params(objective) | {"tree_method": tree_method}
    if objective == "reg:pseudohubererror":
        params |= {"base_score": 5, "huber_slope": 2.3}
    assert_as_r(r, params, dataset(FAMILIES[objective], weight=weight))


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"subsample": 0.7},  # the report that R and Python agree until sampling is on
        {"colsample_bytree": 0.01},
        SAMPLING | {"seed": 5},
        SAMPLING | {"gamma": 8, "alpha": 0.5, "lambda": 0, "min_child_weight": 4},
        SAMPLING | {"base_score": 4.1, "max_delta_step": 0.9},
        {"max.depth": 2, "learning_rate": 1e-4, "reg_lambda": 1 / 3, "min_split_loss": 2e-5},
        SAMPLING | {"monotone_constraints": [1, -1, 1]},
        SAMPLING | {"monotone_constraints": [-1] * 12, "tree_method": "hist"},
        SAMPLING | {"interaction_constraints": [[0, 1, 2], [3, 4]]},
        SAMPLING | {"tree_method": "hist", "max_bin": 16},
        SAMPLING | {"tree_method": "hist", "grow_policy": "lossguide", "max_leaves": 7},
    ],
    ids=str,
)
@pytest.mark.parametrize("dense", [False, True])
def test_tree_parameters(r, params, dense):
    assert_as_r(r, params, dataset(dense=dense), seed=123)


@pytest.mark.parametrize("objective", ["reg:squarederror", "multi:softprob", "count:poisson"])
@pytest.mark.parametrize("tree_method", ["auto", "hist"])
@pytest.mark.parametrize(
    "levels",
    [
        {"colsample_bylevel": 0.5},
        {"colsample_bynode": 0.5, "colsample_bytree": 1, "max_depth": 7},
        {"colsample_bylevel": 0.8, "colsample_bynode": 0.7, "gamma": 3},
    ],
    ids=str,
)
def test_column_sampling_by_level_and_node(r, levels, tree_method, objective):
    params = SAMPLING | objective_params(objective) | levels | {"tree_method": tree_method}
    assert_as_r(r, params, dataset(FAMILIES[objective], weight=True), nrounds=4)


@pytest.mark.parametrize(
    "params",
    [
        {"booster": "dart", "rate_drop": 0.3},
        {"booster": "dart", "rate_drop": 0.1, "one_drop": 1, "sample_type": "weighted"},
        {"num_parallel_tree": 3},
        {"seed_per_iteration": True},
        {"objective": "reg:absoluteerror"},
        {"objective": "reg:absoluteerror", "tree_method": "hist", "subsample": 1},
        {"objective": "reg:squaredlogerror", "min_child_weight": 0},
        {"objective": "survival:cox"},
        {"colsample_bynode": 0.5, "monotone_constraints": [1, -1]},
        {"colsample_bylevel": 0.5, "interaction_constraints": [[0, 1, 2], [3, 4]]},
        {"colsample_bylevel": 0.5, "grow_policy": "lossguide", "max_leaves": 6},
        {"booster": "gblinear", "feature_selector": "shuffle"},
        {"booster": "gblinear", "feature_selector": "random", "updater": "coord_descent"},
    ],
    ids=str,
)
def test_rarer_settings(r, params):
    assert_as_r(r, SAMPLING | params, dataset("positive"))


@pytest.mark.parametrize(
    "params",
    [
        {"tree_method": "approx"},
        {"sampling_method": "gradient_based"},
        {"objective": "reg:quantileerror", "quantile_alpha": [0.05, 0.5, 0.95]},
        {"objective": "reg:quantileerror", "quantile_alpha": [0.12345, 2 / 3]},
        {"objective": "reg:quantileerror", "quantile_alpha": [2 / 3]},
    ],
    ids=str,
)
def test_settings_of_the_current_version(r32, params):
    assert_as_r(r32, SAMPLING | params, dataset("positive"))


@pytest.mark.parametrize(
    "objective", ["reg:linear", "binary:logistic", "multi:softprob", "reg:gamma"]
)
@pytest.mark.parametrize(
    "params", [{}, {"updater": "coord_descent", "feature_selector": "thrifty", "alpha": 0.01}]
)
def test_linear_booster(r, params, objective):
    params = {"booster": "gblinear", "eta": 0.3, **params, **objective_params(objective)}
    assert_as_r(r, params, dataset(FAMILIES[objective]), early_stopping_rounds=2)


def test_scale_pos_weight(r):
    params = SAMPLING | {"objective": "binary:logistic", "scale_pos_weight": 3.7}
    assert_as_r(r, params, dataset("binary", weight=True))


@pytest.mark.parametrize("objective", ["reg:squarederror", "binary:logistic", "count:poisson"])
def test_offsets(r, objective):
    data = dataset(FAMILIES[objective], weight=True, offset=True)
    assert_as_r(r, SAMPLING | {"objective": objective}, data)


@pytest.mark.parametrize(
    ("objective", "metrics"),
    [
        ("reg:gamma", ["rmse", "mae", "mape", "rmsle", "mphe", "gamma-deviance", "gamma-nloglik"]),
        ("reg:tweedie", ["poisson-nloglik", "tweedie-nloglik@1.2", "tweedie-nloglik@1.75"]),
        ("binary:logistic", ["error", "error@0.3", "auc", "aucpr", "logloss"]),
        ("multi:softprob", ["merror", "auc", "mlogloss"]),
    ],
)
@pytest.mark.parametrize("weight", [False, True])
def test_metrics_on_more_rows_than_one_block(r, objective, metrics, weight):
    params = SAMPLING | objective_params(objective) | {"eval_metric": metrics}
    assert_as_r(r, params, dataset(FAMILIES[objective], 7000, 5, weight=weight), nrounds=3)


@pytest.mark.parametrize("n_columns", [1, 2, 3, 4001, 66_000])
def test_column_shuffle_at_every_width(r17, n_columns):
    """Past 4,000 columns draws get rejected, and past 65,535 the shuffle changes its method."""
    params = {"colsample_bytree": 0.5, "max_depth": 1}
    assert_as_r(r17, params, dataset(n_rows=12, n_columns=n_columns), nrounds=2)


@pytest.mark.parametrize("stratified", [None, True, False])
@pytest.mark.parametrize("objective", [None, "reg:squarederror", "binary:logistic"])
@pytest.mark.parametrize(
    ("family", "nfold"), [("binary", 5), ("binary", 103), ("real", 5), ("real", 40)]
)
def test_folds(r, family, nfold, objective, stratified):
    family = "binary" if objective == "binary:logistic" else family
    params = {"max_depth": 1} | ({"objective": objective} if objective else {})
    arguments = {} if stratified is None else {"stratified": stratified}
    assert_cv_as_r(
        r, start(r, 3), params, dataset(family, 103), nrounds=1, nfold=nfold, **arguments
    )


def test_classes_are_dealt_in_alphabetical_order(r):
    """Class 10 comes before class 2."""
    data = pyport.xgb_dmatrix(dataset().matrix, np.arange(300) % 12)
    params = {"objective": "multi:softmax", "num_class": 12, "max_depth": 1}
    assert_cv_as_r(r, start(r, 3), params, data, nrounds=1, nfold=4)


def test_supplied_folds(r):
    folds = [range(100, 150), [299, 5, 150, 7], range(200, 280)]
    earlier = [range(100), range(8, 150), range(200)]
    rng = start(r, 8)
    assert_cv_as_r(r, rng, SAMPLING, dataset(), nrounds=5, folds=folds, metrics=["mae", "rmse"])
    assert_cv_as_r(r, rng, SAMPLING, dataset(), nrounds=5, folds=folds, train_folds=earlier)


@pytest.mark.parametrize(
    ("objective", "metric", "arguments"),
    [
        ("reg:squarederror", "mae", {}),
        ("reg:squarederror", "mae", {"maximize": True}),
        ("binary:logistic", "auc", {}),
        ("multi:softprob", "mlogloss", {}),
        ("count:poisson", "poisson-nloglik", {}),
    ],
)
def test_early_stopping(r, tmp_path, objective, metric, arguments):
    params = SAMPLING | objective_params(objective) | {"eta": 0.6, "eval_metric": metric}
    data = dataset(FAMILIES[objective])
    model = assert_as_r(r, params, data, nrounds=200, early_stopping_rounds=4, **arguments)
    assert model.best_iteration == len(model.evaluation_log) - 4

    pyport.xgb_save(model, tmp_path / "model.ubj")
    loaded = pyport.xgb_load(tmp_path / "model.ubj")
    every_round = "c(1, 1)" if r.r_xgboost == "1.7" else '"all"'
    best, last = r.eval(
        f"list(predict_in_r(model, d), predict_in_r(model, d, iterationrange = {every_round}))",
        d=for_r(data),
    )
    assert_same_predictions(loaded.predict(data), best)
    assert_same_predictions(loaded.predict(data, rounds="all"), last)
    assert (best != last).any()


def test_mape_is_maximized_as_in_r(r):
    with pytest.warns(pyport.PyportWarning, match="takes mape for map"):
        assert_as_r(
            r, SAMPLING | {"eval_metric": "mape"}, dataset("positive"), early_stopping_rounds=3
        )


PINBALL = Twin(
    lambda margin, data: (np.where(data.label > margin, -0.9, 0.1), np.ones(len(data))),
    """function(margin, data) {
      list(grad = ifelse(getinfo(data, "label") > margin, -0.9, 0.1), hess = rep(1, length(margin)))
    }""",
)
# xgboost makes no draw for a row whose hessian is negative, and hist drops a zero gradient.
ERRATIC = Twin(
    lambda margin, data: (np.round(margin - data.label), np.where(data.label > 9, -0.1, 1)),
    """function(margin, data) {
      label <- getinfo(data, "label")
      list(grad = round(margin - label), hess = ifelse(label > 9, -0.1, 1))
    }""",
)
WORST_ERROR = Twin(
    lambda margin, data: ("worst", np.abs(margin - data.label).max() / 3),
    """function(margin, data) {
      list(metric = "worst", value = max(abs(margin - getinfo(data, "label"))) / 3)
    }""",
)


@pytest.mark.parametrize("tree_method", ["exact", "hist"])
@pytest.mark.parametrize("objective", [PINBALL, ERRATIC])
def test_custom_objective_and_metric(r, objective, tree_method):
    params = SAMPLING | {"tree_method": tree_method}
    assert_as_r(r, params, dataset(), objective=objective, custom_metric=WORST_ERROR)


def test_early_stopping_on_a_custom_metric(r):
    stopping = {"early_stopping_rounds": 3, "maximize": False}
    model = assert_as_r(r, SAMPLING, dataset(), nrounds=80, custom_metric=WORST_ERROR, **stopping)
    assert len(model.evaluation_log) < 80


def test_pseudo_huber_stuck_at_its_start_is_flagged(r17):
    data = dataset()
    far_away = pyport.xgb_dmatrix(data.matrix, 1e5 * data.label + 1e7)
    with pytest.warns(pyport.PyportWarning, match="no tree has a split"):
        model = assert_as_r(r17, {"objective": "reg:pseudohubererror"}, far_away)
    assert set(model.predict(far_away)) == {0.5}


def test_the_build_probe_expects_what_r_samples(r32):
    x, label = build.probe_data()
    columns = r32.eval(
        """data <- xgboost::xgb.DMatrix(matrix(x, length(label)), label = label)
        trees <- xgboost::xgb.model.dt.tree(xgboost::xgb.train(params, data, 8))
        as.integer(trees$Feature[trees$Node == 0])""",
        x=x,
        label=label,
        params=build.PROBE_PARAMS,
    )
    assert_same_bits(columns, build.COLUMNS_IN_R)
