"""Small searches, for the tests of tuning here and elsewhere."""

import json
import time

import numpy as np
import pandas as pd

from tests.tables import houses

SPACE = {"eta": {"low": 0.02, "high": 0.5, "log": True}, "max_depth": [2, 3, 5]}
SPACE_TOML = "eta = {low = 0.02, high = 0.5, log = true}\nmax_depth = [2, 3, 5]\n"


def write_sales(path):
    """Houses with a date of sale, which is out of order and often tied."""
    table = houses(240)
    days = np.random.default_rng(0).integers(0, 40, len(table))
    table["sold"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    table.to_csv(path, index=False, na_rep="NA")
    return path


def results(tuning):
    """All of each trial but its duration."""
    return [(t.number, t.params, t.score, t.best_round, t.error) for t in tuning.trials]


def stored_lines(folder):
    """The study's whole lines, less the first."""
    path = folder / "study.jsonl"
    return path.read_bytes().split(b"\n")[1:-1] if path.exists() else []


def stored_numbers(folder):
    return sorted(json.loads(line)["number"] for line in stored_lines(folder))


def summary(output):
    """A command's closing lines, by label."""
    return {line[:6].strip(): line[8:] for line in output.splitlines()}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
