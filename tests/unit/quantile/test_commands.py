import json
import shutil
from typing import get_args

import pandas as pd
import pytest

from pyport import sparse_model_matrix
from pyport.cli import quantiles
from pyport.quantile import QuantileRegressor, pinball_loss
from pyport.quantile.engines import Engine
from tests.bits import assert_same_bits
from tests.command import assert_refused, exit_code
from tests.tables import houses, write_houses
from tests.unit.quantile.cases import QUANTILES, check_commands

QUICK = ("--engine", "xgboost", "--param", "nrounds=5")
SKLEARN = ("--engine", "sklearn", "--param", "sklearn:n_estimators=5")


def read(path):
    """With Python's own parser, which rounds correctly."""
    table = pd.read_csv(path, dtype=object)
    return table.astype(
        {name: int if name == "row" else float for name in table if name != "engine"}
    )


@pytest.fixture
def command(tmp_path):
    data = write_houses(tmp_path / "houses.csv", 80)
    return "quantiles", data, "--target", "price", "--out", tmp_path / "out"


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    params = "--param", "nrounds=20", "--param", "xgboost:nrounds=5"
    check_commands(folder, "--engine", "blend,XGBoost", *params, *SKLEARN)
    return folder / "out"


def test_the_command_offers_every_engine():
    assert get_args(Engine) == quantiles._ENGINES


def test_engines_are_scored_on_the_same_rows(compared):
    scores, held_out = read(compared / "scores.csv"), read(compared / "held_out.csv")
    assert scores["engine"].tolist() == ["blend", "xgboost", "sklearn"]
    assert (held_out["row"].value_counts() == 3).all()
    assert (held_out["observed"] == houses(80)["price"].to_numpy()[held_out["row"] - 1]).all()
    for score in scores.itertuples():
        rows = held_out[held_out["engine"] == score.engine]
        loss = pinball_loss(rows["observed"], rows.filter(like="q0"), QUANTILES)
        assert score.pinball_loss == pytest.approx(loss / 3, rel=1e-14)
        assert score.coverage == rows["observed"].between(rows["q0.05"], rows["q0.95"]).mean()
        assert (score.rows, score.crossed) == (16, 0)


def test_held_out_rows_are_predicted_by_a_model_of_the_other_rows(compared):
    held_out = read(compared / "held_out.csv").query("engine == 'xgboost'")
    table = houses(80)
    matrix, rows = sparse_model_matrix(table, target="price").matrix, held_out["row"].to_numpy() - 1
    others = table.index.difference(rows).to_numpy()
    model = QuantileRegressor(engine="xgboost", params={"nrounds": 5})
    model.fit(matrix[others], table["price"][others])
    assert_same_bits(model.predict(matrix[rows]), held_out.filter(like="q0"))


def test_the_page_and_the_record(compared):
    page = (compared / "report.html").read_text()
    assert page.count("<svg") == 1 + 3 + 3  # the band, a small one each, coverage, width and loss
    for loss in read(compared / "scores.csv")["pinball_loss"]:
        assert f"{loss:,.0f}" in page
    engines = json.loads((compared / "run.json").read_text())["settings"]["engines"]
    assert engines["blend"] == {"nrounds": 20}


def test_one_raw_quantile_on_every_fold(tmp_path):
    options = "--quantiles", "0.9", "--calibration", "none", "--all-folds", "--nfold", 3
    assert "Nothing is promised" in check_commands(tmp_path, *QUICK, *options)
    assert read(tmp_path / "out/held_out.csv")["row"].tolist() == list(range(1, 81))
    assert read(tmp_path / "out/predictions.csv").columns.tolist() == ["q0.9"]


@pytest.mark.filterwarnings("ignore:na.omit drops")
def test_omitted_rows_keep_their_place_and_names_stay_text(tmp_path):
    table, name = houses(80), "<b>$price$"
    table.loc[3, "price"] = None
    table.to_csv(tmp_path / "data.csv", index=False)
    data = (tmp_path / "data.csv").rename(tmp_path / f"{name}.csv")
    options = "--target", "price", "--na-action", "omit", "--quantiles", "0.9,0.1", *QUICK
    assert exit_code("quantiles", data, "--out", tmp_path, *options) == 0
    predictions = read(tmp_path / "predictions.csv")
    assert predictions["q0.1"].isna().equals(table.isna().any(axis=1).rename("q0.1"))
    assert "<b>" not in (tmp_path / "report.html").read_text()


def test_sklearn_says_that_it_saves_no_model(command, tmp_path, capsys):
    assert exit_code(*command, *SKLEARN) == 0
    assert "not saved" in capsys.readouterr().out
    assert not list((tmp_path / "out").glob("model*"))
    predict = "predict", tmp_path / "out", command[1], "--out", tmp_path / "q.csv"
    assert_refused(capsys, "sklearn engine saves none", *predict)
    (tmp_path / "out/model.zip").write_text("earlier")
    assert_refused(capsys, "would pass for this run's", *command, *SKLEARN)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--quantiles", "5%,95%"], "not a list such as"),
        (["--quantiles", "5,95"], "between 0 and 1"),
        (["--engine", "catboost"], "catboost"),
        (["--param", "torch:epochs=3"], "add --engine torch"),
        (["--param", "depth=3"], "no parameter 'depth'"),
        (["--target", "district"], "numeric target"),
        (["--target", "air"], "numeric target"),
        (["--target", "frontage"], "is missing in"),
        (["--nfold", "1"], "--nfold"),
        (["--nfold", "81"], "--nfold"),
        (["--seed", "-1"], "seed"),
    ],
)
def test_refusals(command, tmp_path, capsys, options, message):
    assert_refused(capsys, message, *command, *options)
    assert not (tmp_path / "out").exists()


def test_the_input_is_not_overwritten(tmp_path, capsys):
    data = write_houses(tmp_path / "scores.csv", 80)
    assert_refused(capsys, "overwrite", "quantiles", data, "--target", "price", "--out", tmp_path)


@pytest.mark.filterwarnings("ignore:.*unseen level")
def test_predict(compared, tmp_path, capsys):
    folder, data = shutil.copytree(compared, tmp_path / "model"), tmp_path / "new.csv"
    houses(5).drop(columns="price").assign(district="Nowhere").to_csv(data, index=False)
    rest = data, "--out", tmp_path / "q.csv"
    assert_refused(capsys, "unseen level 'Nowhere'", "predict", folder, *rest)
    renamed = shutil.copy(folder / "model.zip", tmp_path / "prices")
    assert exit_code("predict", renamed, *rest, "--unseen", "missing") == 0
    assert read(tmp_path / "q.csv").notna().sum().tolist() == [5, 5, 5]
    assert_refused(capsys, "overwrite", "predict", folder, data, "--out", folder / "model.zip")
    (folder / "model.zip").write_bytes(b"")
    assert_refused(capsys, "damaged", "predict", folder, *rest)
    (folder / "model.ubj").touch()
    assert_refused(capsys, "name one of the files", "predict", folder, *rest)
