"""Proof that the checks can fail: a port written by hand, with one real mistake at a time.

The port uses pandas, NumPy and plain xgboost where it can, as a user's would. Without a mistake it
equals R. With one, the first stage that fails must be the stage that the mistake is in.
"""

import contextlib
import functools
import re

import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from scipy import sparse
from sklearn.model_selection import KFold

import pyport
from pyport.boosting import build
from pyport.rbase import summaries
from pyport.testing import Recording, assert_matches
from pyport.verify import compare, stages_of
from tests.golden.cases import FIXTURES, SMALL, write_policies

pytestmark = pytest.mark.filterwarnings("ignore::pyport.PyportWarning")

MISTAKES = {
    "pandas leaves names unrepaired": ("table", "column names"),
    "pandas takes None for missing": ("table", "NA strings"),
    "pandas does not trim": ("table", "trimming"),
    "logicals stay text": ("table", "type guessing"),
    "numbers are correctly rounded": ("table", "rounding"),
    "levels in byte order": ("matrix", "level order"),
    "dummies moved to the end": ("matrix", "column order"),
    "first level dropped": ("matrix", "encoding"),
    "incomplete rows dropped": ("matrix", "dropped rows"),
    "dense zeros": ("matrix", "zero against missing"),
    "missing values filled": ("matrix", "missing values"),
    "another seed": ("folds", "seed"),
    "an earlier draw": ("folds", "seed"),
    "the sample kind before R 3.6": ("folds", "seed"),
    "scikit-learn's folds": ("folds", "folds"),
    "folds sorted": ("folds", "folds"),
    "folds counted from 1": ("folds", "folds"),
    "the folds of version 1.7": ("folds", "folds"),
    "training rows sorted": ("cv log", None),
    "xgboost's own cv": ("cv log", "standard deviation"),
    "log cut at the best round": ("cv log", "early stopping"),
    "best round counted from 0": ("cv log", "early stopping"),
    "set.seed's seed given to xgboost": ("model", "seed"),
    "stream restarted before training": ("model", "seed"),
    "trained to the best round": ("model", "rounds"),
    "default learning rate": ("model", None),
    "dense rows scored": ("predictions", None),
    "last tree left out": ("predictions", None),
    "rows scored in another order": ("predictions", "row order"),
    "importance not made shares": ("importance", "importance"),
    "average gain": ("importance", None),
    "always three clusters": ("importance", None),
    "root left out of the depth": ("leaf depths", None),
    "grid between percentiles": ("partial dependence", "grid"),
    "curve from dense rows": ("partial dependence", None),
    "mean in single precision": ("partial dependence", "rounding"),
}


@functools.cache
def golden(case):
    return Recording.load(FIXTURES / case)


@pytest.fixture(scope="module")
def policies(tmp_path_factory):
    return write_policies(tmp_path_factory.mktemp("data"))


def read(path, made):
    table = pyport.read_csv(path)
    by_pandas = pd.read_csv(path)
    yield "table", {
        "pandas leaves names unrepaired": by_pandas,
        "pandas takes None for missing": table.assign(cover=by_pandas["cover"].str.strip()),
        "pandas does not trim": table.assign(cover=by_pandas["cover"].fillna("None")),
        "logicals stay text": pyport.read_csv(path, text="garage"),
        "numbers are correctly rounded": table.assign(mileage=by_pandas["mileage"]),
    }.get(made, table)  # fmt: skip
    return table.drop(columns=["lapsed", "band", "claims"])


def encode(table, made):
    if made == "incomplete rows dropped":
        table = table.dropna()
    if made == "missing values filled":
        table = table.fillna({"driver.age": table["driver.age"].median()})
    formula = "cost ~ . - 1" if made == "first level dropped" else None
    collation = "bytes" if made == "levels in byte order" else "icu"
    design = pyport.sparse_model_matrix(table, formula, target="cost", collation=collation)
    dense = pd.DataFrame(design.matrix.toarray(), columns=design.encoding.feature_names)
    if made == "dummies moved to the end":
        yield "matrix", dense[sorted(dense, key=lambda name: name.startswith(("region", "cover")))]
    yield "matrix", dense if made == "dense zeros" else design
    return pyport.xgb_dmatrix(design, table["cost"])


def validate(params, data, made):
    rounding = made == "the sample kind before R 3.6"
    rng = pyport.RandomStream(
        2 if made == "another seed" else 1, sample_kind="Rounding" if rounding else "Rejection"
    )
    rng.runif(3 if made == "an earlier draw" else 0)
    version = "1.7" if made == "the folds of version 1.7" else "3.2"
    cv = pyport.xgb_cv(params, data, 25, 3, rng=rng, metrics="mae", r_xgboost=version)
    yield "folds", {
        "scikit-learn's folds": KFold(3).split(data.label),
        "folds sorted": [np.sort(rows) for rows in cv.folds],
        "folds counted from 1": [rows + 1 for rows in cv.folds],
    }.get(made, cv.folds)  # fmt: skip

    log = cv.evaluation_log
    others = [np.concatenate(cv.folds[:k] + cv.folds[k + 1 :]) for k in range(3)]
    if made in ("training rows sorted", "xgboost's own cv"):
        others = map(np.sort, others) if made == "training rows sorted" else others
        folds = list(zip(others, cv.folds, strict=True))
        log = xgb.cv(params, data.to_xgboost(), 25, folds=folds, metrics="mae")
    yield "cv log", log[: cv.best_iteration] if made == "log cut at the best round" else log
    yield "cv log", cv.best_iteration - (made == "best round counted from 0")
    return rng, cv.best_iteration


