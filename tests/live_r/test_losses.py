"""Links, base scores and metrics against R, on margins that training seldom gives."""

import numpy as np
import pytest

from pyport.boosting.losses import Loss, has_objective
from pyport.errors import NotPortedError
from pyport.rbase.releases import find_release
from tests.bits import assert_same_bits
from tests.live_r.losses import (
    CASES,
    as_parameters,
    assert_scores_as_r,
    awkward_margins,
    rows_of,
    scores_in_r,
)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_scores_and_predictions(r, case, weighted):
    params, kind, metrics = CASES[case]
    data = rows_of(kind, 4500, weighted=weighted)  # more than two blocks
    if weighted and data.group is None:
        metrics = [metric for metric in metrics if not metric.startswith(("ndcg", "map@"))]
    margins = awkward_margins(kind, len(data))
    assert_scores_as_r(r, params, metrics, data, margins)
    if has_objective(params["objective"], find_release(r.r_xgboost)):
        assert_scores_as_r(r, params, (), data, margins)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_starting_margins(r, case, weighted):
    params, kind, _ = CASES[case]
    release = find_release(r.r_xgboost)
    for seed in range(4):
        data = rows_of(kind, 301 + seed, weighted=weighted, seed=seed)
        if has_objective(params["objective"], release):
            start = Loss(as_parameters(params), data, release).base_margin()
            expected = scores_in_r(r, params, (), data)["margins"]
            assert_same_bits(np.unique(start) + 0, np.unique(expected) + 0)  # R adds a tree of ±0
        else:
            with pytest.raises(NotPortedError, match=params["objective"]):
                Loss(as_parameters(params), data, release)
