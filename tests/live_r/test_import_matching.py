"""A bare booster, matched to a table by its names, its splits and its fit."""

import pandas as pd
import pytest

import pyport
from tests.bits import assert_same_bits
from tests.command import assert_refused, exit_code
from tests.live_r.importing import (
    CODES,
    CONTRASTS,
    GARAGES,
    ONE_HOT,
    imported_scores,
    save,
    train,
)
from tests.tables import houses as house_table
from tests.tables import write_houses

SPARSE = "Matrix::sparse.model.matrix"
NUMBERS = "d <- Filter(is.numeric, d); d$quality <- d$area <- NULL; d[] <- lapply(d, as.double)"
COMPLETE = "d$cellar <- d$frontage <- NULL"
FULL = "model.matrix(~ . - 1, frame, lapply(Filter(is.factor, features), contrasts, FALSE))"
TWO = {"objective": "binary:logistic"}


@pytest.fixture(scope="module")
def houses(tmp_path_factory):
    return write_houses(tmp_path_factory.mktemp("import") / "houses.csv")


def separated(mark):
    """As caret's dummyVars names its columns, with a point, or recipes, with an underscore."""
    names = f"sub('^(district|cellar|air|garage)', '\\\\1{mark}', colnames(m))"
    return f"`colnames<-`(m <- {FULL}, {names})"


@pytest.mark.parametrize(
    ("prepare", "matrix"),
    [
        (GARAGES, CONTRASTS),
        (GARAGES, "model.matrix(~ ., frame)"),
        (f"{COMPLETE}; {GARAGES}", f"{SPARSE}(~ . - 1, frame)"),
        ("", f"(m <- {CONTRASTS})[, c(9, ncol(m):20, 2, 11)]"),
        ("", f"(m <- {ONE_HOT})[, c(9, ncol(m):20, 2, 11)]"),
        ("", separated(".")),
        ("", separated("_")),
        ("", "as.matrix(data.frame(model.matrix(~ ., frame)))"),
        ("d$quality <- factor(d$quality)", CONTRASTS),
        (COMPLETE, "model.matrix(~ area + factor(fireplaces) + air * garage + area:air, d)"),
        (COMPLETE, f"{SPARSE}(~ quality + basement:garage + air:garage, frame)"),
        ("d$garage <- ordered(d$garage); d$quality <- ordered(d$quality)", CONTRASTS),
        ("", f"({CODES} + 0)[, 9:1]"),
        ("d[] <- lapply(d, function(x) if (is.factor(x)) as.numeric(x) - 1 else x)", CODES),
        (NUMBERS, CODES),
        (NUMBERS, f"{SPARSE}(~ . - 1, frame)"),
    ],
)
def test_the_matrix_is_worked_out(r, houses, tmp_path, prepare, matrix):
    expected = train(r, houses, matrix, prepare=prepare)
    scores = imported_scores(save(r, tmp_path), houses, "--data", houses)
    assert_same_bits(scores["prediction"], expected)
    names = r.eval(
        "if (is.null(model$feature_names)) variable.names(model) else model$feature_names"
    )
    assert list(pyport.xgb_load(tmp_path / "imported.ubj").feature_names) == names


@pytest.mark.parametrize(
    "matrix", [CONTRASTS, f"{CODES} + 0", separated("."), f"as.matrix(data.frame({CONTRASTS}))"]
)
def test_names_that_r_would_not_choose(r17, tmp_path, matrix):
    table = house_table().rename(columns={"area": "lot area", "air": "2 fans", "basement": "a<b"})
    table["garage"] = table["garage"].map(
        {"Fin": "(17,25]", "RFn": "10:30", "Unf": "Zürich", "None": "-"}
    )
    table["new"] = table["price"] > 150_000
    table.to_csv(rows := tmp_path / "rows.csv", index=False, na_rep="NA")
    expected = train(r17, rows, matrix, prepare="d$new <- d$new == 'True'")
    scores = imported_scores(save(r17, tmp_path), rows, "--data", rows)
    assert_same_bits(scores["prediction"], expected)


def test_the_models_exact_matrix_is_a_table_too(r32, houses, tmp_path):
    prepare = "d$age <- cut(d$area, 3); d$`age.(1]` <- d$quality; d$`age.[1)` <- d$area"
    expected = train(r32, houses, CONTRASTS, prepare=prepare)
    r32.eval(
        f"""d <- read.csv(houses, stringsAsFactors = TRUE); {prepare}
        frame <- model.frame(~ ., d[names(d) != "price"], na.action = na.pass)
        write.csv((m <- {CONTRASTS})[, ncol(m):1], path)""",
        houses=houses,
        path=(rows := tmp_path / "matrix.csv"),
    )
    scores = imported_scores(save(r32, tmp_path), rows, "--data", rows)
    assert_same_bits(scores["prediction"], expected)