def train(params, data, rng, best, made):
    rng = pyport.set_seed(1) if made == "stream restarted before training" else rng
    seed = 1 if made == "set.seed's seed given to xgboost" else rng.sample(2**31 - 1, 1)[0]
    params = params | {"seed": seed} | ({"eta": 0.3} if made == "default learning rate" else {})
    booster = xgb.train(params, data.to_xgboost(), best if made.startswith("trained to") else 25)
    yield "model", booster
    yield "random state", rng

    rows = data.matrix.toarray() if made == "dense rows scored" else data.matrix
    rounds = 24 if made == "last tree left out" else 25
    predictions = booster.predict(xgb.DMatrix(rows), iteration_range=(0, rounds))
    yield "predictions", predictions[::-1] if made.startswith("rows scored") else predictions
    return pyport.Model(booster, data.feature_names, "3.2", data.encoding)


def inspect(model, table, data, made):
    gains = pd.Series(
        model.booster.get_score(importance_type="gain" if made == "average gain" else "total_gain")
    ).sort_values(ascending=False)
    total = 1 if made == "importance not made shares" else summaries.total(gains.to_numpy())
    yield "importance", pd.DataFrame({"Gain": gains / total})
    importance = pyport.xgb_importance(model)
    counts = (3, 3) if made == "always three clusters" else (1, 2)
    yield "importance", pyport.importance_clusters(importance, n_clusters=counts)
    depths = pyport.leaf_depths(model)
    yield "leaf depths", depths.assign(Depth=depths["Depth"] - made.startswith("root left out"))

    feature = importance["Feature"].iloc[0]
    ends = [0.05, 0.95] if made == "grid between percentiles" else [0, 1]
    low, high = table[feature].quantile(ends)
    grid, means = summaries.seq(low, high, (high - low) / 30), []
    for value in grid:
        rows = model.encoding.encode(table.assign(**{feature: value}))
        predictions = model.predict(rows.toarray() if made == "curve from dense rows" else rows)
        single = made == "mean in single precision"
        means.append(predictions.astype("f4").mean() if single else summaries.mean(predictions))
    yield "partial dependence", pd.DataFrame({"value": grid, "prediction": means})


def port(path, made):
    params = golden("regression-3.2").about["settings"]["params"] | {"nthread": 1}
    table = yield from read(path, made)
    data = yield from encode(table, made)
    rng, best = yield from validate(params, data, made)
    model = yield from train(params, data, rng, best, made)
    yield from inspect(model, table, data, made)


@contextlib.contextmanager
def blamed_on(stage, cause):
    with pytest.raises(AssertionError, match=f"first at {stage}\n") as failure:
        yield
    found = re.search("Likely cause +([^:]+):", str(failure.value))
    assert (found and found[1]) == cause, str(failure.value)


def test_the_port_is_right_without_a_mistake(policies):
    recording, checked = golden("regression-3.2"), set()
    for stage, value in port(policies, "none"):
        assert_matches(recording, stage, value)
        checked.add(stage)
    assert checked == {stage.name for stage in recording.stages}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_caught_at_its_own_stage(policies, mistake):
    with blamed_on(*MISTAKES[mistake]):
        for stage, value in port(policies, mistake):
            assert_matches(golden("regression-3.2"), stage, value)


def test_mistakes_with_classes_and_offsets(policies):
    binary, poisson = (pyport.run(policies, SMALL[f"{m}-3.2"]) for m in ("binary", "poisson"))
    data = binary.prepared.data
    with blamed_on("matrix", "level order"):
        codes = pd.Categorical(binary.prepared.table["lapsed"]).codes
        assert_matches(golden("binary-3.2"), "matrix", xgb.DMatrix(data.matrix, codes))
    with blamed_on("predictions", "scale"):
        margins = binary.model.predict(data, output_margin=True)
        assert_matches(golden("binary-3.2"), "predictions", margins)
    with blamed_on("matrix", "offset"):
        data = poisson.prepared.data
        without = xgb.DMatrix(data.matrix, data.label, weight=data.weight)
        assert_matches(golden("poisson-3.2"), "matrix", without)


def test_factor_codes_from_zero(policies):
    x = pyport.data_matrix(pyport.read_csv_base(policies).iloc[:, :6]).matrix.toarray()
    assert_matches(golden("script-3.2"), "data.matrix, line 5", x)
    with blamed_on("data.matrix, line 5", "factor codes"):
        assert_matches(golden("script-3.2"), "data.matrix, line 5", x - [1, 0, 1, 0, 0, 0])


def test_a_recording_of_version_17_under_version_32(policies):
    recording, run = golden("regression-1.7"), pyport.run(policies, SMALL["regression-3.2"])
    comparison = compare(
        recording.stages,
        stages_of(run),
        about_r=recording.about,
        about_python={"settings": run.settings.to_dict()},
    )
    statuses = [outcome.status for outcome in comparison.outcomes]
    assert statuses == ["equal"] * 2 + ["differs"] + ["consequence"] * 7
    assert comparison.first.cause.startswith("version: R ran xgboost 1.7.6 and Python follows 3.2")
    with blamed_on("model", "version"):
        assert_matches(recording, "model", run.model.booster)


def test_a_build_that_samples_other_columns(policies, monkeypatch):
    """Such a build's trees are those of the right build on the columns in another order."""
    run = pyport.run(policies, SMALL["regression-3.2"])
    data, seed = run.prepared.data, golden("regression-3.2").about["training_seed"]
    rows = xgb.DMatrix(sparse.csr_array(data.matrix[:, ::-1]), data.label)
    booster = xgb.train({**run.settings.params, "seed": seed}, rows, 25)
    monkeypatch.setattr(build, "sampled_columns", lambda: (0,) * 8)
    with blamed_on("model", "xgboost build"):
        assert_matches(golden("regression-3.2"), "model", booster)
