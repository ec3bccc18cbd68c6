"""The table of releases: its names, its builds, and what each row refuses."""

import pickle

import numpy as np
import pytest

import pyport
from pyport.errors import InputError, NotPortedError
from pyport.rbase.releases import RELEASES, find_release
from pyport.rsession.environment import nearest_build, pinned_packages
from tests.bits import assert_same_bits

X = np.random.default_rng(1).normal(size=(60, 40))
DATA = pyport.xgb_dmatrix(X, X[:, 0] * 100)


def train(r, params=(), data=DATA, **arguments):
    return pyport.xgb_train(dict(params), data, 6, rng=r.set_seed(1), **arguments)


@pytest.mark.parametrize(
    ("name", "row", "build"),
    [
        ("0.90", "0.90", "0.90"),
        ("0.90.0.2", "0.90", "0.90"),
        ("1.1", "1.1", "1.2.0"),
        ("1.3.1", "1.3", "1.3.0"),
        ("1.5", "1.5", "1.5.1"),
        ("1.7", "1.7", "1.7.6"),
        ("1.7.3.1", "1.7", "1.7.4"),
        ("1.7.7", "1.7.11", "1.7.6"),
        ("1.7.11", "1.7.11", "1.7.6"),
        ("3.0", "3.0", "3.0.5"),
        ("3.1.2.1", "3.1", "3.1.2"),
        ("3.2", "3.2", "3.2.0"),
    ],
)
def test_a_name_has_a_row_and_a_build(name, row, build):
    assert (find_release(name).name, nearest_build(name)) == (row, build)
    assert pinned_packages(name)[1].split()[:2] == ["r-xgboost", f"=={build}"]


@pytest.mark.parametrize("name", ["0.82", "0.9", "1", "1.8", "3.3", "1.7.x", "v1.7", "", 1.7])
def test_any_other_name_is_refused(name):
    with pytest.raises(NotPortedError, match=r"from '0\.90' to '3\.2'"):
        pyport.RSetup(name)


def test_the_rows_are_in_order_and_the_last_refuses_nothing():
    versions = [row.since for row in RELEASES]
    assert versions == sorted(set(versions))
    assert (RELEASES[-1].refuses, RELEASES[-1].arithmetic.early_forms) == ((), ())


@pytest.mark.parametrize(
    ("last", "first", "params", "named"),
    [
        ("0.90", "1.0", {"booster": "dart"}, "booster dart"),
        ("0.90", "1.0", {"interaction_constraints": [[0, 1]]}, "interaction_constraints"),
        ("1.2", "1.3", {"eval_metric": "mape"}, "metric mape"),
        ("1.5", "1.6", {"huber_slope": 2}, "huber_slope"),
        ("1.5", "1.6", {"tree_method": "hist"}, "tree_method hist"),
    ],
)
def test_a_setting_is_refused_by_name_until_a_release_has_it(last, first, params, named):
    with pytest.raises(NotPortedError, match=f"{named} .* R xgboost {last}"):
        train(pyport.RSetup(last), params)
    assert train(pyport.RSetup(first), params).ensemble.n_rounds == 6


def test_what_else_the_first_release_refuses():
    r, folds = pyport.RSetup("0.90"), [np.arange(30), np.arange(30, 60)]
    with pytest.raises(NotPortedError, match="train_folds"):
        pyport.xgb_cv({}, DATA, 2, folds=folds, train_folds=folds[::-1], rng=r.set_seed(1))
    with pytest.raises(NotPortedError, match="feature_weights"):
        train(r, data=pyport.xgb_dmatrix(X, X[:, 0], feature_weights=np.ones(40)))
    with pytest.raises(NotPortedError, match="a custom objective for classes"):
        train(r, {"num_class": 3}, objective=lambda margins, _: (margins, margins))


def test_the_label_of_cv_must_be_the_datas():
    with pytest.raises(InputError, match="label is not the data's own"):
        pyport.xgb_cv({}, DATA, 2, 3, label=X[:, 1], rng=pyport.set_seed(1))


def test_only_the_very_rows_of_training_are_predicted_from_its_margins(tmp_path):
    model = train(pyport.RSetup("1.2"))
    pyport.xgb_save(model, tmp_path / "model.ubj")
    afresh = model.predict(X)
    assert model.predict(DATA).tolist() != afresh.tolist()
    assert_same_bits(model.predict(DATA, rounds=5), model.predict(X, rounds=5))
    for copy in (pyport.xgb_load(tmp_path / "model.ubj"), pickle.loads(pickle.dumps(model))):
        assert_same_bits(copy.predict(DATA), afresh)


def test_a_model_keeps_its_release_and_platform(tmp_path):
    model = train(pyport.RSetup("1.5.2", platform="macos"), {"colsample_bytree": 0.5})
    pyport.xgb_save(model, tmp_path / "model.ubj")
    loaded = pyport.xgb_load(tmp_path / "model.ubj")
    assert (loaded.r_xgboost, loaded.r_platform) == ("1.5.2", "macos")
