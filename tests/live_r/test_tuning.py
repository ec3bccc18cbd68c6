"""Live R gives the winner's score, from the text that `pyport tune` prints."""

import json
import shlex

import pandas as pd
import pytest

import pyport
from pyport.reading import r_arguments
from pyport.rsession.session import REFERENCE_FOLDER
from pyport.tuning.repeat import r_list
from tests.bits import assert_same_bits
from tests.command import exit_code
from tests.samples import dataset
from tests.unit.tuning.searches import summary, write_sales

WINNER = """
library(xgboost)
for (name in scripts) source(file.path(folder, name))
run <- run_workflow(path, reading, settings)
param <- eval(parse(text = printed))
set.seed(settings$seed)
by <- run$table[[c(settings$group, settings$backtest, "none")[1]]]
folds <- chosen_folds(by, settings)
cv <- xgb.cv(params = param, run$dtrain, nrounds = settings$nrounds, nfold = settings$nfold,
             metrics = "mae", folds = folds$test, train_folds = folds$train, verbose = FALSE,
             early_stopping_rounds = settings$early_stopping_rounds)
score <- cv$evaluation_log$test_mae_mean
bst <- xgb.train(params = param, run$dtrain, nrounds = which.min(score))
list(printed = c(min(score), which.min(score)), predictions = predict(bst, run$dtrain),
     workflow = c(run$cv$evaluation_log$test_mae_mean[run$best], run$best))
"""


@pytest.mark.parametrize(
    "options", ["--search=bayes --early-stopping-rounds=3", "--group=district", "--backtest=sold"]
)
def test_r_gives_the_winners_score_and_model(r, tmp_path, capsys, monkeypatch, options):
    monkeypatch.setattr("pyport.tuning.page.tuning_page", lambda *_: b"")
    monkeypatch.setattr("pyport.report.run_files.run_page", lambda _: b"")
    sales, out = write_sales(tmp_path / "sales.csv"), tmp_path / "out"
    given = f"--target=price --seed=5 --nrounds=25 --r-xgboost={r.r_xgboost} {options}".split()
    assert exit_code("tune", sales, *given, "--trials=5", "--workers=1", "--out", out) == 0
    lines = summary(capsys.readouterr().out)
    trials = pd.read_csv(out / "trials.csv", converters={"score": float})
    winner = trials.loc[trials["score"].idxmin()]
    assert winner["trial"] > 1  # so its parameters are drawn ones

    # R's workflow gets what the printed command comes to, and xgb.cv gets the printed list.
    assert exit_code(*shlex.split(lines["Repeat"])[1:]) == 0
    in_r = r.eval(
        WINNER,
        folder=REFERENCE_FOLDER,
        scripts=["releases.R", "reading.R", "encoding.R", "workflow.R"],
        path=sales,
        reading=r_arguments(sales, pyport.ReadOptions()),
        settings=json.loads((out / "best/run.json").read_text())["settings"],
        printed=lines["In R"],
    )
    for way in ("workflow", "printed"):
        assert_same_bits(in_r[way], [winner["score"], winner["best_round"]])
    predictions = pyport.xgb_load(out).predict_table(pyport.read_csv(sales))["prediction"]
    assert_same_bits(predictions, in_r["predictions"])


@pytest.mark.parametrize(
    ("family", "params"),
    [
        ("real", {"eta": 0.0001, "alpha": 1.23e-05, "gamma": None, "max.depth": 3}),
        ("real", {"monotone_constraints": {"x1": -1}, "eval_metric": ["rmse", "mae"]}),
        ("real", {"interaction_constraints": [[0, 1], [2, 3]]}),
        ("classes", {"objective": "multi:softprob", "subsample": 0.613}),
    ],
)
@pytest.mark.filterwarnings("ignore:R's stratified folds are unbalanced")
def test_r_reads_every_kind_of_value_in_the_list(r32, family, params):
    assert_same_log(r32, dataset(family, 90, 4, dense=True), params)


def test_r_reads_several_quantiles_in_the_list(r32):
    params = {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9]}
    assert_same_log(r32, dataset("real", 90, 4, dense=True), params)


def test_r_1_7_reads_constraints_and_metrics_in_the_list(r17):
    params = {"monotone_constraints": {"x1": -1}, "eval_metric": ["rmse", "mae"], "eta": 0.0001}
    assert_same_log(r17, dataset("real", 90, 4, dense=True), params)


def assert_same_log(r, data, params):
    cv = pyport.xgb_cv(params, data, 4, 3, rng=pyport.set_seed(1), r_xgboost=r.r_xgboost)
    in_r = r.eval(
        """set.seed(1)
        data <- xgboost::xgb.DMatrix(matrix(x, length(y)), label = y)
        cv <- xgboost::xgb.cv(eval(parse(text = printed)), data, 4, 3, verbose = FALSE)
        cv$evaluation_log[[metric]]""",
        x=data.matrix.toarray(),
        y=data.label,
        printed=r_list(params, data),
        metric=cv.metric,
    )
    assert_same_bits(cv.evaluation_log[cv.metric], in_r)
