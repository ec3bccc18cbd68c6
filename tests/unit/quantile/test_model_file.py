import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pyport import InputError
from pyport.quantile import QuantileRegressor, load_model, model_file, save_model
from tests.bits import assert_same_bits
from tests.unit.quantile.cases import check_round_trip, fan

FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.fixture(scope="module")
def model():
    return QuantileRegressor(engine="xgboost", params={"nrounds": 3}).fit(*fan(60, 0))


def test_round_trip(model, tmp_path):
    check_round_trip(model, tmp_path / "model.zip")
    assert model_file.model_bytes(load_model(tmp_path)) == (tmp_path / "model.zip").read_bytes()


def test_a_raw_model_of_one_quantile_on_a_matrix(tmp_path):
    x = np.arange(40.0).reshape(20, 2)
    model = QuantileRegressor(0.9, engine="xgboost", calibration="none", params={"nrounds": 3})
    expected = model.fit(x, x[:, 0]).predict(x)
    # Settings changed after fitting describe the next fit, not this model.
    save_model(model.set_params(engine="blend", quantiles=[0.1, 0.2]), tmp_path / "m")
    assert_same_bits(load_model(tmp_path / "m").predict(x), expected)


@pytest.mark.parametrize("engine", ["blend", "xgboost", "torch"])
def test_files_of_the_first_release_still_predict_the_same(engine):
    """These were written by 0.1.0 and are never rewritten. The network needs no framework."""
    rows = pd.read_csv(FORMAT_1 / "rows.csv")
    predictions = load_model(FORMAT_1 / f"{engine}.zip").predict(rows)
    # BLAS and NumPy's exp and sinh round by the processor.
    np.testing.assert_allclose(predictions, rows.filter(like=engine), rtol=1e-12)


def test_damage_anywhere_is_detected(model, tmp_path):
    contents, path = model_file.model_bytes(model), tmp_path / "model.zip"
    places = np.linspace(0, len(contents) - 1, 40).astype(int)
    flipped = [contents[:k] + bytes([contents[k] ^ 1]) + contents[k + 1 :] for k in places]
    no_archive = b"text" + hashlib.sha256(b"text").hexdigest().encode()
    for damaged in (*flipped, *(contents[:k] for k in places), contents + b"\n", no_archive):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            load_model(path)


def test_a_newer_format_is_refused(model, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "FORMAT_VERSION", 2)
        save_model(model, tmp_path / "model.zip")
    with pytest.raises(InputError, match="format version 2; upgrade"):
        load_model(tmp_path)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        load_model(tmp_path)
