"""The objectives, the metrics and the linear booster of each release, against its R."""

import pytest

from pyport.boosting.losses import has_metric, has_objective
from pyport.errors import NotPortedError
from pyport.rbase.releases import find_release
from tests.live_r.losses import CASES, assert_scores_as_r, awkward_margins, rows_of, train_as_r


def cases_of(release):
    for case, (params, kind, metrics) in CASES.items():
        if has_objective(params["objective"], release) and params.keys().isdisjoint(
            release.refuses
        ):
            yield case, params, kind, [name for name in metrics if has_metric(name, release)]


def test_scores(r):
    release = find_release(r.r_xgboost)
    for _, params, kind, metrics in cases_of(release):
        data = rows_of(kind, 2500, weighted=kind not in ("binary", "grade", "relevance"))
        is_plain = data.group is None and kind != "class"
        if not is_plain and release.arithmetic.auc in ("pairs", "single"):
            metrics = [name for name in metrics if not name.startswith("auc")]
        if metrics:
            assert_scores_as_r(r, params, metrics, data, awkward_margins(kind, len(data)))


@pytest.mark.parametrize("booster", ["gbtree", "gblinear"])
def test_training(r, booster):
    release = find_release(r.r_xgboost)
    if booster == "gblinear" and not (release.samples_from_r or release.library_matches):
        with pytest.raises(NotPortedError, match="gblinear"):
            train_as_r(r, "squared", booster=booster)
        return
    for case, params, kind, _ in cases_of(release):
        settings = {"booster": booster, "eta": 0.2, "subsample": 0.8, "min_child_weight": 0.1}
        is_ranked = kind in ("grade", "relevance")
        # 0.90 garbles the name of Tweedie's own metric.
        if params["objective"] == "reg:tweedie" or (is_ranked and not has_metric("map", release)):
            settings["eval_metric"] = "rmse"
        train_as_r(r, case, weighted=not is_ranked, **settings)
