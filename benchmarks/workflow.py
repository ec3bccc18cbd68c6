"""The whole `pyport run`, report included, beside the R script on all cores.

    python -m benchmarks.workflow [TABLE] [--target COL] [--repeats N]

Both sides are timed from the start of a new process. R draws no plot and writes no file.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import pyport
from benchmarks.harness import Comparison, best_of, parse_arguments, show
from pyport.rsession import RSession
from pyport.rsession.environment import pinned_environment
from pyport.verify.reference import workflow_in_r

RESULTS = """list(cv = run$cv$evaluation_log$test_mae_mean, predictions = predict(run$bst, run$x),
                  importance = run$importance$Gain, partial_dependence = c(run$curve$means))"""
COLUMNS = {
    "cv": "test_mae_mean",
    "predictions": "prediction",
    "importance": "Gain",
    "partial_dependence": "prediction",
}


def in_r(table, target, version):
    settings = pyport.Settings(target=target, r_xgboost=version)
    start = time.perf_counter()
    with RSession(version, all_cores=True) as r:
        r.eval("library(Matrix); library(xgboost); NULL")
        starting = time.perf_counter() - start
        script = workflow_in_r(table, settings, r)  # untimed: this is Python's preparation
        start = time.perf_counter()
        script()
        return starting + time.perf_counter() - start, r.eval(RESULTS)


def in_python(table, target, version):
    with tempfile.TemporaryDirectory() as out:
        options = ["--target", target, "--r-xgboost", version, "--out", out]
        start = time.perf_counter()
        command = [sys.executable, "-m", "pyport", "run", table, *options]
        subprocess.run(command, check=True, capture_output=True)
        seconds = time.perf_counter() - start
        return seconds, {n: pd.read_csv(Path(out, f"{n}.csv"))[c] for n, c in COLUMNS.items()}


def compare(table, target, repeats):
    for version in ("3.2", "1.7"):
        pinned_environment(version)
        (ours, results), (theirs, expected) = best_of(
            repeats, [in_python, in_r], table, target, version
        )
        for name, column in results.items():
            np.testing.assert_array_equal(column, expected[name], err_msg=name)
        yield Comparison(f"pyport run, {version}", "the R script", ours, theirs, "s")


if __name__ == "__main__":
    show(compare(*parse_arguments(__doc__, repeats=2)))
