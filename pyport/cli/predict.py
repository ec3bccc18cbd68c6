"""`pyport predict`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyport.cli.console import show_summary
from pyport.cli.read_options import read_options, read_rows_to_score
from pyport.cli.workflow_options import unseen_option
from pyport.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Callable

    import pandas as pd

    from pyport.design import Encoding, Unseen
    from pyport.reading import ReadOptions

_MODEL_FILES = ("model.ubj", "model.zip")


@click.command("predict")
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("data", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The CSV to write.",
)
@unseen_option
@read_options
def command(model: Path, data: Path, out: Path, unseen: Unseen, read: ReadOptions) -> None:
    """Score the rows of DATA, encoded as the training table was.

    MODEL is a model file, or the folder that a command wrote it to.
    """
    from pyport.files import check_not_input, csv_bytes, write_files

    model = _model_in(model) if model.is_dir() else model
    check_not_input(out, data, model)
    encoding, predict = _load(model, unseen)
    if encoding is None:
        raise InputError(f"{model} was trained on a bare matrix, so it cannot score a table")
    predictions = predict(read_rows_to_score(data, read, encoding))
    write_files({out: csv_bytes(predictions)})
    show_summary({"Predictions": f"{len(predictions):,} rows in {out}"})


def _model_in(folder: Path) -> Path:
    from pyport.results import command_behind

    found = [folder / name for name in _MODEL_FILES if (folder / name).exists()]
    if len(found) > 1:
        raise InputError(f"{folder} holds both {' and '.join(_MODEL_FILES)}; name one of the files")
    if not found and command_behind(folder) == "quantiles":
        raise InputError(
            f"{folder} has no model.zip, and the sklearn engine saves none; use another engine"
        )
    return found[0] if found else folder / _MODEL_FILES[0]


def _load(
    path: Path, unseen: Unseen
) -> tuple[Encoding | None, Callable[[pd.DataFrame], pd.DataFrame]]:
    from pyport.boosting import xgb_load

    if _is_archive(path):
        from pyport.quantile import load_model

        quantiles = load_model(path).set_params(unseen=unseen)
        return quantiles.encoding_, quantiles.predict_table
    model = xgb_load(path)
    return model.encoding, lambda table: model.predict_table(table, unseen=unseen)


def _is_archive(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(2) == b"PK" or path.suffix == ".zip"
    except OSError:
        return False  # xgb_load says why
