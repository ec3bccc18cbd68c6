"""R's boosters read in Python, and written back for R."""

import numpy as np
import pytest

import pyport
from pyport.trees import ensemble_bytes, read_ensemble
from tests.bits import assert_same_bits

ROWS = np.random.default_rng(2).normal(size=(80, 3))
LABEL = np.float64(ROWS[:, 0] * ROWS[:, 1] > 0)
ROWS[::7, 1] = np.nan


@pytest.mark.parametrize(
    "params",
    [
        'objective = "binary:logistic", gamma = 1, tree_method = "exact", base_score = 0.3',
        'objective = "multi:softprob", num_class = 2, num_parallel_tree = 2',
        'booster = "dart", rate_drop = 0.5, base_score = 0.37',
        'booster = "gblinear", objective = "count:poisson"',
    ],
)
def test_every_form_of_a_booster_predicts_as_in_r(r, r32, params, tmp_path):
    saved = r.eval(
        f"""x <- matrix(x, 80)
        rows <- xgboost::xgb.DMatrix(x, label = y)
        booster <- xgboost::xgb.train(list({params}, nthread = 1), rows, 6)
        old <- is.raw(unclass(booster)$raw)
        formats <- c("json", "ubj", if (old) "deprecated")
        by_row <- function(p) as.numeric(if (is.matrix(p)) t(p) else p)
        c(
          sapply(formats, xgboost::xgb.save.raw, model = booster, simplify = FALSE),
          if (old) list(snapshot = booster$raw),
          list(dense = by_row(predict(booster, x)),
               dmatrix = by_row(predict(booster, xgboost::xgb.DMatrix(x))))
        )""",
        x=ROWS,
        y=LABEL,
    )
    dense, dmatrix = saved.pop("dense"), saved.pop("dmatrix")
    for form, contents in saved.items():
        ensemble = read_ensemble(contents, form)
        model = pyport.Model(ensemble, ("f0", "f1", "f2"), r.r_xgboost)
        assert_same_bits(model.predict(ROWS).ravel(), dense)
        assert_same_bits(model.predict(pyport.xgb_dmatrix(ROWS)).ravel(), dmatrix)
    (path := tmp_path / "model.ubj").write_bytes(ensemble_bytes(ensemble))
    reopened = r32.eval(
        "as.numeric(t(predict(xgboost::xgb.load(path), xgboost::xgb.DMatrix(matrix(x, 80)))))",
        path=path,
        x=ROWS,
    )
    assert_same_bits(reopened, dmatrix)
