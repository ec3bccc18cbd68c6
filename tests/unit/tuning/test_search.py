import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import pyport
from pyport import InputError, ParityWarning, PyportWarning
from pyport.boosting.model_file import model_bytes
from pyport.tuning import loop, tune, workers
from tests.tables import houses
from tests.unit.tuning.searches import results, stored_lines, stored_numbers

CLASSES = {"target": "air", "params": {"gamma": 0}}


@pytest.mark.filterwarnings("ignore:R's stratified folds", "ignore:na.omit drops")
@pytest.mark.parametrize(
    "options",
    [
        {"seed": 7, "early_stopping_rounds": 2},
        {"r_xgboost": "1.7", "group": "district"},
        {"backtest": "sold", "weight": "quality", "offset": "area"},
        {"folds": "garage", "encode": pyport.EncodeOptions(encoder="model.matrix")},
        {"target": "garage", "params": {"gamma": 0}},
    ],
    ids=str,
)
def test_run_repeats_every_trial_and_the_model(search, sales, tmp_path, options):
    tuning = search(trials=2, **options)
    for trial in tuning.trials:
        run = pyport.run(sales, tuning.settings, params=tuning.settings.params | trial.params)
        assert (run.cv.best_score, run.cv.best_iteration) == (trial.score, trial.best_round)
        if trial is tuning.best:
            assert (tmp_path / "out/model.ubj").read_bytes() == model_bytes(run.model)
            assert run.model.booster.num_boosted_rounds() == trial.best_round


@pytest.mark.filterwarnings("ignore:R's stratified folds")
@pytest.mark.parametrize(
    ("options", "choose"),
    [({}, min), ({"maximize": True}, max), ({**CLASSES, "metrics": ["logloss", "auc"]}, max)],
)
def test_the_last_metric_decides_which_way_is_better(search, options, choose):
    seen = []
    tuning = search(trials=5, on_trial=lambda *pair: seen.append(pair), **options)
    scores = [trial.score for trial in tuning.trials]
    assert len(set(scores)) > 1
    assert tuning.best.score == choose(scores)
    assert [best.score for _, best in seen] == [choose(scores[: n + 1]) for n in range(5)]


def test_the_table_reads_back_to_the_same_bits(search, tmp_path):
    tuning = search(trials=3)
    table = pd.read_csv(tmp_path / "out/trials.csv", converters={"score": float, "eta": float})
    assert list(table)[:5] == ["trial", "state", "score", "eta", "max_depth"]
    assert table.iloc[:, :5].to_numpy().tolist() == [
        [t.number, "complete", t.score, *t.params.values()] for t in tuning.trials
    ]
    assert tuning.baseline.params == {"eta": 0.05, "max_depth": 5}


@pytest.mark.parametrize("method", ["grid", "random", "bayes"])
def test_trials_is_the_total_over_resumes(search, tmp_path, method):
    steps = []
    search(search=method, trials=2)
    resumed = search(search=method, trials=5, progress=lambda *step: steps.append(step))
    assert [step[1:] for step in steps if step[0] == "Trials"] == [(3, 5), (4, 5), (5, 5)]
    assert results(resumed) == results(search(search=method, trials=5, out=tmp_path / "whole"))
    assert search(search=method, trials=3).trials == resumed.trials


def test_a_grid_needs_no_budget(search):
    assert len(search(search="grid").trials) == 9


def test_time_is_the_total_over_resumes(search, monkeypatch):
    class Clock:
        now = 0

        def monotonic(self):
            return self.now

    class Slow(workers.ThisProcess):
        def collect(self):
            clock.now += 10
            return super().collect()

    monkeypatch.setattr(loop, "time", clock := Clock())
    monkeypatch.setattr("pyport.tuning.search.ThisProcess", Slow)
    assert [len(search(seconds=seconds).trials) for seconds in (25, 25, 45)] == [3, 3, 5]
    assert len(search(seconds=1000, trials=6).trials) == 6


@pytest.mark.parametrize("method", ["grid", "bayes"])
def test_a_failed_trial_is_recorded_and_the_search_goes_on(search, tmp_path, method):
    options = {"search": method, "trials": 9, "space": {"subsample": [2, 0.7, 0.9]}}
    for _ in range(2):
        with pytest.warns(PyportWarning, match="1 of 3 trials failed"):
            table = search(**options).table.set_index("subsample").sort_index()
        assert table["state"].tolist() == ["complete", "complete", "failed"]
        assert "subsample" in table["error"][2]
        assert stored_numbers(tmp_path / "out") == [1, 2, 3]


def test_a_score_that_is_not_a_number_is_a_failure(search):
    with pytest.warns(PyportWarning, match="1 of 2 trials failed"):
        tuning = search(search="grid", space={"base_score": [-1e9, 1e5]}, metrics="rmsle")
    assert tuning.table["error"].dropna().tolist() == ["test_rmsle_mean is nan"]


def test_a_search_without_a_score_says_why_and_keeps_its_table(search, tmp_path):
    with pytest.raises(InputError, match=r"every trial failed.*subsample"):
        search(search="grid", space={"subsample": [2, 3]})
    assert pd.read_csv(tmp_path / "out/trials.csv")["state"].tolist() == ["failed"] * 2


