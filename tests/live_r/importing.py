"""Boosters that R trains on a table of houses, and the commands that import and score them."""

import pandas as pd

from tests.command import exit_code

# `prepare` changes the table `d` as a script would, and `matrix` makes `x` of its `features`.
TRAIN = """
suppressMessages(library(xgboost))
d <- read.csv(path, stringsAsFactors = TRUE, check.names = FALSE)
eval(str2expression(prepare))
features <- d[names(d) != target]
frame <- model.frame(~ ., features, na.action = na.pass)
x <- eval(str2lang(matrix))
y <- d[[target]]
if (is.factor(y)) y <- as.integer(y) - 1
set.seed(3)
evals <- list(test = xgb.DMatrix(x[301:400, ], label = y[301:400]))
model <<- suppressWarnings(xgb.train(
  c(params, eta = 0.5, subsample = 0.8, nthread = 1), xgb.DMatrix(x[1:300, ], label = y[1:300]),
  60, evals, early_stopping_rounds = 3, verbose = 0
))
old <- packageVersion("xgboost") < "2"
scores <<- if (old) predict(model, x, reshape = TRUE) else predict(model, x)
"""
ONE_HOT = """Matrix::sparse.model.matrix(~ . - 1, frame,
    contrasts.arg = lapply(Filter(is.factor, features), contrasts, contrasts = FALSE))"""
CODES = "data.matrix(features)"
CONTRASTS = "model.matrix(~ ., frame)[, -1]"
# An order that sorting does not give.
GARAGES = "d$garage <- factor(d$garage, c('None', 'Unf', 'RFn', 'Fin'))"
SAVES = {
    "model.json": "xgb.save(model, path)",
    "model.ubj": "xgb.save(model, path)",
    "xgboost.model": "xgb.save(model, path)",  # binary in 1.7
    "model.rds": "saveRDS(model, path)",
    "raw.rds": 'saveRDS(xgb.save.raw(model), path, compress = "xz")',
    "list.rds": "saveRDS(list(cut = 0.5, fit = list(booster = model)), path)",
    "work.RData": "other <- lm(1 ~ 1); save(model, other, file = path)",
    "scores.csv": "write.csv(scores, path)",
}


def train(r, houses, matrix=ONE_HOT, target="price", prepare="", **params):
    """R's predictions for the whole table, one class after another."""
    return r.eval(TRAIN, path=houses, target=target, matrix=matrix, prepare=prepare, params=params)


def save(r, folder, name="model.rds"):
    r.eval(f"suppressWarnings({{{SAVES[name]}}}); NULL", path=folder / name)
    return folder / name


def imported_scores(model, rows, *options):
    """What `pyport predict` writes for the rows, after `pyport import` with these options."""
    imported, scores = model.with_name("imported.ubj"), model.with_name("predictions.csv")
    assert exit_code("import", model, "--out", imported, *options) == 0
    assert exit_code("predict", imported, rows, "--out", scores) == 0
    return pd.read_csv(scores)
