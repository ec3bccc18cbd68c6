"""The whole `pyport run`, report included, beside the R script on all cores.

    python -m benchmarks.workflow [TABLE] [--target COL] [--repeats N]

Both sides are timed from the start of a new process. R draws no plot and writes no file.
R's packages come compiled to bytecode, and Python's are compiled by a short run beforehand.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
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


def run_command(table, target, out, *options, bytecode):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": bytecode}
    command = [sys.executable, "-m", "pyport", "run", table, "--target", target, "--out", out]
    subprocess.run([*command, *options], check=True, capture_output=True, env=environment)


def in_python(table, target, version, *, bytecode):
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        run_command(table, target, out, "--r-xgboost", version, bytecode=bytecode)
        seconds = time.perf_counter() - start
        return seconds, {n: pd.read_csv(Path(out, f"{n}.csv"))[c] for n, c in COLUMNS.items()}


def compare(table, target, repeats):
    with tempfile.TemporaryDirectory() as bytecode, tempfile.TemporaryDirectory() as out:
        run_command(table, target, out, "--nrounds", "5", bytecode=bytecode)
        contenders = [partial(in_python, bytecode=bytecode), in_r]
        for version in ("3.2", "1.7"):
            pinned_environment(version)
            (ours, results), (theirs, expected) = best_of(
                repeats, contenders, table, target, version
            )
            for name, column in results.items():
                np.testing.assert_array_equal(column, expected[name], err_msg=name)
            yield Comparison(f"pyport run, {version}", "the R script", ours, theirs, "s")


if __name__ == "__main__":
    show(compare(*parse_arguments(__doc__, repeats=2)))
