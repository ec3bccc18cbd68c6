"""`pyport run` and `pyport predict`, from the command line to the files."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import pyport
from pyport.files import sha256
from tests.bits import assert_same_bits, read_exactly
from tests.command import assert_refused, exit_code
from tests.tables import houses, write_houses

QUICK = ("--target", "price", "--nrounds", 6)
OUTPUTS = {"cv.csv", "predictions.csv", "importance.csv", "partial_dependence.csv", "model.ubj"}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_houses(tmp_path_factory.mktemp("input") / "houses.csv")


@pytest.fixture(scope="module")
def results(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    assert exit_code("run", data, *QUICK, "--out", folder) == 0
    return folder


def test_the_files_hold_the_library_s_bits(data, results):
    run = pyport.run(data, target="price", nrounds=6)
    assert {path.name for path in results.iterdir()} == OUTPUTS | {"run.json", "report.html"}
    for name, table in {
        "cv.csv": run.cv.evaluation_log,
        "predictions.csv": pd.DataFrame({"prediction": run.predictions}),
        "importance.csv": run.importance.reset_index(drop=True),
        "partial_dependence.csv": run.partial_dependence,
    }.items():
        pd.testing.assert_frame_equal(read_exactly(results / name), table, check_exact=True)
    record = json.loads((results / "run.json").read_text())
    assert record["input"]["sha256"] == sha256(data)
    assert pyport.Settings.from_dict(record["settings"]) == run.settings


def test_without_data_the_bundled_table_is_used(tmp_path, capsys):
    assert exit_code("run", "--nrounds", 2, "--out", tmp_path) == 0
    assert "2,930 x 306" in capsys.readouterr().out


@pytest.mark.parametrize(
    "untidy",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: "Houses sold\n\n" + text.replace("\n", "\n\n,,,,,,,,,\n", 3),
    ],
)
@pytest.mark.filterwarnings("ignore::pyport.AssumptionWarning")
def test_an_untidy_file_gives_the_clean_one_s_results(data, results, tmp_path, untidy):
    (tmp_path / "untidy.csv").write_bytes(untidy(data.read_text()).encode())
    assert exit_code("run", tmp_path / "untidy.csv", *QUICK, "--out", tmp_path) == 0
    for name in OUTPUTS:
        assert (tmp_path / name).read_bytes() == (results / name).read_bytes()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("max.depth=2", {"max_depth": 2}),
        ("eta = 1e-2", {"eta": 0.01}),
        ("gamma=NULL", {"gamma": None}),
        ("tree_method='exact'", {"tree_method": "exact"}),
        ("monotone_constraints=c(1, -1)", {"monotone_constraints": [1, -1]}),
        ("monotone_constraints=c(area=1)", {"monotone_constraints": {"area": 1}}),
        ("interaction_constraints=[[0,1],[2]]", {"interaction_constraints": [[0, 1], [2]]}),
    ],
)
def test_parameters_in_r_s_spellings(data, tmp_path, text, value):
    assert exit_code("run", data, *QUICK, "--param", text, "--out", tmp_path) == 0
    params = json.loads((tmp_path / "run.json").read_text())["settings"]["params"]
    assert value.items() <= params.items()


@pytest.mark.filterwarnings("ignore:na.omit drops")
def test_omitted_rows_keep_their_places(data, tmp_path):
    assert exit_code("run", data, *QUICK, "--na-action", "omit", "--out", tmp_path) == 0
    missing = read_exactly(tmp_path / "predictions.csv")["prediction"].isna()
    assert missing.tolist() == houses().isna().any(axis=1).tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "cost"], "no column 'cost'"),
        (["--target", "frontage"], "is missing in"),
        (["--nfold", 401], "cannot make 401 folds of 400 rows"),
        (["--param", "subsamples=1"], "did you mean subsample"),
        (["--param", "eta"], "not KEY=VALUE"),
        (["--nrounds", "many"], "--nrounds"),
        (["--seed", 2**31], "not an R integer"),
        (["--metric", "accuracy"], "accuracy"),
    ],
)
def test_bad_options(data, tmp_path, capsys, options, message):
    assert_refused(capsys, message, "run", data, *QUICK, *options, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "empty"),
        (b"x,price\n1,2\nInf,3\n4,5\n", "infinite"),
        (b"x,price\n1,2\n2,Inf\n4,5\n", "infinite"),
        ("x,price\n\xe9,2\n".encode("latin-1"), "--encoding"),
    ],
)
def test_bad_files(tmp_path, capsys, contents, message):
    (tmp_path / "bad.csv").write_bytes(contents)
    assert_refused(capsys, message, "run", tmp_path / "bad.csv", *QUICK, "--out", tmp_path)


def test_an_unusable_folder_is_refused_before_the_work(data, capsys):
    assert_refused(capsys, "cannot write to", "run", data, "--out", data / "results")


def test_an_input_is_never_overwritten(data, tmp_path, capsys):
    source = write_houses(tmp_path / "predictions.csv")
    assert_refused(capsys, "is an input", "run", source, *QUICK, "--out", tmp_path)
    assert source.read_bytes() == data.read_bytes()


def test_an_interrupted_run_leaves_earlier_results(data, results, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    before = {path: path.read_bytes() for path in results.iterdir()}
    monkeypatch.setattr("os.fsync", interrupt)
    assert exit_code("run", data, *QUICK, "--seed", 2, "--out", results) == 130
    assert {path: path.read_bytes() for path in results.iterdir()} == before


@pytest.mark.parametrize("model", [".", "model.ubj"])
def test_predict_repeats_the_run_s_predictions(data, results, tmp_path, model):
    assert exit_code("predict", results / model, data, "--out", tmp_path / "p.csv") == 0
    assert (tmp_path / "p.csv").read_bytes() == (results / "predictions.csv").read_bytes()


@pytest.mark.filterwarnings("ignore:.*unseen level")
def test_an_unseen_level(results, tmp_path, capsys):
    rows, out = tmp_path / "new.csv", tmp_path / "p.csv"
    houses(3).assign(district="Atlantis").to_csv(rows, index=False)
    assert_refused(capsys, "Atlantis", "predict", results, rows, "--out", out)
    assert exit_code("predict", results, rows, "--unseen", "missing", "--out", out) == 0
    expected = pyport.xgb_load(results).predict(houses(3).assign(district=None))
    assert_same_bits(read_exactly(out)["prediction"], expected)


def test_bad_input_to_predict(data, results, tmp_path, capsys):
    out = ("--out", tmp_path / "p.csv")
    houses(3).drop(columns="area").to_csv(tmp_path / "short.csv", index=False)
    assert_refused(capsys, "area", "predict", results, tmp_path / "short.csv", *out)
    (tmp_path / "model.ubj").write_bytes((results / "model.ubj").read_bytes()[:-9])
    assert_refused(capsys, "damaged", "predict", tmp_path, data, *out)
    assert_refused(capsys, "is an input", "predict", results, data, "--out", data)


def test_help_loads_nothing_heavy():
    code = "import sys, pyport.cli; print(*{'numpy', 'pandas', 'xgboost'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"


def test_predict_reads_as_training_did(tmp_path):
    """To read.csv, "WD " and the empty string are levels; readr trims one and drops the other."""
    data, scores = tmp_path / "sales.csv", tmp_path / "p.csv"
    data.write_text("kind,price\n" + "WD ,100\n,9000\nNew,500\n" * 10)
    options = ("--reader", "base", "--encoder", "data.matrix")
    assert exit_code("run", data, *QUICK, *options, "--out", tmp_path) == 0
    assert exit_code("predict", tmp_path, data, "--out", scores) == 0
    assert scores.read_bytes() == (tmp_path / "predictions.csv").read_bytes()
    assert exit_code("predict", tmp_path, data, "--reader", "readr", "--out", scores) == 2


def test_another_command_s_results_are_left_alone(data, tmp_path, capsys):
    (tmp_path / "study.jsonl").touch()
    assert_refused(capsys, "results of pyport tune", "run", data, *QUICK, "--out", tmp_path)
