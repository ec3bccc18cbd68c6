"""What the port takes for granted of the libraries under it."""

import pytest

import pyport
from pyport.boosting import build
from tests.samples import dataset


def test_this_build_samples_as_r_does():
    assert build.sampled_columns() == build.COLUMNS_IN_R


@pytest.mark.filterwarnings("error::pyport.ParityWarning")
def test_another_build_is_flagged_where_it_matters(monkeypatch):
    monkeypatch.setattr(build, "sampled_columns", lambda: tuple(range(8)))
    sampling, rng = {"colsample_bytree": 0.5}, pyport.set_seed(1)
    in_library = {"tree_method": "approx"}
    with pytest.warns(pyport.ParityWarning, match=r"pip install xgboost-cpu==3\.2\.0"):
        pyport.xgb_train(in_library | sampling, dataset(), 1, rng=rng)
    pyport.xgb_train(in_library | {"subsample": 0.5}, dataset(), 1, rng=rng)
    pyport.xgb_train(sampling, dataset(), 1, rng=rng)
    pyport.xgb_train(sampling, dataset(), 1, rng=rng, r_xgboost="1.7")


@pytest.mark.parametrize(
    ("attribute", "value", "message"),
    [
        ("xgboost.__version__", "3.4.0", "xgboost 3.4.0"),
        ("platform.machine", lambda: "arm64", "x86"),
    ],
)
def test_another_version_or_platform_is_flagged(monkeypatch, attribute, value, message):
    monkeypatch.setattr(attribute, value)
    with pytest.warns(pyport.ParityWarning, match=message):
        build.check_build(samples_columns=False)
