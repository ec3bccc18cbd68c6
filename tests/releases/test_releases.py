"""Each release against its own R."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import pyport
from pyport.errors import NotPortedError
from pyport.verify.which_r import platforms_of
from tests.bits import assert_same_bits
from tests.golden.cases import CLASSICS, OTHER_SMALL, release_of
from tests.live_r.boosting import Twin, assert_cv_as_r, assert_training_as_r, for_r, start
from tests.live_r.test_core import LABELS, assert_nodes_as_r, generated_training
from tests.live_r.test_goldens import assert_fresh
from tests.releases.conftest import RELEASES

pytestmark = pytest.mark.filterwarnings(
    "ignore:no tree has a split", "ignore:R's stratified folds are unbalanced"
)

SAMPLED = {"max_depth": 3, "subsample": 0.7, "colsample_bytree": 0.6}
SPREAD = Twin(
    lambda scores, _: ("spread", np.ptp(scores)),
    'function(scores, rows) list(metric = "spread", value = diff(range(scores)))',
)
SQUARED = Twin(
    lambda margins, rows: (margins - rows.label, np.ones(len(rows))),
    """function(margins, rows) {
      list(grad = margins - getinfo(rows, "label"), hess = rep(1, nrow(rows)))
    }""",
)


def rows(objective="reg:squarederror", seed=1, n=150):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 6)).round(1)
    y = x[:, 0] + x[:, 1] * x[:, 2] + rng.normal(size=n)
    x[rng.random(x.shape) < 0.1] = np.nan
    return pyport.xgb_dmatrix(x, LABELS.get(objective, np.asarray)(y))


def params_for(objective):
    classes = {"num_class": 3} if objective.startswith("multi") else {}
    return SAMPLED | {"objective": objective} | classes


def release(r):
    return pyport.RSetup(r.r_xgboost).release


def refused_if(condition, setting):
    return pytest.raises(NotPortedError, match=setting) if condition else contextlib.nullcontext()


def test_the_goldens_are_fresh(r, tmp_path):
    cases = [case for case in OTHER_SMALL | CLASSICS if release_of(case) == r.r_xgboost]
    assert cases
    for case in cases:
        assert_fresh(case, tmp_path, r)


def test_the_shuffle_is_that_of_the_gcc_that_built_it(r):
    found = platforms_of(r, r.r_xgboost)
    assert found[0] == "linux"
    assert {"gcc4", "gcc7", "gcc11", "macos"} & set(found) == {release(r).linux_shuffle}


@given(st.integers(0, 2**32 - 1))
def test_generated_trainings(r, seed):
    on_r_stream = release(r).samples_from_r
    params, data = generated_training(seed, "1.7" if on_r_stream else "3.2")
    params.setdefault("tree_method", "exact")
    if params["objective"] == "reg:tweedie":  # 0.90 loses the name of its default metric
        params["eval_metric"] = "mae"
    if r.r_xgboost == "1.6" and data.feature_weights is not None:  # R stops if it samples twice
        params |= {"colsample_bytree": 1, "colsample_bylevel": 1}
    try:
        pyport.xgb_train(params, data, 1, rng=pyport.RSetup(r.r_xgboost).set_seed(1))
    except NotPortedError:
        reject()
    assert_nodes_as_r(r, seed, params, data)


@pytest.mark.parametrize(
    "objective",
    ["reg:squarederror", "reg:linear", "binary:logistic", "multi:softprob", "reg:gamma"],
)
@pytest.mark.parametrize("stratified", [{}, {"stratified": True}, {"stratified": False}], ids=str)
def test_cv_with_default_metrics(r, objective, stratified):
    arguments = {"nrounds": 30, "nfold": 4, "early_stopping_rounds": 2, **stratified}
    assert_cv_as_r(r, start(r, 5), params_for(objective), rows(objective), **arguments)


def test_cv_of_a_forest_without_an_objective(r):
    params = SAMPLED | {"num_parallel_tree": 2}
    assert_cv_as_r(r, start(r, 5), params, rows("binary:logistic"), nrounds=5, nfold=3)


@pytest.mark.parametrize("metric", ["auc", "aucpr", "error", "logloss"])
def test_early_stopping_and_importance(r, metric):
    params = params_for("binary:logistic") | {"eval_metric": metric, "eta": 0.8}
    data, held = rows("binary:logistic"), {"test": rows("binary:logistic", seed=2)}
    assert_training_as_r(r, start(r, 3), params, data, held, nrounds=40, early_stopping_rounds=3)


@pytest.mark.parametrize("objective", ["reg:squarederror", "binary:logistic", "multi:softprob"])
@pytest.mark.parametrize(
    ("setting", "refused_by"),
    [
        ({"booster": "gblinear"}, ["2.1"]),
        ({"booster": "dart", "rate_drop": 0.3}, ["0.90", "2.1"]),
        ({"tree_method": "exact"}, ["2.1"]),
        ({"tree_method": "approx"}, [name for name in RELEASES if name < "3"]),
    ],
    ids=["gblinear", "dart", "exact", "approx"],
)
def test_other_boosters_and_methods(r, objective, setting, refused_by):
    params, data = params_for(objective) | setting, rows(objective)
    with refused_if(r.r_xgboost in refused_by, next(iter(setting.values()))):
        assert_training_as_r(r, start(r, 3), params, data, {"train": data}, nrounds=4)
        assert_cv_as_r(r, start(r, 3), params, data, nrounds=3, nfold=3)


def test_functions_written_in_r(r):
    data = rows("binary:logistic")
    shared = {"nrounds": 4, "custom_metric": SPREAD, "evals": {"train": data}}
    assert_training_as_r(r, start(r, 3), params_for("binary:logistic"), data, **shared)
    assert_training_as_r(r, start(r, 3), SAMPLED, data, objective=SQUARED, **shared)


@pytest.mark.parametrize("name", ["eta", "gamma", "min_child_weight", "lambda", "alpha"])
def test_parameters_that_change_by_round(r, name):
    schedule = {name: [0.5, 4, 0.1]}
    with refused_if(r.r_xgboost == "0.90" and name != "eta", "reset_parameters other than eta"):
        assert_training_as_r(r, start(r, 3), SAMPLED, rows(), nrounds=3, reset_parameters=schedule)


@pytest.mark.parametrize("objective", ["reg:squarederror", "binary:logistic"])
@pytest.mark.parametrize("again", [True, False], ids=["parameters again", "no parameters"])
def test_training_on_from_a_model(r, objective, again):
    rng, data = start(r, 3), rows(objective)
    params = params_for(objective) | {"eval_metric": "mae", "scale_pos_weight": 2}
    shared = {"nrounds": 4, "evals": {"train": data}}
    model = assert_training_as_r(r, rng, params, data, **shared)
    with refused_if(r.r_xgboost == "0.90", "xgb_model"):
        assert_training_as_r(r, rng, params if again else {}, data, xgb_model=model, **shared)


@pytest.mark.parametrize("kind", ["predleaf", "predcontrib", "predinteraction"])
def test_what_else_predict_gives(r, kind):
    data = rows(n=40)
    model = assert_training_as_r(r, start(r, 3), SAMPLED, data, nrounds=4)
    if kind != "predleaf" and r.r_xgboost == "0.90":
        with pytest.raises(NotPortedError, match="predcontrib and predinteraction"):
            model.predict(data, **{kind: True})
        return
    found = r.eval(
        f"x <- predict_in_r(model, d, {kind} = TRUE); list(x, colnames(x))", d=for_r(data)
    )
    assert_same_bits(model.predict(data, **{kind: True}).ravel(order="F"), found[0] * 1.0)
    assert kind == "predleaf" or found[1][-1] == release(r).baseline_column
