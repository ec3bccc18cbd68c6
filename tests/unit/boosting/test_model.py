"""Scoring with a model, and its file."""

import copy
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import xgboost as xgb

import pyport
from pyport.boosting import model_file
from pyport.trees import read_ensemble
from tests.bits import assert_same_bits
from tests.tables import houses

STORED = Path(__file__).with_name("model_format_1")


@pytest.fixture(scope="module")
def table():
    return houses()


def fit(table, target="price", params=None, **arguments):
    data = pyport.xgb_dmatrix(pyport.sparse_model_matrix(table, target=target), table[target])
    return pyport.xgb_train(params or {}, data, 5, rng=pyport.set_seed(1), **arguments)


def test_columns_are_matched_by_name(table):
    model = fit(table)
    assert_same_bits(model.predict(table[table.columns[::-1]]), model.predict(table))


def test_one_row_is_encoded_as_in_training(table):
    model = fit(table)
    assert_same_bits(model.predict(table.iloc[[7]]), model.predict(table)[[7]])


def test_a_matrix_encoded_on_its_own_is_refused(table):
    with pytest.raises(pyport.InputError, match="pass the table itself"):
        fit(table).predict(pyport.sparse_model_matrix(table.head(20), target="price"))


def test_labels_follow_the_rows_that_the_matrix_kept(table):
    with pytest.warns(pyport.PyportWarning, match="na.omit drops"):
        design = pyport.sparse_model_matrix(table, "price ~ .")
    data = pyport.xgb_dmatrix(design, table["price"], weight=table["area"])
    assert data.label.tolist() == table.dropna()["price"].tolist()
    assert data.weight.tolist() == table.dropna()["area"].tolist()


@pytest.mark.parametrize("r_xgboost", ["3.2", "1.7"])
def test_classes_are_named(table, r_xgboost):
    chances, winners = (
        fit(table, "garage", {"objective": objective}, r_xgboost=r_xgboost).predict_table(table)
        for objective in ("multi:softprob", "multi:softmax")
    )
    assert list(chances) == ["Fin", "None", "RFn", "Unf"]
    assert winners["prediction"].tolist() == chances.idxmax(axis=1).tolist()


def test_monotone_constraints_can_name_a_feature(table):
    model = fit(table, params={"monotone_constraints": {"area": -1}})
    smaller, larger = (model.predict(table.assign(area=area)) for area in (800, 3000))
    assert (larger <= smaller).all()


def test_a_saved_model_is_an_ordinary_one(table, tmp_path):
    model = fit(table)
    pyport.xgb_save(model, tmp_path / "model.ubj")
    plain = xgb.Booster(model_file=tmp_path / "model.ubj")
    assert_same_bits(plain.predict(xgb.DMatrix(model.encoding.encode(table))), model.predict(table))
    assert_same_bits(pyport.xgb_load(tmp_path).predict(table), model.predict(table))


def test_a_loaded_model_saves_to_the_same_bytes(table):
    contents = model_file.model_bytes(fit(table))
    assert model_file.model_bytes(model_file.model_from_bytes(contents, "model")) == contents


def test_any_damage_is_noticed(table):
    contents = model_file.model_bytes(fit(table))
    for place in np.linspace(0, len(contents) - 1, 300).astype(int):
        flipped = contents[:place] + bytes([contents[place] ^ 1]) + contents[place + 1 :]
        for damaged in (flipped, contents[:place]):
            with pytest.raises(pyport.InputError, match="damaged"):
                model_file.model_from_bytes(damaged, "model")


