"""Files that R saves, in which a booster is found and then scored beside R."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest

import pyport
from tests.bits import assert_same_bits
from tests.command import assert_refused
from tests.live_r.importing import CODES, CONTRASTS, GARAGES, SAVES, imported_scores, save, train
from tests.tables import write_houses

COLUMNS = ["quality", "area", "frontage", "basement", "fireplaces"]
NUMBERS = f"as.matrix(features[c{tuple(COLUMNS)}]) + 0"


@pytest.fixture(scope="module")
def houses(tmp_path_factory):
    return write_houses(tmp_path_factory.mktemp("import") / "houses.csv")


@pytest.mark.parametrize("name", sorted(SAVES.keys() - {"scores.csv"}))
def test_every_saved_form_opens_without_r(r, houses, tmp_path, monkeypatch, name):
    expected, saved = train(r, houses), save(r, tmp_path, name)
    monkeypatch.delattr(subprocess, "Popen")
    scores = imported_scores(saved, houses, "--data", houses, "--target", "price")
    assert_same_bits(scores["prediction"], expected)
    model = pyport.xgb_load(tmp_path / "imported.ubj")
    assert model.r_xgboost == r.r_xgboost
    assert model.best_iteration == model.ensemble.n_rounds - 3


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
    expected = train(r, houses, CODES, target, **params)
    options = ("--data", houses, "--target", target, "--encoder", "data.matrix", "--reader", "base")
    scores = imported_scores(save(r, tmp_path, "model.json"), houses, *options)
    assert list(scores) == columns
    assert_same_bits(scores.to_numpy().ravel(order="F"), expected)


@pytest.mark.parametrize("matrix", [NUMBERS, f"Matrix::Matrix(({NUMBERS} > 1) + 0, sparse = TRUE)"])
def test_columns_of_numbers_need_no_table(r, houses, tmp_path, capsys, matrix):
    expected, rows = train(r, houses, matrix), tmp_path / "rows.csv"
    table = pd.read_csv(houses).select_dtypes("number")
    (table if matrix == NUMBERS else table.gt(1).astype(float).mask(table.isna())).to_csv(rows)
    assert_same_bits(imported_scores(save(r, tmp_path, "list.rds"), rows)["prediction"], expected)
    assert "note: with no table to match" in capsys.readouterr().err


def test_levels_stand_in_for_a_table(r32, houses, tmp_path):
    expected = train(r32, houses, CONTRASTS, prepare="d <- d[c('area', 'garage', 'price')]")
    scores = imported_scores(save(r32, tmp_path), houses, "--levels", "garage=Fin,None,RFn,Unf")
    assert_same_bits(scores["prediction"], expected)


@pytest.mark.parametrize("name", ["b", "fits$b", "fits[[2]]", "fits"])
def test_one_of_several_boosters_is_chosen(r32, houses, tmp_path, capsys, name):
    path = tmp_path / "work.RData"
    train(r32, houses, NUMBERS, max_depth=1)
    r32.eval("first <<- model; NULL")
    expected = train(r32, houses, NUMBERS)
    r32.eval("fits <- list(a = 1, b = model); save(first, fits, file = path)", path=path)
    arguments = ("import", path, "--out", tmp_path / "m.ubj")
    assert_refused(capsys, "choose among first, fits$b with --object", *arguments)
    assert_refused(capsys, "no 'c'; choose among first, fits$b", *arguments, "--object", "c")
    assert_same_bits(imported_scores(path, houses, "--object", name)["prediction"], expected)


def test_splits_on_factors(r32, houses, tmp_path, capsys):
    saved = tmp_path / "model.rds"
    expected = r32.eval(
        f"""d <- read.csv(houses, stringsAsFactors = TRUE); {GARAGES}
        d$fireplaces <- factor(d$fireplaces)
        y <- factor(d$air, levels = c("Y", "N"))
        saveRDS(model <- xgboost::xgboost(d[names(d) != "air"], y, nrounds = 9, nthreads = 1), path)
        predict(model, d)""",
        houses=houses,
        path=saved,
    )
    arguments = ("import", saved, "--out", tmp_path / "m.ubj")
    assert_refused(capsys, "garage, and R does not save their levels", *arguments)
    options = ("--data", houses, "--levels", "garage=None,Unf,RFn,Fin")
    assert_same_bits(imported_scores(saved, houses, *options)["prediction"], expected)
    out, err = capsys.readouterr()
    assert "Y, N; predictions are the probability of N" in out
    assert "order of the levels of district" in err


def test_two_targets(r32, houses, tmp_path):
    expected = r32.eval(
        """d <- read.csv(houses); x <- d[c("quality", "frontage")]
        model <- xgboost::xgboost(x, d[c("price", "area")], nrounds = 3, nthreads = 1)
        saveRDS(model, path)
        predict(model, x)""",
        houses=houses,
        path=tmp_path / "model.rds",
    )
    scores = imported_scores(tmp_path / "model.rds", houses)
    assert list(scores) == ["price", "area"]
    assert_same_bits(scores.to_numpy().ravel(order="F"), expected)


def test_an_offset(r32, houses, tmp_path, capsys):
    saved = tmp_path / "model.rds"
    expected = r32.eval(
        """d <- read.csv(houses); x <- d[c("quality", "frontage")]
        model <- xgboost::xgboost(x, d$price, nrounds = 3, base_margin = d$area, nthreads = 1)
        saveRDS(model, path)
        predict(model, x, base_margin = d$area)""",
        houses=houses,
        path=saved,
    )
    assert_refused(capsys, "with --offset", "import", saved, "--out", tmp_path / "m.ubj")
    assert_same_bits(imported_scores(saved, houses, "--offset", "area")["prediction"], expected)


@pytest.mark.parametrize(
    ("patch", "matrix"), [(6, CODES), (7, f"{CODES} + 0"), (6, f"{CODES} + 0")]
)
@pytest.mark.parametrize("reader", [[], ["--reader", "base"]])
def test_na_in_a_matrix_of_integers(r17, houses, tmp_path, patch, matrix, reader):
    """From 1.7.7 on, and in CRAN's 1.7.6, it is missing, as it always was among doubles."""
    expected, saved = train(r17, houses, matrix), save(r17, tmp_path, "model.json")
    saved.write_text(saved.read_text().replace('"version":[1,7,6]', f'"version":[1,7,{patch}]'))
    scores = imported_scores(saved, houses, "--data", houses, "--target", "price", *reader)
    assert_same_bits(scores["prediction"], expected)


