"""Where the histogram method depends on the release or the platform."""

import numpy as np
import pytest

import pyport
from pyport.errors import NotPortedError, ParityWarning

HIST = {"tree_method": "hist", "max_depth": 1}


def train(x, y, *, weight=None, release="3.2", platform="linux"):
    data = pyport.xgb_dmatrix(x[:, None], y, weight=weight)
    rng = pyport.RSetup(release, platform=platform).set_seed(1)
    return pyport.xgb_train(HIST, data, 1, rng=rng)


@pytest.mark.parametrize(
    ("platform", "edge"),
    [
        ("linux", 200.000015),  # R: xgb.dump of this model, in 1.7.6 and 3.2.0
        ("macos", np.float32(100) + (np.float32(100) + np.float32(1e-5))),
    ],
)
def test_the_last_edge_is_rounded_as_the_cpp_library_has_it(platform, edge):
    model = train(np.repeat([100, np.nan], 10), np.repeat([1, 5], 10), platform=platform)
    assert model.ensemble.trees.value[0] == np.float32(edge)


def test_fractional_weights_are_flagged_on_macos_only():
    x = np.arange(300.0)
    train(x, x, weight=np.full(300, 0.3))
    train(x, x, weight=np.full(300, 3), platform="macos")
    with pytest.warns(ParityWarning, match="weights of equal values"):
        train(x, x, weight=np.full(300, 0.3), platform="macos")


def test_the_hist_of_early_releases_is_refused():
    with pytest.raises(NotPortedError, match="tree_method hist"):
        train(np.arange(9.0), np.arange(9.0), release="1.5")
