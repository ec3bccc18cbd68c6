"""Models that R trains and saves, imported and scored beside R."""

import pandas as pd
import pytest

import pyport
from tests.bits import assert_same_bits
from tests.command import assert_refused, exit_code
from tests.tables import write_houses

TRAIN = """
suppressMessages(library(xgboost))
houses <- read.csv(path, stringsAsFactors = TRUE)
features <- houses[names(houses) != target]
frame <- model.frame(~ ., features, na.action = na.pass)
x <- eval(str2lang(matrix))
y <- houses[[target]]
if (is.factor(y)) y <- as.integer(y) - 1
set.seed(3)
evals <- list(test = xgb.DMatrix(x[301:400, ], label = y[301:400]))
model <<- suppressWarnings(xgb.train(
  c(params, eta = 0.5, subsample = 0.8, nthread = 1), xgb.DMatrix(x[1:300, ], label = y[1:300]),
  60, evals, early_stopping_rounds = 3, verbose = 0
))
if (packageVersion("xgboost") < "2") predict(model, x, reshape = TRUE) else predict(model, x)
"""
MATRICES = {
    "one-hot": """Matrix::sparse.model.matrix(~ . - 1, frame,
        contrasts.arg = lapply(Filter(is.factor, features), contrasts, contrasts = FALSE))""",
    "data.matrix": "data.matrix(features)",
    "model.matrix": "model.matrix(~ ., frame)[, -1]",
}
SAVES = {
    "model.json": "xgb.save(model, path)",
    "model.ubj": "xgb.save(model, path)",
    "xgboost.model": "xgb.save(model, path)",  # binary in 1.7
    "model.rds": "saveRDS(model, path)",
    "raw.rds": 'saveRDS(xgb.save.raw(model), path, compress = "xz")',
}


@pytest.fixture(scope="module")
def houses(tmp_path_factory):
    return write_houses(tmp_path_factory.mktemp("import") / "houses.csv")


def train(r, houses, encoder="one-hot", target="price", **params):
    """R's predictions for the whole table."""
    return r.eval(TRAIN, path=houses, target=target, matrix=MATRICES[encoder], params=params)


def save(r, folder, name):
    r.eval(f"suppressWarnings({SAVES[name]}); NULL", path=folder / name)
    return folder / name


def predictions_after_import(model, houses, *options):
    imported, scores = model.with_name("imported.ubj"), model.with_name("scores.csv")
    assert exit_code("import", model, "--data", houses, "--out", imported, *options) == 0
    assert exit_code("predict", imported, houses, "--out", scores) == 0
    return pd.read_csv(scores)


@pytest.mark.parametrize("name", SAVES)
def test_every_saved_form(r, houses, tmp_path, name):
    expected = train(r, houses)
    scores = predictions_after_import(save(r, tmp_path, name), houses, "--target", "price")
    assert_same_bits(scores["prediction"], expected)
    model = pyport.xgb_load(tmp_path / "imported.ubj")
    assert model.r_xgboost == r.r_xgboost
    assert model.best_iteration == model.booster.num_boosted_rounds() - 3


@pytest.mark.filterwarnings("error::pyport.PyportWarning")
@pytest.mark.parametrize(
    ("target", "params", "columns"),
    [
        ("air", {"objective": "binary:logistic"}, ["prediction"]),
        ("garage", {"objective": "multi:softprob", "num_class": 4}, ["Fin", "None", "RFn", "Unf"]),
        ("fireplaces", {"objective": "count:poisson", "tree_method": "hist"}, ["prediction"]),
        ("price", {"booster": "gblinear", "objective": "reg:linear"}, ["prediction"]),
        ("price", {"booster": "dart", "rate_drop": 0.2}, ["prediction"]),
    ],
)
def test_kinds_of_model(r, houses, tmp_path, target, params, columns):
    expected = train(r, houses, "data.matrix", target, **params)
    options = ("--target", target, "--encoder", "data.matrix", "--reader", "base")
    scores = predictions_after_import(save(r, tmp_path, "model.json"), houses, *options)
    assert list(scores) == columns
    assert_same_bits(scores.to_numpy().ravel(order="F"), expected)


def test_a_matrix_without_its_intercept(r32, houses, tmp_path):
    expected = train(r32, houses, "model.matrix")
    options = ["--encoder", "model.matrix", "--formula", "price ~ .", "--na-action", "pass"]
    model = save(r32, tmp_path, "model.ubj")
    scores = predictions_after_import(model, houses, *options, "--drop-intercept")
    assert_same_bits(scores["prediction"], expected)


def test_the_classes_of_the_high_level_interface_are_kept(r32, houses, tmp_path):
    r32.eval(
        """houses <- read.csv(houses)
        y <- factor(houses$air, levels = c("Y", "N"))
        saveRDS(xgboost::xgboost(data.matrix(houses[names(houses) != "air"]), y, nrounds = 3), path)
        """,
        houses=houses,
        path=tmp_path / "model.rds",
    )
    encode = pyport.EncodeOptions(encoder="data.matrix")
    model = pyport.import_model(tmp_path / "model.rds", houses, target="air", encode=encode)
    assert model.classes == ("Y", "N")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--drop", "area"], "only the model has area"),
        (["--collation", "bytes"], "districtNoRidge in the model but districtNPkVill here"),
        (["--encoder", "data.matrix"], "only the table has district"),
    ],
)
def test_a_mismatch_names_the_columns(r, houses, tmp_path, capsys, options, message):
    train(r, houses)
    model, out = save(r, tmp_path, "model.rds"), tmp_path / "out.ubj"
    arguments = ["import", model, "--data", houses, "--target", "price", "--out", out, *options]
    assert_refused(capsys, message, *arguments)
    assert not out.exists()


def test_a_file_without_names_is_checked_by_count(r17, houses, tmp_path):
    train(r17, houses, "data.matrix")
    with pytest.raises(pyport.InputError, match="the model has 9 columns and the table gives 4"):
        pyport.import_model(save(r17, tmp_path, "model.json"), houses, target="price")


def test_dense_zeros_for_sparse_ones_are_noticed(r, houses, tmp_path):
    """Both matrices have the same names, so only the splits can tell."""
    table = pyport.read_csv(houses)[["basement", "fireplaces", "price"]]
    table["fireplaces"] = 1.0 * (table["fireplaces"] > 0)
    table.to_csv(tmp_path / "numbers.csv", index=False)
    train(r, tmp_path / "numbers.csv")
    model, dense = save(r, tmp_path, "model.json"), pyport.EncodeOptions(encoder="data.matrix")
    with pytest.warns(pyport.PyportWarning, match="fireplaces.* not the training matrix"):
        pyport.import_model(model, table, target="price", encode=dense)


@pytest.mark.parametrize("name", ["model.json", "model.ubj", "xgboost.model", "model.rds"])
def test_a_truncated_file_is_refused(r17, houses, tmp_path, capsys, name):
    train(r17, houses)
    model = save(r17, tmp_path, name)
    model.write_bytes(model.read_bytes()[:2000])
    arguments = ["--data", houses, "--target", "price", "--out", tmp_path / "out.ubj"]
    assert_refused(capsys, name, "import", model, *arguments)


def test_an_rds_file_of_something_else_is_refused(r32, houses, tmp_path):
    r32.eval("saveRDS(data.frame(x = 1), path)", path=tmp_path / "table.rds")
    with pytest.raises(pyport.InputError, match=r"holds a data\.frame, not an xgb\.Booster"):
        pyport.import_model(tmp_path / "table.rds", houses, target="price")
