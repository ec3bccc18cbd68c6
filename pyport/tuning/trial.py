"""One trial: the workflow's cross-validation, with some parameters changed."""

import dataclasses
import io
import json
import math
import platform
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import xgboost as xgb
from scipy import sparse

from pyport.about import __version__
from pyport.boosting import CrossValidation, Dataset
from pyport.boosting.build import sampled_columns
from pyport.boosting.rounds import run_together
from pyport.errors import PyportError
from pyport.tuning.space import Value
from pyport.workflow import Settings
from pyport.workflow.preparation import Prepared
from pyport.workflow.validation import cv_call, sort_keys

Point: TypeAlias = Mapping[str, Value]
Outcome: TypeAlias = dict[str, Any]
"""The fields of a `Trial` that its worker fills in."""


@dataclass(frozen=True, kw_only=True)
class Trial:
    """A finished trial.

    Attributes:
        number: Its place in the search, counted from 1.
        params: The values of the parameters that are searched.
        score: The validation's mean score at its best round, or `None` if the trial failed.
        best_round: That round.
        seconds: How long it took.
        error: Why it failed.
    """

    number: int
    params: Point
    score: float | None = None
    best_round: int | None = None
    seconds: float = 0.0
    error: str | None = None


def ranked(trials: Iterable[Trial], maximize: bool) -> list[Trial]:
    """The trials that have a score, the best first. Of equals, the earliest wins."""
    sign = -1 if maximize else 1
    scored = [(sign * t.score, t.number, t) for t in trials if t.score is not None]
    return [trial for *_, trial in sorted(scored)]


def with_params(settings: Settings, params: Point, **changes: Any) -> Settings:
    return dataclasses.replace(settings, params={**settings.params, **params}, **changes)


def cross_validate(prepared: Prepared, params: Point, **changes: Any) -> CrossValidation:
    """The script from `set.seed` to `xgb.cv`, on one core."""
    settings = with_params(prepared.settings, {**params, "nthread": 1}, **changes)
    call = cv_call(dataclasses.replace(prepared, settings=settings), settings.set_seed())
    run_together([call.rounds])
    return call.result()


def evaluate(packed: bytes, params: Point) -> Outcome:
    """Run a trial on the data that `pack` made. Whatever goes wrong is the trial's outcome."""
    start = time.monotonic()
    outcome: Outcome
    try:
        cv = cross_validate(_unpack(packed), params)
        outcome = {"score": cv.best_score, "best_round": cv.best_iteration}
        if not math.isfinite(cv.best_score):
            outcome = {"error": f"{cv.metric} is {cv.best_score}"}
    except Exception as error:
        outcome = {"error": str(error) if isinstance(error, PyportError) else repr(error)}
    return outcome | {"seconds": round(time.monotonic() - start, 3)}


def pack(prepared: Prepared) -> bytes:
    """All that a trial needs, as plain arrays, so that a worker needs neither file nor table."""
    settings, data = prepared.settings, prepared.data
    matrix = data.matrix_in(settings.r.release)  # which the encoding decides, and it stays behind
    text = {"settings": settings.to_dict(), "names": data.feature_names, "classes": data.classes}
    arrays: dict[str, Any] = {
        "text": np.array(json.dumps(text).encode()),
        **{name: getattr(matrix, name) for name in ("data", "indices", "indptr")},
        **{name: getattr(data, name) for name in ("label", "weight", "base_margin")},
    }
    if name := settings.folds or settings.group or settings.backtest:
        arrays["fold_column"] = sort_keys(prepared.training_table[name], settings.encode.collation)
    buffer = io.BytesIO()
    np.savez(buffer, **{name: array for name, array in arrays.items() if array is not None})
    return buffer.getvalue()


def _unpack(packed: bytes) -> Prepared:
    arrays = dict(np.load(io.BytesIO(packed)))
    text = json.loads(arrays["text"].item())
    settings, label = Settings.from_dict(text["settings"]), arrays["label"]
    data = Dataset(
        sparse.csr_array(
            (arrays["data"], arrays["indices"], arrays["indptr"]), (len(label), len(text["names"]))
        ),
        tuple(text["names"]),
        label,
        arrays.get("weight"),
        arrays.get("base_margin"),
        text["classes"] and tuple(text["classes"]),
    )
    rows = np.arange(len(label))
    name = settings.folds or settings.group or settings.backtest
    table = pd.DataFrame({name: arrays["fold_column"]} if name else {}, index=rows)
    return Prepared(settings, "", "", table, rows, data)


def xgboost_build() -> dict[str, str]:
    """What decides the numbers that this installation gives."""
    return {
        "xgboost": xgb.__version__,
        "platform": f"{platform.system()} {platform.machine()}",
        "column sampling": " ".join(map(str, sampled_columns())),
    }


def installation() -> dict[str, str]:
    """What a worker must have in common with the command that sends it trials."""
    return {"pyport": __version__, **xgboost_build()}
