"""What the port takes for granted of the libraries under it."""

import numpy as np
import pytest

import pyport
from pyport.boosting import build, libm
from pyport.design.terms import MAX_FEATURES
from tests.bits import assert_same_bits
from tests.samples import dataset


def test_the_shortcut_for_expf_equals_the_c_library():
    x = np.random.default_rng(0).uniform(-110, 95, 300_000).astype(np.float32)
    x = np.append(x, np.float32([0, -0.0, np.inf, -np.inf, np.nan, 88.72284, -103.97]))
    assert_same_bits(libm.expf(x), libm.each("expf", x))


def test_no_forced_column_meets_a_zero_word():
    """RandomState(0) is C++'s mt19937(0), from which xgboost draws a word per column."""
    words = np.random.RandomState(0).randint(2**32, size=2 * MAX_FEATURES, dtype=np.uint32)
    assert words[0] == 2357136044
    assert words.all()


def test_this_build_samples_as_r_does():
    assert build.sampled_columns() == build.COLUMNS_IN_R


@pytest.mark.filterwarnings("error::pyport.ParityWarning")
def test_another_build_is_flagged_where_it_matters(monkeypatch):
    monkeypatch.setattr(build, "sampled_columns", lambda: tuple(range(8)))
    sampling, rng = {"colsample_bytree": 0.5}, pyport.set_seed(1)
    with pytest.warns(pyport.ParityWarning, match=r"pip install xgboost-cpu==3\.2\.0"):
        pyport.xgb_train(sampling, dataset(), 1, rng=rng)
    pyport.xgb_train({"subsample": 0.5}, dataset(), 1, rng=rng)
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