def test_a_newer_format_is_refused(table, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(model_file, "FORMAT_VERSION", 3)
        contents = model_file.model_bytes(replace(fit(table), through_dmatrix=True))
    with pytest.raises(pyport.InputError, match="format version 3; upgrade pyport"):
        model_file.model_from_bytes(contents, "model")


def test_a_model_stored_in_format_1_still_opens():
    """The folder was written once, by the first release, and must never be rewritten."""
    model, rows = pyport.xgb_load(STORED), pyport.read_csv(STORED / "rows.csv")
    assert (model.classes, model.best_iteration, model.offset_column) == (("N", "Y"), 2, "shift")
    assert_same_bits(model.predict(rows), rows["expected"].astype(np.float32))


def test_loading_and_scoring_need_no_heavy_library(table, tmp_path):
    pyport.xgb_save(fit(table), tmp_path / "model.ubj")
    table.to_csv(tmp_path / "rows.csv", index=False)
    program = """
import dataclasses, sys
import pyport, pyport.cli
model = dataclasses.replace(pyport.xgb_load("."), best_iteration=2)
model.predict(pyport.read_csv("rows.csv")), pyport.xgb_importance(model)
pyport.xgb_save(model, "again.ubj")
try:
    pyport.cli.main(["predict", "again.ubj", "rows.csv", "--out", "scores.csv"])
finally:
    print("loaded:", *{"xgboost", "sklearn", "matplotlib"} & sys.modules.keys())
"""
    environment = os.environ | {"PYTHONPATH": str(Path(pyport.__file__).parents[1])}
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert done.stdout.splitlines()[-1] == b"loaded:"
    assert len(pyport.read_csv(tmp_path / "scores.csv")) == len(table)


ROWS = np.random.default_rng(1).normal(size=(80, 2))


def in_library(label=ROWS[:, 0], **params):
    return xgb.train({"nthread": 1, **params}, xgb.DMatrix(ROWS, label), 4)


def test_a_model_is_made_from_the_librarys_booster_and_follows_it():
    booster, other = in_library(), in_library(max_depth=1)
    model = pyport.Model(booster=booster, feature_names=("a", "b"), r_xgboost="3.2")
    assert replace(model, best_iteration=1).booster is booster
    assert_same_bits(replace(model, booster=other).predict(ROWS), other.inplace_predict(ROWS))
    assert_same_bits(model.predict(ROWS), booster.inplace_predict(ROWS))
    assert_same_bits(copy.deepcopy(model).predict(ROWS), model.predict(ROWS))

    loaded = model_file.model_from_bytes(model_file.model_bytes(model), "model")
    loaded.booster.update(xgb.DMatrix(ROWS, ROWS[:, 1]), 4)
    assert_same_bits(loaded.predict(ROWS), loaded.booster.inplace_predict(ROWS))
    loaded.booster.set_attr(owner="risk")
    again = model_file.model_from_bytes(model_file.model_bytes(loaded), "model")
    assert (again.booster.attr("owner"), again.booster.num_boosted_rounds()) == ("risk", 5)


@pytest.mark.parametrize("strategy", ["one_output_per_tree", "multi_output_tree"])
def test_several_targets_get_a_column_each(strategy):
    booster = in_library(ROWS, multi_strategy=strategy)
    model = pyport.Model(booster, ("a", "b"), "3.2")
    scores = model.predict_table(ROWS)
    assert list(scores) == ["prediction_1", "prediction_2"]
    assert_same_bits(scores.to_numpy(), booster.inplace_predict(ROWS))
    with pytest.raises(pyport.InputError, match="needs 2 values for each row"):
        model.predict(ROWS, base_margin=ROWS[:, 0])


def test_names_for_other_features_than_the_boosters_are_refused():
    with pytest.raises(pyport.InputError, match="1 feature names, but its booster has 2"):
        pyport.Model(in_library(), ("a",), "3.2").predict(ROWS[:, :1])


@pytest.mark.parametrize(
    ("release", "name"), [("0.90", "poisson.deprecated"), ("3.4.1", "dart.ubj")]
)
def test_a_saved_model_keeps_what_only_its_first_file_could_state(release, name):
    written = np.load(Path(__file__).parents[1] / "trees" / "releases" / f"{release}.npz")
    ensemble = read_ensemble(written[name].tobytes(), name)
    contents = model_file.model_bytes(pyport.Model(ensemble, ("a", "b", "c"), "3.2"))
    loaded = model_file.model_from_bytes(contents, "model")
    assert loaded.ensemble.release == ensemble.release
    if ensemble.kind == "dart":
        assert_same_bits(loaded.predict(written["rows"]), written["dart predictions"])
    else:
        assert_same_bits(loaded.ensemble.base_margin, ensemble.base_margin)
