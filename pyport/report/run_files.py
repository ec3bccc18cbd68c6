"""The files that `pyport run` leaves in its folder."""

import json
from typing import Any

from pyport.boosting import model_file
from pyport.files import StrPath, csv_bytes
from pyport.provenance import versions
from pyport.report.run_page import run_page
from pyport.results import write_results
from pyport.workflow import Run

FORMAT_VERSION = 1


def write_run(run: Run, folder: StrPath) -> None:
    """Write a run's tables, model, record and page. Earlier files stay until all are ready."""
    prepared = run.prepared
    # A row per input row, with NA where R's matrix has none.
    predictions = run.model.prediction_table(run.predictions).set_axis(prepared.rows)
    files = {
        "cv.csv": csv_bytes(run.cv.evaluation_log),
        "predictions.csv": csv_bytes(predictions.reindex(range(len(prepared.table)))),
        "importance.csv": csv_bytes(run.importance),
        "partial_dependence.csv": csv_bytes(run.partial_dependence),
        model_file.FILE_NAME: model_file.model_bytes(run.model),
        "run.json": json.dumps(run_record(run), indent=2, ensure_ascii=False).encode() + b"\n",
        "report.html": run_page(run),
    }
    write_results(folder, "run", files)


def run_record(run: Run) -> dict[str, Any]:
    """What it takes to repeat a run, and to recognise its input."""
    prepared, matrix = run.prepared, run.prepared.data.matrix
    return {
        "format_version": FORMAT_VERSION,
        "input": {
            "name": prepared.source_name,
            "sha256": prepared.source_sha256,
            "rows": len(prepared.table),
        },
        "settings": run.settings.to_dict(),
        "versions": versions(),
        "matrix": {"rows": matrix.shape[0], "columns": matrix.shape[1], "stored": matrix.nnz},
        "classes": run.model.classes,
        "best_round": run.cv.best_iteration,
        "warnings": run.warnings,
    }
