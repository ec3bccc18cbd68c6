"""Scoring raw rows with a caret model, against R's `predict` on the same model.

    python -m benchmarks.serving [TABLE] [--target COL] [--repeats N]

The model tells whether the target is above its median, from the columns that have no NA.
The figures are CPU time, so that neither side gains from threads. Each side starts from the rows
in its own memory: a dict or a DataFrame here, and a data frame in R.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

import pyport
from benchmarks.harness import Comparison, best_of, parse_arguments, show
from pyport.rds import read_rds, to_pandas
from pyport.rsession.session import RSession

ROWS = 100_000
RECORDS = 100
# Few columns leave R little to do for a record, and many make the most work of a table.
WIDTHS = {"8 columns": 8, "all columns": 10**6}

_TRAIN = """
d <- read.csv(table, stringsAsFactors = TRUE)
high <- factor(ifelse(d[[target]] > median(d[[target]]), "yes", "no"))
d <- d[!vapply(d, anyNA, NA) & names(d) != target]
d <- cbind(d[head(seq_along(d), width)], high)
grid <- data.frame(nrounds = 100, max_depth = 5, eta = 0.1, gamma = 0, colsample_bytree = 0.8,
                   min_child_weight = 1, subsample = 0.8)
set.seed(1)
model <<- caret::train(high ~ ., d, method = "xgbTree", tuneGrid = grid, nthread = 1,
                       preProcess = c("center", "scale"), trControl = caret::trainControl("none"))
rows <<- d[rep_len(seq_len(nrow(d)), n), all.vars(delete.response(model$terms))]
rownames(rows) <<- NULL
saveRDS(model, file.path(folder, "model.rds"), compress = FALSE)
saveRDS(rows, file.path(folder, "rows.rds"), compress = FALSE)
"""
_SCORE = """
tables <- if (n == 1) lapply(seq_len(times), function(i) rows[i, ]) else list(rows)
spent <- system.time(for (table in tables) scores <- predict(model, table, type = "prob"))
list(spent[["user.self"]] + spent[["sys.self"]], scores$yes)
"""


def in_r(r, n, times):
    seconds, scores = r.eval(_SCORE, n=n, times=times)
    return seconds.item() / times, scores


def in_python(model, tables):
    start = time.process_time()
    for table in tables:
        scores = model.predict(table)
    return (time.process_time() - start) / len(tables), scores[:, model.levels.index("yes")]


def compare(r, label, folder, table, target, repeats):
    r.eval(_TRAIN, table=table, target=target, width=WIDTHS[label], n=ROWS, folder=folder)
    model = pyport.import_model(folder / "model.rds")
    rows = to_pandas(read_rds(folder / "rows.rds"))
    for work, tables, n, scale, unit in (
        ("one record", rows[:RECORDS].to_dict("records"), 1, 1000, "ms"),
        (f"{ROWS:,} rows", [rows], ROWS, 1, "s"),
    ):
        contenders = [lambda tables, _: in_python(model, tables), lambda t, n: in_r(r, n, len(t))]
        (ours, scores), (theirs, expected) = best_of(repeats, contenders, tables, n)
        assert np.array_equal(scores, expected), "the two sides disagree"
        yield Comparison(f"{work}, {label}", "R's predict", ours * scale, theirs * scale, unit)


def main():
    arguments = parse_arguments(__doc__, repeats=2)
    packages = ["caret", "recipes", "parsnip", "workflows", "mlr3learners"]  # those of the tests
    with RSession("1.7", packages=packages) as r, tempfile.TemporaryDirectory() as folder:
        for label in WIDTHS:
            show(compare(r, label, Path(folder), *arguments))


if __name__ == "__main__":
    main()
