"""`report.html`, for every kind of run."""

import numpy as np
import pandas as pd
import pytest

import pyport
from pyport.explain.forest import Forest
from pyport.report import write_run
from pyport.report.run_page import run_page
from pyport.report.trees import drawn_tree
from tests.tables import houses
from tests.unit.report.pages import Page

pytestmark = pytest.mark.filterwarnings("error", "ignore::pyport.PyportWarning")


def run(table=None, **settings):
    table = (
        houses(150)[["quality", "area", "cellar", "air", "garage", "price"]]
        if table is None
        else table
    )
    params = {"gamma": 0} | settings.pop("params", {})
    return pyport.run(table, params=params, **{"target": "price", "nrounds": 6} | settings)


def test_the_page_is_written_with_the_run_and_is_repeatable(tmp_path):
    result = run(houses(150), nrounds=150)
    write_run(result, tmp_path)
    html = (tmp_path / "report.html").read_bytes()
    page = Page(html)
    for expected in (
        "Predicting price",
        f"best at round {result.cv.best_iteration}.",
        f"{result.cv.best_score:,.0f}",
        f"{result.importance['Gain'].iloc[0]:.1%}",
        "Close-up",
        "Leaves by depth",
        "Tree 3",
        "colsample_bytree 0.8",
        result.prepared.source_sha256,
    ):
        assert expected in page.text
    assert page.text.count("Moves the mean by") == 6
    assert run_page(result) == html


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"target": "air", "metrics": ("auc", "error")}, "the probability of Y"),
        ({"target": "garage"}, "Tree 3, for RFn"),
        ({"target": "garage", "params": {"objective": "multi:softmax"}}, "mean share of rows"),
        ({"target": "garage", "params": {"booster": "gblinear", "gamma": None}}, "Weights"),
        ({"params": {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9]}}, "q0.9"),
        (
            {"params": {"objective": "count:poisson"}, "target": "area", "offset": "quality"},
            "mean expected count",
        ),
        ({"params": {"booster": "dart"}}, "Tree 1"),
        ({"params": {"gamma": 1e30}}, "the trees have no splits"),
        ({"params": {"max_depth": 9}}, " leaves ("),
        ({"nrounds": 1}, "1 round of tree boosting"),
        ({"r_xgboost": "1.7"}, "R xgboost 1.7"),
        ({"nrounds": 500, "early_stopping_rounds": 2, "refit_best": True}, "stopped early"),
        ({"encode": pyport.EncodeOptions(formula="~ area * cellar")}, "formula ~ area * cellar"),
    ],
)
def test_kinds_of_run(settings, expected):
    assert expected in Page(run_page(run(**settings))).text


def test_warnings_are_shown():
    with pytest.warns(pyport.PyportWarning):
        result = run(
            houses(150), target="garage", encode=pyport.EncodeOptions(encoder="model.matrix")
        )
    assert any("folds are unbalanced" in warning for warning in result.warnings)
    assert all(warning in Page(run_page(result)).text for warning in result.warnings)


def test_hostile_levels_and_classes_stay_text():
    names = ["<script>alert(1)</script>", '"><img src=x> $a_$', "value", "価格" * 200]
    table = pd.DataFrame({"x": names * 30, "n": np.arange(120) % 4, "y": names * 30})
    text = Page(run_page(run(table, target="y"))).text
    assert all(name in text for name in names)


def test_dates_and_times_are_shown_as_such():
    steps = np.random.default_rng(0).permuted(np.tile(np.arange(90), (3, 1)), axis=1)
    table = pd.DataFrame(
        {
            "day": pd.Timestamp("2021-01-01") + pd.to_timedelta(steps[0], "D"),
            "moment": pd.Timestamp("2019-05-05", tz="UTC") + pd.to_timedelta(steps[1], "h"),
            "clock": pd.to_timedelta(10 * steps[2], "min"),
            "price": [300, 200, 200] @ steps,
        }
    )
    page = Page(run_page(run(table, nrounds=20)))
    labels = " ".join(svg["aria-label"] for svg in page.all("svg"))
    assert "day < 2021-0" in page.text
    assert "from 2021-01-01 to 2021-03-31" in labels
    assert "from 2019-05-05 00:00" in labels
    assert "to 14:50:00" in labels


def test_a_factor_of_50_000_levels_shows_the_commonest():
    ids = np.append(np.arange(50_000), np.arange(3000) % 3)
    table = pd.DataFrame({"id": [f"n{n}" for n in ids], "price": np.where(ids < 3, ids + 1, 0)})
    html = run_page(run(table, nrounds=2))
    assert "The 30 commonest of 50,000 levels" in Page(html).text
    assert len(html) < 100_000


def answer(row, node, dense):
    """Read a drawn question as a person would."""
    value, (verb, rest) = row[node.subject], node.question.split(" ", 1)
    if pd.isna(value) or (value == 0 and not dense):
        return next(child for child in node.children if child.takes_missing)
    if verb == "<":
        return node.children[value >= float(rest)]
    return node.children[value not in rest.split(" or ")]


@pytest.mark.parametrize(
    "encoder", ["one-hot", "sparse.model.matrix", "model.matrix", "data.matrix"]
)
def test_following_a_drawn_tree_leads_to_xgboosts_leaf(encoder):
    table = houses(300)[["cellar", "garage", "air", "fireplaces", "frontage", "price"]]
    model = run(table, encode=pyport.EncodeOptions(encoder=encoder, na_action="pass")).model
    forest = Forest.of(model)
    trees = [drawn_tree(model, forest, tree) for tree in range(6)]
    totals = []
    for _, row in table.iterrows():
        totals.append(float(forest.intercept[0]))
        for node in trees:
            while node.children:
                node = answer(row, node, model.encoding.dense)
            totals[-1] += node.value
    np.testing.assert_allclose(totals, model.predict(table), rtol=1e-5)
