"""What `pyport.testing` accepts. test_mistakes.py shows what it rejects."""

import re

import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from scipy import sparse

import pyport
from pyport.testing import Recording, assert_matches
from pyport.verify import Stage
from pyport.verify.parts import table_parts
from tests.golden.cases import FIXTURES, SMALL, write_policies

GOLDEN = FIXTURES / "regression-3.2"
FORMAT_1 = "tests/unit/promises/recordings_format_1"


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


def one_step_up(values):
    values = np.array(values, np.float32)
    place = np.flatnonzero(np.isfinite(values))[-1]
    values.flat[place] = np.nextafter(values.flat[place], np.float32(np.inf))
    return values


def with_config(run, old, new):
    model = run.model.booster.save_raw("json").decode()
    changed, count = re.subn(old, new, model)
    assert count == 1
    return xgb.Booster(model_file=bytearray(changed.encode()))


@pytest.mark.parametrize(
    ("stage", "value", "place"),
    [
        ("matrix", lambda run: one_step_up(with_gaps(run)), "1 step in float32"),
        ("matrix", lambda run: with_gaps(run).astype(np.float16), "row 1, column 11"),
        ("predictions", lambda run: one_step_up(run.predictions), "1 step in float32"),
        ("predictions", lambda run: run.predictions.astype(np.float16), "row 1"),
        ("cv log", lambda run: run.cv.evaluation_log[["iter"]], "name of column 2"),
        ("model", lambda run: with_config(run, '"base_score":".*?"', '"base_score":"1E3"'), "1000"),
        ("model", lambda run: with_config(run, "reg:squarederror", "reg:squaredlogerror"), "log"),
        ("table", lambda run: run.prepared.table.astype({"claims": int}), "'double'"),
        ("table", lambda run: run.prepared.table.astype({"region": "category"}), "'character'"),
    ],
)
def test_a_near_miss_fails(run, stage, value, place):
    with pytest.raises(AssertionError, match=f"(?s)first at {stage}.*{place}"):
        assert_matches(GOLDEN, stage, value(run))


def test_level_order_counts():
    def table(*levels):
        return pd.DataFrame({"size": pd.Categorical(["low", "high"], levels)})

    stages = [Stage("table", table_parts(table("low", "high")))]
    recording = Recording({"settings": {"r_xgboost": "3.2"}}, stages)
    assert_matches(recording, "table", table("low", "high"))
    for other in (table("high", "low"), table("low", "high", "unused")):
        with pytest.raises(AssertionError, match=r"column 1, position \d, level"):
            assert_matches(recording, "table", other)


@pytest.mark.parametrize("folder", [FIXTURES, FIXTURES.parent / FORMAT_1])
@pytest.mark.parametrize("release", ["1.7", "3.2"])
def test_the_entries_of_a_scripts_dmatrix_count(tmp_path, folder, release):
    recording = Recording.load(folder / f"script-{release}")
    x = pyport.data_matrix(pyport.read_csv_base(write_policies(tmp_path)).iloc[:, :6])
    x = x.matrix.toarray()[pyport.set_seed(2024).sample(300, 210) - 1]
    assert_matches(recording, "xgb.DMatrix, line 10", x)
    for other in (one_step_up(x), np.full(x.shape, 99.0)):
        with pytest.raises(AssertionError, match="in its entries"):
            assert_matches(recording, "xgb.DMatrix, line 10", other)
