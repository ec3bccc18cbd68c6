"""The booster that a user takes out of a caret, parsnip or mlr3 model, and saves alone."""

import warnings

import numpy as np
import pandas as pd
import pytest

import pyport
from tests.bits import assert_same_bits
from tests.tables import houses

# Each leaves `booster`, and gives R's probabilities by class.
FITS = {
    "caret": """
        grid <- expand.grid(nrounds = 5, max_depth = 3, eta = 0.3, gamma = 0, colsample_bytree = 1,
                            min_child_weight = 1, subsample = 1)
        fit <- caret::train(y ~ ., d, method = "xgbTree", tuneGrid = grid, preProcess = steps,
                            trControl = caret::trainControl("none"), nthread = 1)
        booster <- fit$finalModel
        p <- predict(fit, d, type = "prob")""",
    "parsnip": """
        fit <- parsnip::fit(parsnip::boost_tree("classification", trees = 5), y ~ ., d)
        booster <- fit$fit
        p <- setNames(predict(fit, d, type = "prob"), levels(d$y))""",
    "mlr3": """
        fit <- mlr3learners::LearnerClassifXgboost$new()
        fit$param_set$set_values(nrounds = 5); fit$predict_type <- "prob"
        booster <- fit$train(mlr3::as_task_classif(d, target = "y"))$model
        p <- as.data.frame(fit$predict_newdata(d)$prob)""",
}
CLASSES = {"two": ["no", "yes"], "three": ["poor", "fair", "good"], "numbers": ["0", "1"]}


def extracted(r, folder, package, classes, steps=None):
    """The table, and R's probabilities. The booster is in model.rds, and in model.json."""
    table = houses()[["quality", "area", "basement"]].astype(float)
    table["y"] = pd.qcut(houses()["price"], len(classes), classes).astype(str)
    table.to_csv(folder / "rows.csv", index=False)
    probabilities = r.eval(
        f"""d <- read.csv(file.path(folder, "rows.csv")); d$y <- factor(d$y, classes)
        {FITS[package]}
        saveRDS(booster, file.path(folder, "model.rds"))
        xgboost::xgb.save(booster, file.path(folder, "model.json"))
        as.list(p)""",
        folder=folder,
        classes=classes,
        steps=steps,
    )
    return folder / "rows.csv", probabilities


def imported(*arguments, **options):
    """The model, and all that was said."""
    with warnings.catch_warnings(record=True, action="always") as said:
        model = pyport.import_model(*arguments, **options)
    return model, " ".join(str(warning.message) for warning in said)


def assert_named_rightly(model, rows, probabilities):
    scores = model.predict_table(pd.read_csv(rows))
    if len(model.classes) == 2:
        scores.columns = model.classes[1:]
    assert sorted(model.classes) == sorted(probabilities)
    for name, column in scores.items():
        assert_same_bits(column.to_numpy(), np.asarray(probabilities[name]))


@pytest.mark.parametrize("classes", CLASSES)
@pytest.mark.parametrize("package", FITS)
def test_its_classes_are_rs(r17_packages, tmp_path, package, classes):
    rows, probabilities = extracted(r17_packages, tmp_path, package, CLASSES[classes])
    model, said = imported(tmp_path / "model.rds", rows, target="y")
    assert_named_rightly(model, rows, probabilities)
    assert f"came out of {package}" in said
    # Without a table, the file's marks and the factor's levels are enough.
    model, _ = imported(tmp_path / "model.rds", levels={"y": CLASSES[classes]})
    assert_named_rightly(model, rows, probabilities)
    # xgb.save keeps no marks, and mlr3 sorts its columns.
    table = pd.read_csv(rows).pipe(lambda t: t.sort_index(axis=1) if package == "mlr3" else t)
    model, _ = imported(tmp_path / "model.json", table, target="y")
    assert_named_rightly(model, rows, probabilities)


@pytest.mark.parametrize("package", ["parsnip", "mlr3"])
def test_the_newer_xgboost_keeps_the_marks_too(r32_packages, tmp_path, package):
    rows, probabilities = extracted(r32_packages, tmp_path, package, CLASSES["two"])
    model, said = imported(tmp_path / "model.rds", levels={"y": CLASSES["two"]})
    assert_named_rightly(model, rows, probabilities)
    assert f"guessed, as {package} codes classes" in said


def test_carets_own_record_of_the_classes_outranks_the_user(r17_packages, tmp_path):
    rows, _ = extracted(r17_packages, tmp_path, "caret", CLASSES["two"])
    with pytest.raises(pyport.InputError, match="probability of 'no', not of 'yes'"):
        pyport.import_model(tmp_path / "model.rds", rows, positive="yes")


@pytest.mark.parametrize("steps", [["center", "scale"], ["range"], ["BoxCox"]])
def test_one_that_was_trained_after_preprocess_is_refused(r17_packages, tmp_path, steps):
    rows, _ = extracted(r17_packages, tmp_path, "caret", CLASSES["two"], steps)
    with pytest.raises(pyport.InputError, match="preProcess; import the whole model that caret"):
        pyport.import_model(tmp_path / "model.rds", rows, target="y")
