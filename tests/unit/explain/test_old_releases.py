"""Models whose release sums leaves in another order, or stores no gains."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import pyport
from pyport.trees import read_ensemble
from tests.bits import assert_same_bits
from tests.tables import houses


def test_curves_follow_a_release_that_sums_its_leaves_apart(monkeypatch):
    table = houses()
    data = pyport.xgb_dmatrix(pyport.sparse_model_matrix(table, target="price"), table["price"])
    model = pyport.xgb_train({}, data, 8, rng=pyport.set_seed(1))
    running = model.predict(table.assign(area=1500))
    old = replace(model.release, sums_leaves_apart=("gbtree",))
    monkeypatch.setattr(pyport.Model, "release", old)
    curves = pyport.Explainer(model, table).individual("area", grid=[1500])
    assert_same_bits(curves["prediction"], model.predict(table.assign(area=1500)))
    assert (curves["prediction"] != running).any()


def test_vector_leaves_without_gains_have_no_importance():
    written = np.load(Path(__file__).parents[1] / "trees" / "releases" / "2.1.4.npz")
    ensemble = read_ensemble(written["vectors.ubj"].tobytes(), "model")
    with pytest.raises(pyport.InputError, match="stored no gains"):
        pyport.xgb_importance(pyport.Model(ensemble, ("a", "b", "c"), "3.2"))
