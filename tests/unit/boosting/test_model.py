"""Scoring with a model, and its file."""

from pathlib import Path

import numpy as np
import pytest
import xgboost as xgb

import pyport
from pyport.boosting import model_file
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
        later.setattr(model_file, "FORMAT_VERSION", 2)
        contents = model_file.model_bytes(fit(table))
    with pytest.raises(pyport.InputError, match="format version 2; upgrade pyport"):
        model_file.model_from_bytes(contents, "model")


def test_a_model_stored_in_format_1_still_opens():
    """The folder was written once, by the first release, and must never be rewritten."""
    model, rows = pyport.xgb_load(STORED), pyport.read_csv(STORED / "rows.csv")
    assert (model.classes, model.best_iteration, model.offset_column) == (("N", "Y"), 2, "shift")
    assert_same_bits(model.predict(rows), rows["expected"].astype(np.float32))
