"""rsample's calls in a script, traced in live R and replayed."""

import dataclasses

import pytest

from pyport.packages import rsample
from pyport.verify import check_recording, record_script

pytestmark = pytest.mark.filterwarnings("ignore::pyport.PyportWarning")

SCRIPT = """\
library(rsample); set.seed(1); name <- "Species"
s <- initial_split(iris, 0.8, strata = Species)
folds <- training(s) |> vfold_cv(v = 3, repeats = 2, strata = "Sepal.Width")
bootstraps(iris, times = 2)
initial_split(iris, strata = tidyselect::all_of(name))
"""


def test_each_split_is_a_stage_that_can_fail(tmp_path, monkeypatch):
    (tmp_path / "script.R").write_text(SCRIPT)
    recording = record_script(tmp_path / "script.R", r_xgboost="3.2")
    outcomes = check_recording(recording).comparison.outcomes
    assert [(outcome.stage, outcome.status) for outcome in outcomes] == [
        ("initial_split, line 2", "equal"),
        ("vfold_cv, line 3", "equal"),
        ("bootstraps, line 4", "equal"),
        ("initial_split, line 5", "unchecked"),
    ]
    right = rsample.initial_split

    def wrong(*, rng, **arguments):
        split = right(**arguments, rng=rng)
        return dataclasses.replace(split, in_id=split.in_id[::-1])

    monkeypatch.setattr(rsample, "initial_split", wrong)
    assert check_recording(recording).comparison.first.stage == "initial_split, line 2"
