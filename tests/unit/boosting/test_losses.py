"""The objectives, metrics and linear booster without R, and so under the sanitizers too."""

import numpy as np
import pytest

import pyport
from tests.live_r.losses import CASES, rows_of

X, Y = np.arange(12.0).reshape(6, 2), np.array([0, 1, 2, 0, 1, 2.0])
GROUPS = {"group": [3, 3], "weight": [1, 2]}
CLASSES = {"objective": "multi:softprob", "num_class": 3}
LINEAR = {"booster": "gblinear"}


@pytest.mark.parametrize("booster", ["gbtree", "gblinear"])
@pytest.mark.parametrize("case", CASES)
def test_margins_follow_the_feature_behind_the_labels(case, booster):
    params, kind, _ = CASES[case]
    data, rng = rows_of(kind, 300, weighted=False), pyport.RSetup("1.7").set_seed(1)
    params = params | {"booster": booster, "eta": 0.1, "min_child_weight": 0.01}
    if booster == "gblinear":
        params |= {"updater": "coord_descent", "feature_selector": "greedy", "top_k": 1}
    model = pyport.xgb_train(params, data, 15, rng=rng, evals={"train": data})
    margins = model.predict(data, output_margin=True).reshape(len(data), -1)[:, -1]
    slope = np.corrcoef(margins, np.nan_to_num(data.matrix.toarray()[:, 0]))[0, 1]
    assert (-slope if case == "cox" else slope) > 0.4  # a longer time is a lower hazard


@pytest.mark.parametrize(
    ("params", "fields", "message"),
    [
        ({"objective": "reg:squaredlogerror"}, {"label": Y - 1}, "above -1, but row 1 has -1"),
        ({"objective": "rank:ndcg"}, {"label": Y * 20}, "from 0 to 30, but row 3 has 40"),
        ({"objective": "survival:aft"}, {}, "needs label_lower_bound"),
        ({"objective": "reg:tweedie", "tweedie_variance_power": 3}, {}, "from 1 to 2"),
        ({"objective": "reg:pseudohubererror", "huber_slope": 0}, {}, "must not be 0"),
        ({"objective": "reg:logistic", "base_score": 1}, {"label": Y / 2}, "base_score between"),
        ({"objective": "reg:squarederror", "num_class": 3}, {}, "does not suit num_class 3"),
        ({"scale_pos_weight": -1}, {}, "0 or more"),
        ({}, GROUPS, "a weight for each row"),
        ({"eval_metric": "mlogloss"}, {}, "does not suit objective"),
        (CLASSES | {"eval_metric": "rmse"}, {}, "does not suit objective"),
        ({"eval_metric": "ndcg@0"}, {}, "ndcg@0"),
        (LINEAR | {"objective": "rank:map", "nthread": 1}, GROUPS, "a weight for each row"),
        (LINEAR | {"feature_selector": "greedy"}, {}, "needs the updater coord_descent"),
        (LINEAR | {"feature_selector": "best"}, {}, "unknown feature_selector"),
    ],
)
def test_refusal(params, fields, message):
    data, rng = pyport.xgb_dmatrix(X, **{"label": Y} | fields), pyport.RSetup("1.7").set_seed(1)
    with pytest.raises(pyport.InputError, match=message):
        pyport.xgb_train(params, data, 1, rng=rng, evals={"train": data})


def test_a_class_that_only_the_evaluation_rows_have():
    train, test = pyport.xgb_dmatrix(X, Y), pyport.xgb_dmatrix(X, Y + 1)
    with pytest.raises(pyport.InputError, match="from 0 to 2, but row 3 has 3"):
        pyport.xgb_train(CLASSES, train, 1, rng=pyport.set_seed(1), evals={"test": test})


def test_ranking_says_that_it_follows_one_thread():
    data, rng = rows_of("grade", 100, weighted=False), pyport.RSetup("1.7").set_seed(1)
    with pytest.warns(pyport.ParityWarning, match="another model for each number of threads"):
        pyport.xgb_train({"objective": "rank:pairwise"}, data, 1, rng=rng)


def test_macos_sorts_ties_in_its_own_way():
    data = pyport.xgb_dmatrix(np.tile(X, 2), Y)
    params = LINEAR | {"updater": "coord_descent", "feature_selector": "thrifty"}
    rng = pyport.RSetup("1.7", platform="macos").set_seed(1)
    with pytest.raises(pyport.NotPortedError, match="thrifty selection depends on how macOS"):
        pyport.xgb_train(params, data, 1, rng=rng)
