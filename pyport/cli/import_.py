"""`pyport import`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from pyport.cli.console import class_summary, show_summary
from pyport.cli.encode_options import encode_options
from pyport.cli.read_options import read_options


@click.command("import")
@click.argument("r_model", type=click.Path(path_type=Path))
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    required=True,
    help="The table from which the script built its matrix.",
)
@click.option("--target", metavar="COL", help="The column that the model predicts.")
@click.option("--drop", multiple=True, metavar="COL", help="A column left out of it. Repeats.")
@click.option("--offset", metavar="COL", help="The column that was the model's base_margin.")
@click.option("--drop-intercept", is_flag=True, help="The script took [, -1] of its matrix.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    metavar="MODEL",
    help="The file to write, such as model.ubj.",
)
@read_options
@encode_options
def command(r_model: Path, data: Path, out: Path, **options: Any) -> None:
    """Turn a model that R saved into one that `pyport predict` scores without R.

    R_MODEL is a file from xgb.save or saveRDS, of R xgboost 1.7 or 3.2.
    """
    from pyport.boosting import xgb_save
    from pyport.files import check_not_input
    from pyport.importing import import_model

    check_not_input(out, r_model, data)
    model = import_model(r_model, data, **options)
    xgb_save(model, out)
    rounds = f"{model.booster.num_boosted_rounds():,}"
    best = (
        "" if model.best_iteration is None else f", predicting with the best {model.best_iteration}"
    )
    lines = {
        "Model": f"{model.objective} from R xgboost {model.r_xgboost}, {rounds} rounds{best}",
        "Columns": f"{len(model.feature_names):,}, by {options['encode'].encoder}",
    }
    show_summary(lines | class_summary(model) | {"Saved": str(out)})
