"""Rows and columns reach the model as they were meant, or not at all."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import pyport
from pyport.quantile import QuantileRegressor
from tests.bits import assert_same_bits
from tests.command import exit_code
from tests.tables import houses

NAMES = {"quality": "overall quality", "area": "1st area[m²]", "frontage": "if"}


@pytest.fixture(scope="module")
def table():
    return houses(100)


@pytest.fixture(scope="module")
def x(table):
    return table[list(NAMES)].rename(columns=NAMES)


def train(data, **arguments):
    return pyport.xgb_train({"max_depth": 3}, data, 4, rng=pyport.set_seed(1), **arguments)


@pytest.fixture(scope="module")
def model(table, x):
    return train(pyport.xgb_dmatrix(x, table["price"]))


@pytest.mark.parametrize("rows", [slice(20, None), slice(80)])
@pytest.mark.parametrize("field", ["label", "weight", "base_margin"])
def test_a_vector_of_another_table_is_refused(table, rows, field):
    design = pyport.sparse_model_matrix(table.iloc[rows], target="price")
    vectors = {"label": table["price"].iloc[rows], field: table["price"]}
    with pytest.raises(pyport.InputError, match="100 values for 80 rows"):
        pyport.xgb_dmatrix(design, **vectors)
    with pytest.raises(pyport.InputError, match="100 values for 80 rows"):
        QuantileRegressor().fit(design, table["price"])


def test_after_rows_are_omitted_only_the_two_lengths_fit(table):
    with pytest.warns(pyport.PyportWarning, match="na.omit drops"):
        design = pyport.sparse_model_matrix(table.iloc[:90], "price ~ .")
    with pytest.raises(pyport.InputError, match="100 values"):
        pyport.xgb_dmatrix(design, table["price"])


def as_polars(frame):
    return pl.DataFrame({name: column.to_numpy() for name, column in frame.items()})


@pytest.mark.parametrize(
    "form",
    [
        lambda x: x,
        as_polars,
        pyport.xgb_dmatrix,
        lambda x: pyport.xgb_dmatrix(as_polars(x)),
        lambda x: pyport.xgb_dmatrix(x.to_numpy(), feature_names=list(x)),
        lambda x: pyport.xgb_dmatrix(sparse.csr_array(x.to_numpy()), feature_names=list(x)),
    ],
)
def test_named_columns_are_scored_by_name(table, x, model, form):
    expected = model.predict(x.to_numpy())
    assert (expected != model.predict(x.to_numpy()[:, ::-1])).any()
    by_array = train(pyport.xgb_dmatrix(x.to_numpy(), table["price"], feature_names=list(x)))
    for each in (model, by_array):
        assert_same_bits(each.predict(form(x.iloc[:, ::-1])), expected)
        with pytest.raises(pyport.InputError, match="'if'"):
            each.predict(form(x.rename(columns={"if": "other"})))


def test_an_evaluation_set_is_matched_by_name(table, x):
    data = pyport.xgb_dmatrix(x, table["price"])
    forms = {"reversed": x.iloc[:, ::-1], "unnamed": x.to_numpy()}
    evals = {name: pyport.xgb_dmatrix(form, table["price"]) for name, form in forms.items()}
    log = train(data, evals={"own": data, **evals}).evaluation_log
    assert_same_bits(log["reversed_rmse"], log["own_rmse"])
    assert_same_bits(log["unnamed_rmse"], log["own_rmse"])


def test_a_model_without_names_takes_columns_by_position(table, x, model):
    unnamed = train(pyport.xgb_dmatrix(pd.DataFrame(x.to_numpy()), table["price"]))
    assert unnamed.feature_names == ("f0", "f1", "f2")
    assert_same_bits(unnamed.predict(pyport.xgb_dmatrix(x)), model.predict(x))


def test_a_numeric_table_keeps_its_names_everywhere(x, model, tmp_path):
    assert model.feature_names == tuple(x)
    assert set(pyport.xgb_importance(model)["Feature"]) <= set(x)
    assert list(pyport.shap_values(model, x, by_column=True))[:-1] == list(x)
    curve = pyport.Explainer(model, x).partial_dependence("overall quality", grid=[5])
    held = model.predict(x.assign(**{"overall quality": 5})).mean()
    assert curve["prediction"][0] == pytest.approx(held, rel=1e-6)

    pyport.xgb_save(model, saved := tmp_path / "model.ubj")
    x.iloc[:, ::-1].to_csv(rows := tmp_path / "rows.csv", index=False)
    assert exit_code("predict", saved, rows, "--out", tmp_path / "scores.csv") == 0
    scores = np.loadtxt(tmp_path / "scores.csv", skiprows=1)
    assert_same_bits(scores, model.predict(x))
    assert exit_code("explain", saved, rows, "--shap", "--out", tmp_path / "curves") == 0


def test_nullable_columns_and_masks_are_missing_values():
    frame = pd.DataFrame(
        {"n": pd.array([1, None], dtype="Int32"), "ok": pd.array([None, True], dtype="boolean")}
    )
    expected = [[1, np.nan], [np.nan, 1]]
    assert_same_bits(pyport.xgb_dmatrix(frame).matrix.toarray(), expected)
    masked = np.ma.masked_equal([[1, 9], [9, 1]], 9)
    assert_same_bits(pyport.xgb_dmatrix(masked).matrix.toarray(), expected)


def test_training_needs_a_label_and_a_table_of_numbers(table, x):
    with pytest.raises(pyport.InputError, match="no label"):
        train(pyport.xgb_dmatrix(x))
    with pytest.raises(pyport.InputError, match=r"'district' .* encode the table"):
        pyport.xgb_dmatrix(table[["area", "district"]], table["price"])


def test_codes_from_another_table_draw_a_warning(table):
    model = train(pyport.xgb_dmatrix(pyport.data_matrix(table, target="price"), table["price"]))
    with pytest.warns(pyport.PyportWarning, match="levels of '.*' have other numbers"):
        model.predict(pyport.data_matrix(table.head(5), target="price"))


def test_a_release_is_stated_once(table, x):
    data, params = pyport.xgb_dmatrix(x, table["price"]), {"subsample": 0.5}
    once, each_time = pyport.RSetup("1.7").set_seed(1), pyport.set_seed(1)
    pyport.xgb_cv(params, data, 2, 3, rng=once)
    pyport.xgb_cv(params, data, 2, 3, rng=each_time, r_xgboost="1.7")
    model = pyport.xgb_train(params, data, 2, rng=once.copy())
    stated = pyport.xgb_train(params, data, 2, rng=each_time, r_xgboost="1.7")
    assert model.r_xgboost == "1.7"
    assert_same_bits(model.predict(x), stated.predict(x))
    with pytest.warns(pyport.ParityWarning, match=r"follows R xgboost 3\.2.*followed 1\.7"):
        pyport.xgb_train(params, data, 2, rng=each_time)