def test_the_snapshot_of_1_3_to_1_5_and_the_binary_of_0_x(r17, houses, tmp_path):
    expected = train(r17, houses, NUMBERS)
    own = r17.eval(
        f"""json <- rawToChar(xgb.save.raw(model, "json"))
        snapshot <- model
        snapshot$raw <- charToRaw(sprintf('{{"Config":%s,"Model":%s}}', xgb.config(model), json))
        saveRDS(snapshot, file.path(folder, "snapshot.rds"))
        writeBin(xgb.save.raw(model, "deprecated")[-(1:4)], file.path(folder, "old.model"))
        features <- read.csv(houses)
        list(predict(readRDS(file.path(folder, "snapshot.rds")), {NUMBERS}),
             predict(xgb.load(file.path(folder, "old.model")), {NUMBERS}))""",
        folder=tmp_path,
        houses=houses,
    )
    assert_same_bits(own, [expected, expected])
    pd.read_csv(houses)[COLUMNS].to_csv(rows := tmp_path / "rows.csv", index=False)
    for name in ("snapshot.rds", "old.model"):
        scores = imported_scores(tmp_path / name, rows, "--data", rows)
        assert_same_bits(scores["prediction"], expected)


def test_dart_as_3_3_saves_it_in_a_file_of_zstd(r32, houses, tmp_path):
    train(r32, houses, NUMBERS, booster="dart", rate_drop=0.3)
    # 3.3 sums a plain matrix's leaves as 3.2 sums those of a DMatrix.
    expected = r32.eval(
        f"features <- read.csv(d); predict(model, xgb.DMatrix({NUMBERS}))", d=houses
    )
    document = json.loads(save(r32, tmp_path, "model.json").read_text())
    dart = document["learner"]["gradient_booster"]
    document["learner"]["gradient_booster"] = dart["gbtree"] | {"weight_drop": dart["weight_drop"]}
    contents = json.dumps(document | {"version": [3, 3, 0]}).encode()
    r32.eval("saveRDS(contents, path, compress = 'zstd')", contents=contents, path=tmp_path / "m")
    assert_same_bits(imported_scores(tmp_path / "m", houses)["prediction"], expected)


def test_a_file_without_names_or_a_table_scores_a_matrix(r17, houses, tmp_path):
    expected = train(r17, houses, NUMBERS)
    with pytest.warns(pyport.AssumptionWarning, match="scores only a matrix"):
        model = pyport.import_model(save(r17, tmp_path, "xgboost.model"))
    matrix = pd.read_csv(houses)[COLUMNS]
    assert_same_bits(model.predict(np.array(matrix)), expected)


@pytest.mark.parametrize("name", ["model.json", "model.ubj", "xgboost.model", "model.rds"])
def test_a_truncated_file_is_refused(r17, houses, tmp_path, capsys, name):
    train(r17, houses)
    model = save(r17, tmp_path, name)
    model.write_bytes(model.read_bytes()[:2000])
    assert_refused(capsys, f"{name} is damaged", "import", model, "--out", tmp_path / "out.ubj")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("saveRDS(data.frame(x = 1), path)", r"holds a data\.frame, not an xgb\.Booster"),
        ("fit <- lm(1 ~ 1); save(fit, file = path)", r"holds only fit \(lm\)"),
        ("saveRDS(NULL, path)", "holds NULL"),
        ("saveRDS(xgboost::xgboost(mtcars[-1], mtcars$mpg), path, version = 2)", "only a pointer"),
        ("writeLines('version https://git-lfs.github.com/spec/v1', path)", "git lfs pull"),
    ],
)
def test_a_file_of_something_else_is_refused(r32, tmp_path, code, message):
    r32.eval(code, path=tmp_path / "x.rds")
    with pytest.raises(pyport.InputError, match=message):
        pyport.import_model(tmp_path / "x.rds")
