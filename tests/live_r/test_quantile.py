"""The pinball loss, the raw xgboost engine and the custom objective, against R."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyport
from pyport import InputError, PyportWarning, RError
from pyport.quantile import QuantileRegressor, pinball_gradient, pinball_loss, pinball_objective
from tests.bits import assert_same_bits
from tests.live_r.boosting import Twin, assert_same_predictions, assert_training_as_r, for_r, start
from tests.samples import dataset
from tests.unit.quantile import laws

ARGUMENTS = "y, matrix(p, nrow = length(y)), q, weights = w"


@pytest.fixture(scope="module")
def base_r(r32):
    r32.source("pinball.R")
    return r32


@given(case=laws.cases(laws.on_grid | st.floats(-1e9, 1e9)), factor=st.floats(0.1, 10))
def test_the_loss_and_its_gradient(base_r, case, factor):
    weights = case.weights * factor
    total, each, gradient = base_r.eval(
        f"list(pinball_loss({ARGUMENTS}), pinball_loss({ARGUMENTS}, per_quantile = TRUE), "
        f"pinball_gradient({ARGUMENTS}))",
        y=case.target,
        p=case.predictions.ravel(order="F"),
        q=case.quantiles,
        w=weights,
    )
    assert_same_bits([pinball_loss(*case.arguments, weights=weights)], total)
    assert_same_bits(pinball_loss(*case.arguments, weights=weights, per_quantile=True), each)
    assert_same_bits(pinball_gradient(*case.arguments, weights=weights).ravel(order="F"), gradient)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("1:4, 1:2, 0.5", "a row of predictions per target"),
        ("1:2, 1:2, c(0.1, 0.9)", "a column per quantile"),
        ("c(1, NA), 1:2, 0.5", "target must not be missing"),
        ("1:2, c(1, NaN), 0.5", "predictions must not be missing"),
        ("1:2, 1:2, 1", "between 0 and 1"),
        ("1:2, 1:2, NA", "between 0 and 1"),
        ("1:2, 1:2, 0.5, weights = 1", "one weight per row"),
        ("1:2, 1:2, 0.5, weights = c(-1, 2)", "not negative"),
    ],
)
def test_r_refuses_what_it_would_recycle_or_pass_on(base_r, arguments, message):
    with pytest.raises(RError, match=message):
        base_r.eval(f"pinball_loss({arguments})")


@pytest.mark.parametrize(
    ("quantiles", "dense", "changes"),
    [
        ([0.05, 0.5, 0.95], False, {}),
        ([0.9], True, {"nrounds": 30}),
        ([2 / 3], False, {"nrounds": 30}),
        ([0.12345, 1 / 3, 0.99985], True, {"nrounds": 30, "max.depth": 6, "colsample_bynode": 0.5}),
    ],
)
def test_the_raw_engine(r32, quantiles, dense, changes):
    data = dataset(dense=dense)
    # The call that docs/quantiles.md gives.
    params = {
        "eta": 0.05,
        "max_depth": 3,
        "min_child_weight": 5,
        "subsample": 0.5,
        "colsample_bytree": 0.8,
    }
    params |= {"objective": "reg:quantileerror", "quantile_alpha": np.array(quantiles)}
    params |= {name.replace(".", "_"): value for name, value in changes.items()}
    arguments = {"nrounds": params.pop("nrounds", 300)}
    start(r32, 7)
    expected = r32.eval("train_in_r(p, d, list(), a)", p=params, d=for_r(data), a=arguments)

    x = data.matrix.toarray() if dense else data.matrix
    model = QuantileRegressor(
        quantiles, engine="xgboost", calibration="none", params=changes, seed=7
    )
    predictions = model.fit(x, data.label).predict(x)
    assert predictions.size == expected["predictions"].size
    assert_same_predictions(predictions, expected["predictions"])


@pytest.mark.parametrize("weight", [False, True])
def test_quantile_09_by_a_custom_objective(r, weight):
    r.source("pinball.R")
    data = dataset(weight=weight)
    params = {"eta": 0.5, "max_depth": 2, "subsample": 0.7, "base_score": 9}
    objective = Twin(pinball_objective(0.9), "pinball_objective(0.9)")
    model = assert_training_as_r(r, start(r, 3), params, data, nrounds=100, objective=objective)
    predictions = model.predict(data)
    assert 0.85 < np.average(data.label <= predictions, weights=data.weight) < 0.95
    assert predictions.std() > 0.3 * data.label.std()


def test_1_7_has_no_quantile_objective(r17):
    params, data = {"objective": "reg:quantileerror", "quantile_alpha": 0.9}, dataset()
    rng = start(r17, 1)
    with pytest.raises(RError, match="Unknown objective"):
        r17.eval("train_in_r(p, d, list(), list(nrounds = 2))", p=params, d=for_r(data))
    with pytest.raises(InputError, match="reg:quantileerror"):
        pyport.xgb_train(params, data, 2, rng=rng, r_xgboost="1.7")


def test_a_pseudo_huber_stand_in_stays_at_its_start_and_is_flagged(r):
    """Far from the labels its hessian is nearly 0, and no node reaches `min_child_weight`."""
    data = dataset()
    data = dataclasses.replace(data, label=np.round(1000 + 10 * data.label))
    params = {"objective": "reg:pseudohubererror", "base_score": 0.5}
    with pytest.warns(PyportWarning, match="no tree has a split"):
        model = assert_training_as_r(r, start(r, 1), params, data, nrounds=5)
    assert (model.predict(data) == 0.5).all()
