"""A caret search, from the CSV file to the predictions, against the same script in R.

    python -m benchmarks.caret [TABLE] [--target COL] [--repeats N]

It cross-validates 12 settings of xgbTree in 5 folds, on the columns that have no NA. Each side has
all the cores, and its better run counts, so loading packages does not.
"""

import time

import numpy as np

import pyport
from benchmarks.harness import Comparison, best_of, parse_arguments, show
from pyport.packages import caret
from pyport.rsession.session import RSession

GRID = {
    "nrounds": [50, 100, 150],
    "max_depth": [2, 4],
    "eta": [0.1, 0.3],
    "gamma": 0,
    "colsample_bytree": 0.8,
    "min_child_weight": 1,
    "subsample": 0.75,
}

_SCRIPT = """
spent <- system.time({
  d <- read.csv(table, stringsAsFactors = TRUE)
  d <- d[!vapply(d, anyNA, NA)]
  set.seed(1)
  rows <- caret::createDataPartition(d[[target]], p = 0.75, list = FALSE)
  fit <- caret::train(reformulate(".", target), d[rows, ], method = "xgbTree", verbosity = 0,
                      tuneGrid = expand.grid(grid), trControl = caret::trainControl("cv", 5))
  predictions <- predict(fit, d[-rows, ])
})
list(spent[["elapsed"]], c(fit$results$RMSE, predictions))
"""


def in_python(table, target):
    start = time.perf_counter()
    d = pyport.read_csv_base(table, strings_as_factors=True).dropna(axis="columns")
    rng, control = pyport.set_seed(1), caret.train_control("cv", 5)
    rows = caret.create_data_partition(d[target], p=0.75, rng=rng) - 1
    fit = caret.train(
        f"{target} ~ .", d.iloc[rows], "xgbTree", tune_grid=GRID, tr_control=control, rng=rng
    )
    predictions = fit.predict(d.drop(index=rows))
    return time.perf_counter() - start, np.append(fit.results["RMSE"], predictions)


def main():
    table, target, repeats = parse_arguments(__doc__, repeats=2)
    packages = ["caret", "recipes", "parsnip", "workflows", "mlr3learners"]  # those of the tests
    with RSession("1.7", packages=packages, all_cores=True) as r:
        r.eval('lapply(c("caret", "xgboost"), loadNamespace); NULL')

        def in_r(table, target):
            seconds, numbers = r.eval(_SCRIPT, table=table, target=target, grid=GRID)
            return seconds.item(), numbers

        (ours, found), (theirs, expected) = best_of(repeats, [in_python, in_r], table, target)
    assert np.array_equal(found, expected), "the two sides disagree"
    show([Comparison("caret search, 12 settings in 5 folds", "R's caret", ours, theirs, "s")])


if __name__ == "__main__":
    main()
