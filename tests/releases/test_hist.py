"""The histogram method against each release whose rules for it are not those of 1.7 or 3.2."""

import pytest

from pyport.rsession import RSession
from tests.live_r.boosting import assert_cv_as_r, start
from tests.live_r.test_core import assert_nodes_as_r
from tests.live_r.test_hist import HIST, rows

SAMPLED = HIST | {"subsample": 0.7, "colsample_bytree": 0.8}


@pytest.fixture(scope="module", params=["1.6", "2.0", "2.1"])
def r(request):
    with RSession(request.param) as session:
        yield session


@pytest.mark.parametrize("policy", ["depthwise", "lossguide"])
def test_a_tree_that_runs_out_of_leaves_within_a_level(r, policy):
    params = SAMPLED | {"grow_policy": policy, "max_leaves": 7, "colsample_bynode": 0.6}
    assert_nodes_as_r(r, 1, params, rows(900, weights="uneven", missing=0.2))


def test_folds_share_the_engine(r):
    assert_cv_as_r(r, start(r, 1), SAMPLED, rows(300), nrounds=4, nfold=3)
