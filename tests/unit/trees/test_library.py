"""Reading, writing and predicting, with the xgboost library as the oracle."""

import pickle

import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from scipy import sparse

from pyport.core.links import LINKS
from pyport.trees import Trees, ensemble_bytes, leaf_indices, margins, prediction, read_ensemble

RANDOM = np.random.default_rng(3)
X = RANDOM.normal(size=(301, 5)).round(1)
X[:, 4] = RANDOM.integers(0, 40, len(X))
Y = np.float64(X[:, 0] * X[:, 1] + np.sin(X[:, 4]) > 0)
X[RANDOM.random(X.shape) < 0.1] = np.nan
TYPES = ["q", "q", "q", "q", "c"]

CASES = {
    "pruned": {"tree_method": "exact", "gamma": 0.4},
    "deep": {"max_depth": 0, "max_leaves": 150, "grow_policy": "lossguide", "lambda": 0},
    "stumps": {"gamma": 1e9},
    "categorical": {},
    "dart": {"booster": "dart", "rate_drop": 0.4, "objective": "multi:softprob", "num_class": 3},
    "forests": {"num_parallel_tree": 2, "objective": "multi:softmax", "num_class": 2},
    "linear": {"booster": "gblinear", "objective": "multi:softprob", "num_class": 3},
    "linear targets": {"booster": "gblinear"},
    "targets": {"objective": "binary:logistic"},
    "vector targets": {"multi_strategy": "multi_output_tree"},
    "quantiles": {"objective": "reg:quantileerror", "quantile_alpha": [0.2, 0.7]},
    "tweedie": {"objective": "reg:tweedie", "tweedie_variance_power": 1.2},
    "huber": {"objective": "reg:pseudohubererror", "huber_slope": 3},
    "ranking": {"objective": "rank:ndcg", "lambdarank_unbiased": True},
    **{name: {"objective": name} for name in ("count:poisson", "binary:hinge", "survival:cox")},
}


def trained(case):
    types = TYPES if case == "categorical" else None
    label = np.column_stack([Y, 1 - Y]) if "targets" in case else Y
    if case == "deep":
        label = np.random.default_rng(1).normal(size=len(Y))
    rows = xgb.DMatrix(X, label, feature_types=types, enable_categorical=True)
    return xgb.train({"nthread": 1, **CASES[case]}, rows, 5).reset()


def read(booster, kind="ubj"):
    return read_ensemble(bytes(booster.save_raw(kind)), "model")


def opened(ensemble):
    return xgb.Booster(model_file=bytearray(ensemble_bytes(ensemble)))


def expected(booster, rows, **options):
    matrix = xgb.DMatrix(rows, base_margin=options.pop("base_margin", None))
    return booster.predict(matrix, strict_shape=True, validate_features=False, **options)


@pytest.mark.parametrize("case", CASES)
def test_predictions_and_files_are_the_librarys(case):
    booster = trained(case)
    ensemble = read(booster)
    assert ensemble_bytes(read(booster, "json")) == ensemble_bytes(ensemble)
    assert ensemble_bytes(read_ensemble(booster.__getstate__()["handle"], "")) == ensemble_bytes(
        ensemble
    )
    reopened = opened(ensemble)
    stats = ensemble.trees.vectors is None  # the library cannot list those
    assert reopened.get_dump(with_stats=stats) == booster.get_dump(with_stats=stats)
    assert reopened.num_boosted_rounds() == ensemble.n_rounds == 5
    odd = np.vstack([X, np.full((5, 5), [[-0.0], [-0.5], [3.7], [2.0**24], [3e38]])])
    for rows in (odd, sparse.csr_array(odd), odd[:1]):
        found = margins(ensemble.learned, rows, ensemble.start)
        for oracle in (booster, reopened):
            assert found.tobytes() == expected(oracle, rows, output_margin=True).tobytes()
        offsets = RANDOM.normal(size=found.shape)
        assert (
            margins(ensemble.learned, rows, offsets).tobytes()
            == expected(booster, rows, output_margin=True, base_margin=offsets).tobytes()
        )
    response = LINKS[ensemble.objective].response(margins(ensemble.learned, X, ensemble.start))
    assert response.tobytes() == expected(reopened, X).tobytes()
    if ensemble.kind != "gblinear":
        leaves = booster.predict(xgb.DMatrix(odd), pred_leaf=True, validate_features=False)
        assert np.array_equal(leaf_indices(ensemble.trees, odd), leaves)


def test_the_cases_have_what_they_are_named_for():
    assert read(trained("pruned")).trees.pruned.any()
    assert len(list(read(trained("deep")).trees.levels())) > 12
    assert read(trained("categorical")).trees.n_categories.max() > 2
    assert read(trained("vector targets")).trees.vectors.shape[1] == 2


def test_dart_in_place_has_the_librarys_other_rounding():
    booster = trained("dart")
    ensemble = read(booster)
    found = margins(ensemble.learned, X, ensemble.start, summation="in_place")
    assert found.tobytes() == booster.inplace_predict(X, predict_type="margin").tobytes()
    assert found.tobytes() != margins(ensemble.learned, X, ensemble.start).tobytes()


@pytest.mark.parametrize("case", ["dart", "forests", "categorical", "vector targets"])
def test_rounds_slice_and_join_as_the_librarys(case):
    booster = trained(case)
    ensemble = read(booster)
    assert ensemble_bytes(ensemble.rounds(1, 3)) == ensemble_bytes(read(booster[1:3]))
    trees = ensemble.trees
    joined = trees.rounds(0, 2).followed_by(trees.rounds(2, 5))
    assert pickle.dumps(joined) == pickle.dumps(Trees.join([trees]))
    first = margins(trees, X, ensemble.start, n_trees=trees.count_in(2))
    assert first.tobytes() == expected(booster[:2], X, output_margin=True).tobytes()


def test_stored_levels_still_recode_a_table():
    names = pd.Categorical.from_codes(np.arange(90) % 3, ["low", "mid", "high"])
    table = pd.DataFrame({"x": X[:90, 0], "size": names, "code": pd.Categorical([9, 5] * 45)})
    label = (names == "mid") + (table["code"] == 9) * 2.0
    booster = xgb.train({"nthread": 1}, xgb.DMatrix(table, label, enable_categorical=True), 3)
    ensemble = read(booster)
    assert ensemble.levels == {1: ("low", "mid", "high"), 2: (5, 9)}
    assert (ensemble.feature_names, ensemble.feature_types[1]) == (("x", "size", "code"), "c")
    recoded = table.assign(size=names.reorder_categories(["mid", "high", "low"]))
    assert np.array_equal(opened(ensemble).inplace_predict(recoded), booster.inplace_predict(table))


@pytest.mark.parametrize("case", ["pruned", "linear"])
def test_threads_change_no_bit(case, monkeypatch):
    ensemble = read(trained(case))
    alone = margins(ensemble.learned, X, ensemble.start)
    monkeypatch.setattr(prediction, "_WORK_AT_ONCE", 1)
    assert margins(ensemble.learned, X, ensemble.start).tobytes() == alone.tobytes()


def test_rows_and_starts_that_do_not_fit_never_reach_the_core():
    for case in ("dart", "linear"):
        ensemble = read(trained(case))
        for rows, start in ((X[:, :2], ensemble.start), (X, ensemble.start[:2])):
            with pytest.raises(ValueError, match=r"columns|outputs|shape"):
                margins(ensemble.learned, rows, start)
