"""`as.matrix`, `missing` and `xgboost()` as scripts write them, against live R."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import pyport
from tests.bits import assert_same_bits
from tests.tables import write_houses

NUMBERS = ["quality", "area", "frontage", "basement", "fireplaces"]
SAMPLED = {"subsample": 0.6, "colsample_bytree": 0.7, "max_depth": 3}

pytestmark = pytest.mark.filterwarnings("ignore:R xgboost 1.7 takes NA:pyport.PyportWarning")


@pytest.fixture
def path(tmp_path):
    return write_houses(tmp_path / "houses.csv", 150)


def in_r(r, path, code):
    """The values of `code`, and the stream's state, with `x` the integer matrix of `NUMBERS`."""
    script = f"""library(xgboost); d <- read.csv(path); d[numbers] <- lapply(d[numbers], as.integer)
    x <- as.matrix(d[numbers]); set.seed(3); list(as.numeric({{{code}}}), .Random.seed)"""
    return r.eval(script, path=path, numbers=NUMBERS, params=SAMPLED)


def integers(path):
    table = pyport.read_csv_base(path)
    return table.astype(dict.fromkeys(NUMBERS, "Int32"))


def test_a_numeric_table_is_as_matrix_with_its_integer_na(r, path):
    code = "predict(xgb.train(params, xgb.DMatrix(x, label = d$price), 5), x)"
    expected, state = in_r(r, path, code)
    table, rng = integers(path), pyport.RSetup(r.r_xgboost).set_seed(3)
    assert table["frontage"].hasnans
    model = pyport.xgb_train(
        SAMPLED, pyport.xgb_dmatrix(table[NUMBERS], table["price"]), 5, rng=rng
    )
    assert_same_bits(model.predict(table.iloc[:, ::-1]), expected)
    assert_same_bits(rng.random_seed, state)


@pytest.mark.parametrize("stored", ["x + 0", "x", "as(x + 0, 'CsparseMatrix')"])
@pytest.mark.parametrize("missing", [0, 2])
def test_missing(r, path, stored, missing):
    code = f"""library(Matrix); dm <- xgb.DMatrix({stored}, label = d$price, missing = {missing})
    predict(xgb.train(params, dm, 5), dm)"""
    table = integers(path).fillna({"frontage": 0})
    expected, _ = in_r(r, path, "x[is.na(x)] <- 0L;" + code)
    x = sparse.csr_array(table[NUMBERS].to_numpy(float)) if "sparse" in stored else table[NUMBERS]
    data = pyport.xgb_dmatrix(x, table["price"], missing=missing)
    model = pyport.xgb_train(SAMPLED, data, 5, rng=pyport.RSetup(r.r_xgboost).set_seed(3))
    assert_same_bits(model.predict(data), expected)


@pytest.mark.parametrize("target", ["price", "air", "garage"])
def test_the_new_xgboost_function(r32, path, target):
    code = f"""predict(xgboost(x, d${target}, nrounds = 5, subsample = 0.5, colsample_bytree = 0.7,
        interaction_constraints = list(1:2, c("basement", "frontage"))), x)"""
    expected, state = in_r(r32, path, code)
    table, rng = integers(path), pyport.set_seed(3)
    model = pyport.xgboost(
        table[NUMBERS],
        table[target],
        nrounds=5,
        rng=rng,
        subsample=0.5,
        colsample_bytree=0.7,
        interaction_constraints=[[1, 2], ["basement", "frontage"]],
    )
    assert_same_bits(model.predict(table).ravel("F"), expected)
    assert_same_bits(rng.random_seed, state)


def test_the_old_xgboost_function(r17, path):
    code = """m <- xgboost(x, d$air == "Y", params = params, nrounds = 5, eta = 0.1,
        objective = "binary:logistic", verbose = 1); c(predict(m, x), m$evaluation_log[[2]])"""
    expected, state = in_r(r17, path, code)
    table, rng = integers(path), pyport.RSetup("1.7").set_seed(3)
    model = pyport.xgboost(
        table[NUMBERS],
        pd.Series(table["air"] == "Y"),
        params=SAMPLED,
        nrounds=5,
        rng=rng,
        eta=0.1,
        objective="binary:logistic",
    )
    found = np.append(model.predict(table), model.evaluation_log["train_logloss"])
    assert_same_bits(found, expected)
    assert_same_bits(rng.random_seed, state)
