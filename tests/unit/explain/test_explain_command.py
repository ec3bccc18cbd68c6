"""`pyport explain`."""

import json

import pytest

import pyport
from pyport.explain import Explainer, shap, shap_values
from pyport.report import write_run
from tests.bits import assert_same_bits, read_exactly
from tests.command import assert_refused, exit_code
from tests.tables import write_houses
from tests.unit.report.pages import Page


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explain")
    data = write_houses(folder / "houses.csv", 150)
    write_run(pyport.run(data, target="price", nrounds=20), folder / "run")
    return folder / "run", data


def read(path):
    return read_exactly(path, keep_default_na=False)


def test_the_six_most_important_columns_by_default(inputs, tmp_path):
    assert exit_code("explain", *inputs, "--out", tmp_path) == 0
    explainer = Explainer(pyport.xgb_load(inputs[0]), pyport.read_csv(inputs[1]))
    expected = explainer.partial_dependence(explainer.columns[:6])
    written = read(tmp_path / "partial_dependence.csv")
    assert list(written.columns) == ["feature", "value", "prediction"]
    assert_same_bits(written["prediction"], expected["prediction"])
    text = Page((tmp_path / "report.html").read_bytes()).text
    places = [text.index(f"{name} {share:.1%}") for name, share in explainer.importance[:6].items()]
    assert places == sorted(places)


def test_everything_at_once(inputs, tmp_path):
    options = "--all --pair area district --pair air cellar --centred --shap --sample 9 --seed 4"
    options += " --grid quantile --points 5 --weight area --values fireplaces=0,1,NA"
    assert exit_code("explain", *inputs, *options.split(), "--out", tmp_path) == 0
    rows = sorted(pyport.set_seed(4).sample(150, 9))
    curves = read(tmp_path / "partial_dependence.csv").groupby("feature")["value"].agg(list)
    assert len(curves) == 9
    assert curves["fireplaces"] == ["0.0", "1.0", "NA"]
    assert read(tmp_path / "pairs.csv")["feature2"].unique().tolist() == ["district", "cellar"]
    firsts = read(tmp_path / "individual.csv").groupby(["feature", "row"])["prediction"].first()
    assert firsts["area"].index.tolist() == rows
    assert not firsts.any()
    model, table = pyport.xgb_load(inputs[0]), pyport.read_csv(inputs[1])
    for name, by_column in (("shap.csv", False), ("shap_by_column.csv", True)):
        written = read(tmp_path / name).set_index("row")
        assert written.index.tolist() == rows
        assert_same_bits(
            written, shap_values(model, table, by_column=by_column).iloc[written.index - 1]
        )
    assert json.loads((tmp_path / "explain.json").read_text())["settings"]["seed"] == 4
    page = Page((tmp_path / "report.html").read_bytes())
    assert sum(svg["aria-label"].startswith("Heat map") for svg in page.all("svg")) == 2
    assert "sampled from 150, weighted by area" in page.text


@pytest.mark.filterwarnings("ignore:.*SHAP table would hold")
def test_classes_are_named_and_the_scale_is_labelled(inputs, tmp_path, monkeypatch):
    monkeypatch.setattr(shap, "_MAX_WRITTEN", 10)
    run = pyport.run(inputs[1], target="garage", nrounds=3, stratified=False, params={"gamma": 0})
    pyport.xgb_save(run.model, tmp_path / "m.ubj")
    options = ("--feature", "air", "--scale", "margin", "--shap", "--individual", "--out", tmp_path)
    assert exit_code("explain", tmp_path / "m.ubj", inputs[1], *options) == 0
    classes = ["Fin", "None", "RFn", "Unf"]
    assert list(read(tmp_path / "partial_dependence.csv").columns[2:]) == classes
    assert read(tmp_path / "shap_by_column.csv")["output"].unique().tolist() == classes
    assert not (tmp_path / "shap.csv").exists()
    text = Page((tmp_path / "report.html").read_bytes()).text
    assert "the mean margin" in text
    assert "only its sums by column" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--feature price", "the model has no column 'price'"),
        ("--points 1000000000", "2 to 10,000 points"),
        ("--pair area quality --points 5000", "limit is 100,000"),
        ("--values area", "COL=A,B,C"),
        ("--values area=big", "does not fit"),
        ("--weight nothing", "no column 'nothing'"),
    ],
)
def test_refusals_write_nothing(inputs, tmp_path, capsys, options, message):
    assert_refused(capsys, message, "explain", *inputs, *options.split(), "--out", tmp_path / "o")
    assert not (tmp_path / "o").exists()


def test_a_runs_own_report_is_not_overwritten(inputs, capsys):
    assert_refused(capsys, "the results of pyport run", "explain", *inputs, "--out", inputs[0])