@pytest.mark.parametrize("matrix", [CONTRASTS, FULL, f"{CODES} + 0"])
def test_blanks_that_read_csv_took_for_a_level(r, tmp_path, matrix):
    table = house_table().drop(columns="frontage")
    table.assign(cellar=table["cellar"].mask(table["quality"] > 7)).to_csv(
        rows := tmp_path / "rows.csv", index=False
    )
    expected = train(r, rows, matrix)
    scores = imported_scores(save(r, tmp_path), rows, "--data", rows, "--target", "price")
    assert_same_bits(scores["prediction"], expected)


def test_a_word_among_numbers_does_not_make_codes_of_them(r32, houses, tmp_path):
    train(r32, houses)
    table = house_table().astype({"area": str})
    table.loc[7, "area"] = "tbc"
    with pytest.raises(
        pyport.InputError, match="takes 'area' for numbers, but the table has 'tbc'"
    ):
        pyport.import_model(save(r32, tmp_path), table)


def test_a_table_that_lacks_some_levels(r32, houses, tmp_path):
    expected, table = train(r32, houses, FULL), house_table()
    with pytest.warns(pyport.PyportWarning, match="took districtNAmes for levels|do not divide"):
        model = pyport.import_model(save(r32, tmp_path), table[table["district"] != "NAmes"])
    assert_same_bits(model.predict(table), expected)


@pytest.mark.parametrize(
    ("matrix", "encoder"),
    [(ONE_HOT, "one-hot"), (CONTRASTS, "model.matrix"), (CODES, "data.matrix")],
)
def test_a_file_without_names(r17, houses, tmp_path, capsys, matrix, encoder):
    expected, saved = train(r17, houses, matrix), save(r17, tmp_path, "model.json")
    options = ["--data", houses, "--target", "price"]
    assert_same_bits(imported_scores(saved, houses, *options)["prediction"], expected)
    assert f"in order, as --encoder {encoder}" in capsys.readouterr().err
    refused = ["import", saved, "--out", tmp_path / "m.ubj", *options, "--drop", "area"]
    assert_refused(capsys, "the file has no names to compare", *refused)


def test_a_matrix_as_the_user_describes_it(r, houses, tmp_path):
    expected, saved = train(r, houses, CONTRASTS), save(r, tmp_path, "model.ubj")
    options = ["--encoder", "model.matrix", "--formula", "price ~ .", "--na-action", "pass"]
    scores = imported_scores(saved, houses, "--data", houses, *options, "--drop-intercept")
    assert_same_bits(scores["prediction"], expected)


@pytest.mark.parametrize(
    ("prepare", "options", "message"),
    [
        ("", ["--drop", "area"], "only the model has area"),
        ("", ["--encoder", "data.matrix"], "only the table has district"),
        ("", ["--levels", "garage=Fin,Unf"], "'RFn', 'None', which --levels lacks"),
        ("", ["--positive", "Y"], "--positive is for a model of two classes"),
        ("d$fireplaces2 <- d$fireplaces^2", [], "only the model has fireplaces2"),
        ("d$garage_area <- d$price", [], "only the model has garage_area"),
        ("d$cellar <- addNA(d$cellar)", [], "a feature for NA in 'cellar'"),
    ],
)
def test_a_mismatch_is_refused(r32, houses, tmp_path, capsys, prepare, options, message):
    train(r32, houses, prepare=prepare)
    out = tmp_path / "out.ubj"
    assert_refused(
        capsys, message, "import", save(r32, tmp_path), "--data", houses, "--out", out, *options
    )
    assert not out.exists()


@pytest.mark.parametrize(
    ("prepare", "matrix", "encoder", "message"),
    [
        ("", ONE_HOT, "model.matrix", "not the training matrix; if the script's was sparse"),
        ("d$area <- log(d$area)", CONTRASTS, None, "on area lie .* after scaling"),
        ("d$fireplaces <- as.integer(factor(d$fireplaces > 0))", CONTRASTS, None, '"0", "1"'),
    ],
)
def test_splits_that_do_not_suit_the_table(r, houses, tmp_path, prepare, matrix, encoder, message):
    train(r, houses, matrix, prepare=prepare)
    table = house_table()
    table["fireplaces"] = table["fireplaces"].clip(upper=1 if "fire" in prepare else None)
    encode = encoder and pyport.EncodeOptions(encoder=encoder)
    with pytest.warns(pyport.PyportWarning, match=message):
        pyport.import_model(save(r, tmp_path), table, encode=encode)


