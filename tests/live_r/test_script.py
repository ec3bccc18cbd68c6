"""Users' scripts, traced in live R and replayed."""

import textwrap

import pytest

from pyport import MissingComponentError, RError
from pyport.verify import check_recording, record_script
from tests.golden.cases import VERSIONS, write_policies

pytestmark = pytest.mark.filterwarnings("ignore::pyport.PyportWarning")

# Each line ends with the traced calls that it makes. A question mark is for an unchecked one.
IDIOMS = """\
rm(list = ls(all.names = TRUE)); library(xgboost); old <- packageVersion("xgboost") < "2"
d <- read.csv("policies.csv", stringsAsFactors = TRUE, na.strings = c("NA", ""))  # read.csv
write.csv2(d, "semicolons.csv", row.names = FALSE); d2 <- read.csv2("semicolons.csv")  # read.csv2
tibble <- readr::read_csv("policies.csv", show_col_types = FALSE)  # read_csv
read.csv("policies.csv", nrows = 3); data.table::fread("policies.csv")  # read.csv fread?
x <- data.matrix(d[1:6]); spaced <- data.matrix(tibble[1:6])  # data.matrix data.matrix
d$band <- factor(d$band, c("low", "Mid", "high"), ordered = TRUE)
dense <- model.matrix(cost ~ . - 1, d)  # model.matrix
sparse <- Matrix::sparse.model.matrix(cost ~ region * mileage + garage, d)  # sparse.model.matrix
frame <- model.frame(d[1:5], na.action = na.pass); factors <- d[c("region", "cover")]
full <- lapply(factors, contrasts, contrasts = FALSE)
hot <- Matrix::sparse.model.matrix(~ . - 1, frame, contrasts.arg = full)  # sparse.model.matrix
logs <- model.matrix(~ log(mileage), d)  # model.matrix?
fit <- lm(cost ~ mileage, d); plot(d$cost)
all <- xgb.DMatrix(hot, label = d$claims, weight = d$share)  # xgb.DMatrix
setinfo(all, "base_margin", d$log_years); p <- list(objective = "count:poisson", max_dept = 2)
cv <- xgboost::xgb.cv(p, all, 9, folds = split(1:300, sample(300) %% 3), subsample = 0.5)  # xgb.cv
cv <- xgb.cv(p, all, 30, 3, early_stopping_rounds = 2, metrics = list("mae", "rmse"))  # xgb.cv
p <- list(subsample = 0.6); some <- 1:200
b <- xgb.train(p, xgb.DMatrix(x, label = d$cost)[some, ], 6)  # xgb.DMatrix xgb.train
for (k in 2:3) {
  predict(b, x, iterationrange = c(1, k), outputmargin = TRUE)  # predict predict
}
predict(b, x, missing = 0); predict(b, x, predleaf = TRUE)  # predict predict
xgb.save(b, "b.json"); predict(xgb.load("b.json"), x)  # predict
saveRDS(b, "b.rds"); predict(readRDS("b.rds"), x)  # predict
classes <- factor(d$band, ordered = FALSE); codes <- as.integer(classes) - 1
y <- if (old) list(codes, objective = "multi:softprob", num_class = 3) else list(classes)
m <- do.call(xgboost, c(list(x, nrounds = 3, subsample = 0.5), y))  # xgboost
predict(m, x); xgb.importance(model = m)  # predict xgb.importance
whole <- xgb.DMatrix(data.matrix(d[1:4]), label = d$cost)  # data.matrix xgb.DMatrix
xgb.train(list(), whole, 2)  # xgb.train
own <- function(margin, data) list(grad = margin, hess = margin * 0 + 1)
predict(xgb.train(list(), all, 2, list(), own), all)  # xgb.train predict
scores <- function(model) {
  predict(model, x)  # predict
}
o <- scores(b)
try(xgb.train(list(), "not a matrix", 1)); again <- data.matrix(d[1:2])  # xgb.train? data.matrix
quit(save = "no"); stop("not reached")
"""


def script(folder, code):
    (folder / "model.R").write_text(textwrap.dedent(code))
    return folder / "model.R"


@pytest.mark.parametrize("r_xgboost", VERSIONS)
def test_each_call_is_replayed_or_listed_as_unchecked(tmp_path, r_xgboost):
    write_policies(tmp_path, seed=5)
    recording = record_script(script(tmp_path, IDIOMS), r_xgboost=r_xgboost, seed=77)
    outcomes = check_recording(recording).comparison.outcomes
    assert [(each.stage.partition(" #")[0], each.status) for each in outcomes] == [
        (f"{call.rstrip('?')}, line {number}", "unchecked" if call.endswith("?") else "equal")
        for number, line in enumerate(IDIOMS.splitlines(), start=1)
        for call in line.partition("#")[2].split()
    ]
    assert all(each.note for each in outcomes if each.status == "unchecked")
    assert any("unknown parameter max_dept" in each.note for each in outcomes)
    assert not list(tmp_path.glob("*.pdf"))


def test_the_seed_serves_a_script_that_sets_none(tmp_path):
    path = script(tmp_path, "data.matrix(data.frame(x = sample(10)))")
    (stage,) = record_script(path, seed=1).stages
    assert stage.parts["entries"]["value"].tolist() == [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("x <- 1\nlog('a')", RError, "model.R, line 2: non-numeric argument"),
        ("x <- (1\n)) ", RError, "model.R: .*unexpected"),
        ("quit(status = 3)", RError, "quit with status 3"),
        (
            "library(notapackage); absent()",
            MissingComponentError,
            "needs the R package notapackage",
        ),
        ("tools::pskill(Sys.getpid(), tools::SIGKILL)", RError, "ended unexpectedly"),
    ],
)
def test_a_script_that_fails(tmp_path, code, error, message):
    with pytest.raises(error, match=message):
        record_script(script(tmp_path, code))


def test_a_script_that_hangs(tmp_path):
    with pytest.raises(RError, match="did not finish within 1 seconds"):
        record_script(script(tmp_path, "repeat {}"), timeout=1)
