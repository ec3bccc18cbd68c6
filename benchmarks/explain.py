"""Time the curves of all columns beside their peers, and check that all give the same numbers.

    python -m benchmarks.explain TABLE --target COL

The WoodelfPD comparison needs the package `woodelf-explainer`.
"""

import argparse
import json
import time
import tracemalloc
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd

import pyport
from pyport.explain import Explainer
from pyport.reading import as_numeric
from pyport.workflow.preparation import prepare

TOLERANCE = 1e-5

T = TypeVar("T")
Result = dict[str, Any]


def article_model(path: str, target: str, nrounds: int = 2000) -> tuple[pyport.Model, pd.DataFrame]:
    """A model with the article's settings, and its training table."""
    prepared = prepare(path, pyport.Settings(target=target))
    model = pyport.xgb_train(
        prepared.settings.params, prepared.data, nrounds, rng=pyport.set_seed(1)
    )
    return model, prepared.table


def against_prediction(model: pyport.Model, table: pd.DataFrame) -> Result:
    """The article's loop, for every column: set it, encode, predict and average."""
    ours, curves = _timed(lambda: _curves(model, table))

    def loop() -> list[float]:
        return [
            model.predict(_held(table, name, [value] * len(table)), output_margin=True).mean()
            for name, value in zip(curves["feature"], curves["value"], strict=True)
        ]

    peer, expected = _timed(loop)
    return _result("prediction at each point", 100, ours, peer, curves["prediction"], expected)


def against_woodelf(model: pyport.Model, table: pd.DataFrame) -> Result:
    """WoodelfPD on the matrix's features, at the same points. Its input is made off the clock."""
    from woodelf.pdp import woodelf_fast_pdp

    assert model.encoding is not None
    ours, curves = _timed(lambda: _curves(model, table))
    grids = {name: curve["value"].tolist() for name, curve in curves.groupby("feature", sort=False)}
    height = max(map(len, grids.values()))
    points = table.iloc[[0] * height]
    for name, values in grids.items():
        points = _held(points, name, values + values[-1:] * (height - len(values)))
    consumer, background = _with_gaps(model, points), _with_gaps(model, table)
    booster = model.booster.copy()
    booster.feature_names = list(background.columns)
    peer, effects = _timed(lambda: woodelf_fast_pdp(booster, consumer, background, verbose=False))

    # A factor's level sets several features together, which is no curve of any one of them.
    mean = model.predict(table, output_margin=True).mean()
    numeric = {column.name for column in model.encoding.columns if column.levels is None}
    actual, expected = [], []
    for feature, (name, *_) in enumerate(model.encoding.sources):
        if name in numeric and name in grids:
            actual += curves.loc[curves["feature"] == name, "prediction"].tolist()
            expected += list(
                mean + effects.get(f"f{feature}", np.zeros(height))[: len(grids[name])]
            )
    return _result("WoodelfPD", 15, ours, peer, actual, expected)


def growth(model: pyport.Model, table: pd.DataFrame, rows: int = 146_000) -> Result:
    """How time and peak memory grow from `rows` rows to ten times as many."""
    seconds, peaks = [], []
    for size in (rows, 10 * rows):
        large = table.iloc[np.arange(size) % len(table)].reset_index(drop=True)
        tracemalloc.start()
        seconds.append(_timed(lambda large=large: _curves(model, large))[0])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    ratios = {"time": seconds[1]["cpu"] / seconds[0]["cpu"], "memory": peaks[1] / peaks[0]}
    return {
        "work": f"curves for all columns, {rows:,} to {10 * rows:,} rows",
        "seconds": seconds,
        "peak_bytes": peaks,
        "growth": ratios,
        "target": 12,
        "met": max(ratios.values()) <= 12,
    }


def _curves(model: pyport.Model, table: pd.DataFrame) -> pd.DataFrame:
    return Explainer(model, table, scale="margin").partial_dependence()


def _held(table: pd.DataFrame, name: str, values: list[Any]) -> pd.DataFrame:
    column = pd.Series(values, table.index)
    # As R's number, since a grid's date may hold part of a day.
    if column.dtype.kind == "M" and column.dt.tz is None:
        column = pd.Series(as_numeric(column, kind="date"), table.index)
    return table.assign(**{name: column})


def _with_gaps(model: pyport.Model, table: pd.DataFrame) -> pd.DataFrame:
    """The matrix as xgboost sees it: single precision, with NaN where nothing is stored."""
    entries = model.inputs(table)[0].tocoo()
    dense = np.full(entries.shape, np.nan, np.float32)
    dense[entries.row, entries.col] = entries.data
    return pd.DataFrame(dense).add_prefix("f")


def _timed(work: Callable[[], T]) -> tuple[dict[str, float], T]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}, result


def _result(
    peer: str,
    target: int,
    ours: dict[str, float],
    theirs: dict[str, float],
    actual: Any,
    expected: Any,
) -> Result:
    difference = float(np.abs(np.subtract(actual, expected)).max() / np.abs(expected).mean())
    if not difference <= TOLERANCE:
        raise AssertionError(f"the curves differ from those of {peer} by {difference:.2g} relative")
    faster = {clock: theirs[clock] / ours[clock] for clock in ours}
    return {
        "work": "curves for all columns",
        "peer": peer,
        "seconds": ours,
        "peer_seconds": theirs,
        "times_faster": faster,
        "target": target,
        "met": faster["wall"] >= target,
        "points_compared": len(expected),
        "difference": difference,
    }


BENCHMARKS = {"prediction": against_prediction, "woodelf": against_woodelf, "growth": growth}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table")
    parser.add_argument("--target", required=True, help="a numeric column")
    parser.add_argument("--nrounds", type=int, default=2000)
    parser.add_argument("--only", choices=BENCHMARKS, action="append", help="repeats")
    arguments = parser.parse_args()
    model, table = article_model(arguments.table, arguments.target, arguments.nrounds)
    for name in arguments.only or BENCHMARKS:
        print(json.dumps(BENCHMARKS[name](model, table)), flush=True)


if __name__ == "__main__":
    main()
