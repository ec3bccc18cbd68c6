"""`pyport predict`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyport.cli.console import show_summary
from pyport.cli.read_options import read_options
from pyport.cli.workflow_options import unseen_option
from pyport.errors import InputError

if TYPE_CHECKING:
    from pyport.design import Unseen
    from pyport.reading import ReadOptions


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
    from pyport.boosting import xgb_load
    from pyport.files import csv_bytes, write_files
    from pyport.reading import read_table

    loaded = xgb_load(model)
    if loaded.encoding is None:
        raise InputError(f"{model} was trained on a bare matrix, so it cannot score a table")
    table = read_table(data, read, kinds=loaded.encoding.kinds)
    if out.exists() and (out.samefile(data) or out.samefile(model)):
        raise InputError(f"--out would overwrite {out}, which is an input; choose another file")
    predictions = loaded.predict_table(table, unseen=unseen)
    write_files({out: csv_bytes(predictions)})
    show_summary({"Predictions": f"{len(predictions):,} rows in {out}"})
