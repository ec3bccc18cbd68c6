import html
import re

import numpy as np
import pytest

from pyport import PyportWarning, read_csv
from pyport.tuning import Trial, tune
from pyport.tuning.effects import effects
from pyport.tuning.space import read_space

SPACE = read_space({"alpha": [0, 1, 9], "eta": {"low": 0, "high": 1}, "lambda": [1]}, {})


def trials(count, score):
    generator = np.random.default_rng(0)
    points = [
        {"alpha": int(generator.choice([0, 1, 9])), "eta": generator.random(), "lambda": 1}
        for _ in range(count)
    ]
    return [Trial(number=n, params=point, score=score(point)) for n, point in enumerate(points)]


def test_the_parameter_that_decides_the_score_comes_first_despite_an_outlier():
    found = effects(trials(60, lambda p: 1e9 if p["eta"] < 0.01 else (p["eta"] - 0.5) ** 2), SPACE)
    assert [effect.name for effect in found] == ["eta", "alpha"]
    assert found[0].share > 0.75
    assert found[1].share == 0
    assert found[0].medians["score"].argmin() == 3  # the middle of 7 bands


def test_a_listed_parameter_that_alone_sets_the_score_explains_all_of_it():
    first = effects(trials(30, lambda point: -point["alpha"]), SPACE)[0]
    assert (first.name, first.share, first.medians["score"].tolist()) == ("alpha", 1, [0, -1, -9])


@pytest.mark.parametrize(("count", "share"), [(6, None), (30, 0)])
def test_few_trials_or_equal_scores_show_no_effect(count, share):
    assert [effect.share for effect in effects(trials(count, lambda _: 1.0), SPACE)] == [share] * 2


def test_the_page_shows_the_search_and_keeps_text_as_text(sales, tmp_path):
    name = "<script>alert(1)</script> --x"
    table = read_csv(sales).rename(columns={"price": name})
    space = {"eta": [0.01, 0.1, 0.4], "grow_policy": ["depthwise", "<b>"], "max_depth": range(1, 5)}
    with pytest.warns(PyportWarning, match="12 of 24 trials failed"):
        tuning = tune(
            table, target=name, nrounds=5, search="grid", space=space, workers=1, out=tmp_path
        )
    page = (tmp_path / "report.html").read_text()
    text = html.unescape(re.sub("<[^>]*>", "", page))
    assert "<script" not in page
    assert "<b>" not in page
    assert page.count("<svg") == 3  # the history, eta and max_depth
    for shown in (tuning.command, tuning.r_params, f"{tuning.best.score:,.0f}", "Failed trials"):
        assert shown in text
    assert re.search(r"eta explains \d+%", text)


def test_one_trial_makes_a_page(sales, tmp_path):
    tune(sales, target="price", nrounds=2, trials=1, workers=1, out=tmp_path)
    assert "no trial did better" in (tmp_path / "report.html").read_text()