def test_a_trial_that_kills_each_worker_fails_on_the_third(search, monkeypatch):
    evaluate, attempts = workers.evaluate, []

    def deadly(packed, params):
        attempts.append(params["max_depth"])
        return None if params["max_depth"] == 9 else evaluate(packed, params)

    monkeypatch.setattr("pyport.tuning.workers.evaluate", deadly)
    with pytest.warns(PyportWarning, match="1 of 2 trials failed"):
        tuning = search(search="grid", space={"max_depth": [9, 5]})
    assert attempts == [5, 9, 9, 9]
    assert "died 3 times" in tuning.trials[1].error


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "seed was 1 and is now 2"),
        ({"params": {"alpha": 3}}, "params.alpha was 0 and is now 3"),
        ({"group": "district"}, "group was not set"),
        ({"search": "bayes"}, "search was"),
        ({"space": {"max_depth": [2, 3, 5]}}, "space.eta was"),
    ],
)
def test_other_settings_are_refused_and_change_nothing(search, tmp_path, change, message):
    search(trials=1)
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    with pytest.raises(InputError, match=message):
        search(trials=2, **change)
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_data_is_known_by_its_contents(search, sales, tmp_path):
    search(trials=1)
    moved = Path(shutil.copy(sales, tmp_path / "moved.csv"))
    assert len(search.func(moved, **search.keywords, trials=2).trials) == 2
    moved.write_text(moved.read_text().replace("215000", "215001"))
    with pytest.raises(InputError, match="other data"):
        search.func(moved, **search.keywords, trials=3)


def test_another_xgboost_build_cannot_resume(search, monkeypatch):
    search(trials=1)
    monkeypatch.setattr("pyport.tuning.trial.sampled_columns", lambda: (1, 2))
    with pytest.raises(InputError, match="column sampling"):
        search(trials=2)


def test_a_second_search_in_the_same_folder_is_refused(search, tmp_path):
    def intrude(*_):
        with pytest.raises(InputError, match="another search is using"):
            search(trials=5)

    search(trials=2, on_trial=intrude)
    assert stored_numbers(tmp_path / "out") == [1, 2]


@pytest.mark.parametrize("name", ["run.json", "model.ubj", "report.html", "trials.csv"])
def test_another_commands_results_are_not_replaced(search, tmp_path, name):
    (tmp_path / name).write_text("theirs")
    with pytest.raises(InputError, match=f"another command's {name}"):
        search(trials=1, out=tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "theirs")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"format_version": 1', b'"format_version": 2', "version 2; upgrade"),
        (b'{"format_version"', b"\0\0", "line 1 .* damaged"),
        (b'{"number": 2', b"\xff", "line 3 .* damaged; delete the line"),
        (b'"number": 2', b'"number": "2"', "line 3 .* damaged"),
        (b'2, "params": {"eta"', b'2, "params": {"eat"', "line 3 .* damaged"),
    ],
)
def test_a_study_that_cannot_be_read_is_left_alone(search, tmp_path, old, new, message):
    search(trials=3)
    path = tmp_path / "out/study.jsonl"
    path.write_bytes(edited := path.read_bytes().replace(old, new))
    with pytest.raises(InputError, match=message):
        search(trials=4)
    assert path.read_bytes() == edited


def test_a_winner_that_does_not_repeat_is_flagged(search, tmp_path):
    score, path = search(trials=1).best.score, tmp_path / "out/study.jsonl"
    path.write_text(path.read_text().replace(json.dumps(score), "1.5"))
    with pytest.warns(ParityWarning, match="scored 1.5 in the search"):
        search(trials=1)


def test_a_study_in_format_1_resumes_to_the_same_trials(search, tmp_path):
    """The stored study is a search of 6 trials, from which the 2nd and 5th are left out."""
    stored = Path(shutil.copytree(Path(__file__).with_name("study_format_1"), tmp_path / "old"))
    before = stored_lines(stored)
    resumed = search.func(stored / "rows.csv", **search.keywords | {"out": stored}, trials=6)
    assert results(resumed) == results(
        search.func(stored / "rows.csv", **search.keywords, trials=6)
    )
    assert len(before) == 4
    assert stored_lines(stored)[:4] == before


def test_a_resume_under_another_optuna_says_so(tmp_path, monkeypatch):
    options = {"target": "price", "out": tmp_path, "search": "bayes", "nrounds": 2, "workers": 1}
    tune(houses(60), trials=1, **options)
    tune(houses(60), trials=2, **options)
    monkeypatch.setattr("pyport.tuning.samplers.PROPOSER_VERSION", "Optuna 99")
    with pytest.warns(pyport.PyportWarning, match="started under Optuna .* this is Optuna 99"):
        tune(houses(60), trials=3, **options)


@pytest.mark.filterwarnings("ignore:R xgboost 1.7 takes NA")
def test_a_trial_sees_an_integer_na_as_run_does(tmp_path):
    table = houses(120).astype({"frontage": "Int32", "basement": "Int32"})
    encode = pyport.EncodeOptions(encoder="data.matrix")
    settings = pyport.Settings(target="price", nrounds=8, r_xgboost="1.7", encode=encode)
    found = tune(table, settings, out=tmp_path, space={"eta": [0.3]}, search="grid", workers=1)
    assert found.model.encoding.integer
    assert found.best.score == pyport.run(table, found.settings).cv.best_score
