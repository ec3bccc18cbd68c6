"""What `pyport.testing` accepts. test_mistakes.py shows what it rejects."""

import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from scipy import sparse

import pyport
from pyport.testing import Recording, assert_matches
from tests.golden.cases import FIXTURES, SMALL, write_policies

GOLDEN = FIXTURES / "regression-3.2"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return pyport.run(write_policies(tmp_path_factory.mktemp("data")), SMALL["regression-3.2"])


def with_gaps(run):
    dense = run.prepared.data.matrix.toarray()
    return np.where(dense == 0, np.nan, dense)


def estimator(run):
    params = {**run.settings.params, "random_state": Recording.load(GOLDEN).about["training_seed"]}
    named = pd.DataFrame(with_gaps(run)).add_prefix("column ")
    return xgb.XGBRegressor(n_estimators=25, n_jobs=1, **params).fit(named, run.prepared.data.label)


@pytest.mark.parametrize(
    ("stage", "value"),
    [
        ("table", lambda run: run.prepared.table.astype({"region": object})),
        ("matrix", lambda run: run.prepared.data),
        ("matrix", lambda run: run.prepared.data.to_xgboost()),
        ("matrix", lambda run: sparse.csc_matrix(run.prepared.data.matrix)),
        ("matrix", lambda run: with_gaps(run).astype(np.float32)),
        ("matrix", lambda run: pd.DataFrame(with_gaps(run), columns=run.model.feature_names)),
        ("folds", lambda run: run.cv),
        ("folds", lambda run: [rows.tolist() for rows in run.cv.folds]),
        ("cv log", lambda run: run.cv),
        ("cv log", lambda run: run.cv.evaluation_log[["test_mae_mean"]]),
        ("model", lambda run: run.model),
        ("model", estimator),
        ("predictions", lambda run: pd.Series(run.predictions, index=range(5, 305))),
        ("predictions", lambda run: run.model.prediction_table(run.predictions)),
        ("importance", lambda run: run.model.booster),
        ("importance", lambda run: run.importance),
        ("leaf depths", lambda run: run.model.booster),
        ("partial dependence", lambda run: run.partial_dependence),
        ("partial dependence", lambda run: run.partial_dependence["prediction"].tolist()),
        ("partial dependence", lambda run: run),
    ],
)
def test_what_users_have_is_compared(run, stage, value):
    assert_matches(GOLDEN, stage, value(run))
    with pytest.raises(AssertionError, match=f"first at {stage}"):
        assert_matches(FIXTURES / "poisson-1.7", stage, altered(value(run), stage))


def altered(value, stage):
    return value[1:] if stage == "table" else value  # every case has the same table


@pytest.mark.parametrize(
    ("stage", "value", "message"),
    [
        ("forecast", [1], "no stage 'forecast'; choose from 'table', 'matrix'"),
        ("model", [1], "this list holds nothing of model"),
        ("predictions", 3, "this int holds nothing of predictions"),
        ("matrix", pd.DataFrame({"x": ["text"]}), "cannot take this DataFrame for matrix"),
    ],
)
def test_a_value_that_cannot_be_the_stage_is_an_error_and_not_a_pass(stage, value, message):
    with pytest.raises(pyport.InputError, match=message):
        assert_matches(GOLDEN, stage, value)