@pytest.mark.filterwarnings("default::pyport.PyportWarning")
def test_the_order_of_levels_is_a_guess_until_it_is_given(r, houses, tmp_path, capsys):
    prepare = f"{GARAGES}; d <- d[c('garage', 'fireplaces', 'price')]"
    expected, saved = train(r, houses, CODES, prepare=prepare), save(r, tmp_path)
    options = ["--data", houses, "--target", "price"]
    assert (imported_scores(saved, houses, *options)["prediction"] != expected).any()
    said = capsys.readouterr().err
    assert "levels of garage, so the sorted order is a guess" in said
    assert "much better with --levels garage=None,Unf,RFn,Fin" in said
    scores = imported_scores(saved, houses, *options, "--levels", "garage=None,Unf,RFn,Fin")
    assert_same_bits(scores["prediction"], expected)
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("target", "prepare", "params", "classes"),
    [
        ("air", "d$air <- d$air == 'N'", TWO, ("Y", "N")),
        (
            "garage",
            GARAGES,
            {"objective": "multi:softprob", "num_class": 4},
            ("None", "Unf", "RFn", "Fin"),
        ),
        (
            "garage",
            GARAGES,
            {"objective": "multi:softmax", "num_class": 4},
            ("None", "Unf", "RFn", "Fin"),
        ),
        ("dear", "d$dear <- d$price < 2e5", TWO, ("1", "0")),
    ],
)
def test_the_target_shows_the_order_of_the_classes(
    r, houses, tmp_path, target, prepare, params, classes
):
    train(r, houses, CONTRASTS, target, prepare, **params)
    table = house_table().eval("dear = 1 * (price >= 2e5)")
    with pytest.warns(pyport.AssumptionWarning, match=f"as its fit to '{target}' shows"):
        assert pyport.import_model(save(r, tmp_path), table, target=target).classes == classes


def test_a_class_that_nothing_shows_is_a_guess(r32, houses, tmp_path):
    train(r32, houses, CONTRASTS, "air", **TWO)
    saved, table = save(r32, tmp_path), house_table()
    with pytest.warns(pyport.AssumptionWarning, match="does not say which class"):
        assert pyport.import_model(saved, table).classes is None
    assert pyport.import_model(saved, table, positive="Y").classes == ("not Y", "Y")
    assert pyport.import_model(saved, table, target="air").classes == ("N", "Y")
    with pytest.warns(pyport.PyportWarning, match="rise with 'Y', not with 'N'"):
        pyport.import_model(saved, table, target="air", positive="N")
    with pytest.warns(pyport.AssumptionWarning, match="guessed, .* probability of 'Y'"):
        pyport.import_model(
            saved, table.drop(columns="air"), target="air", levels={"air": ["N", "Y"]}
        )
    table["air"] = ["Y", "N"] * 200
    with pytest.warns(pyport.AssumptionWarning, match="guessed, by the order of the levels"):
        pyport.import_model(saved, table, target="air")


def expecting(r, houses, folder, writing="write.csv(scores, path)", *options):
    r.eval(f"{writing}; NULL", path=folder / "scores")
    arguments = ["--data", houses, "--expect", folder / "scores", "--out", folder / "m.ubj"]
    return exit_code("import", save(r, folder), *arguments, *options)


@pytest.mark.parametrize(
    ("params", "writing"),
    [
        (TWO, "write.csv(scores, path)"),
        (
            TWO,
            "write.csv(data.frame(id = 1:400, N = 1 - scores, Y = scores), path)",
        ),
        (TWO, "writeLines(format(scores, digits = 9), path)"),
        (TWO, "saveRDS(scores, path)"),
        ({"objective": "multi:softprob", "num_class": 2}, "write.csv(scores, path)"),
        ({"objective": "multi:softprob", "num_class": 2}, "write.csv(c(t(scores)), path)"),
        ({"objective": "multi:softmax", "num_class": 2}, "write.csv(scores, path)"),
    ],
)
def test_rs_scores_prove_an_import(r32, houses, tmp_path, capsys, params, writing):
    train(r32, houses, CODES, "air", **params)
    assert expecting(r32, houses, tmp_path, writing, "--target", "air") == 0
    out, err = capsys.readouterr()
    assert "equal to R's in 400 rows" in out
    assert "order of the levels of" not in err


@pytest.mark.parametrize(
    ("prepare", "change", "options", "cause"),
    [
        (GARAGES, "scores", [], "gives R's: give --levels garage=None,Unf,RFn,Fin"),
        ("", "1 - scores", [], "probabilities of the other class"),
        ("", "round(scores, 3)", [], "as far as R's were rounded"),
        ("", "scores * (1 + 2^-23)", [], "only in their last bits"),
        ("", "rev(scores)", [], "in another order"),
        (
            "",
            "scores",
            ["--encoder", "one-hot"],
            "built a dense matrix: give --encoder model.matrix",
        ),
        ("d$frontage[is.na(d$frontage)] <- 70", "scores", [], "'frontage' is missing"),
        ("d[1:3] <- scale(d[1:3])", "scores", [], "after scaling"),
    ],
)
def test_other_scores_fail_with_their_cause(
    r32, houses, tmp_path, capsys, prepare, change, options, cause
):
    columns = "d <- d[c('area', 'frontage', 'basement', 'fireplaces', 'garage', 'price')]"
    train(r32, houses, CODES, prepare=f"{columns}; d$price <- d$price > 16e4; {prepare}", **TWO)
    assert expecting(r32, houses, tmp_path, f"write.csv({change}, path)", *options) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "m.ubj").exists()


def test_scores_of_other_rows_prove_nothing(r32, houses, tmp_path):
    expected, saved = train(r32, houses), save(r32, tmp_path)
    for scores, message in ((expected[:9], "for 9 rows"), (expected * float("nan"), "only NA")):
        with pytest.raises(pyport.InputError, match=message):
            pyport.import_model(saved, houses, expect=pd.Series(scores))
