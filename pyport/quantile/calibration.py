"""Conformal calibration: move each quantile by an order statistic of its held-out errors."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Literal

import numpy as np

from pyport.errors import warn
from pyport.quantile.engines.base import Fitted, Floats, Problem, random_folds

Calibration = Literal["cross", "split", "none"]

CROSS_FOLDS = 5
SPLIT_FOLDS = 4  # one of them calibrates


def calibrate(
    fit: Callable[[Problem], Fitted], problem: Problem, calibration: Literal["cross", "split"]
) -> tuple[list[Fitted], Floats]:
    """Models that each left a fold out, and the shifts that their errors there call for."""
    n_rows = len(problem.target)
    if calibration == "cross":
        folds = random_folds(n_rows, CROSS_FOLDS, problem.seed)
    else:
        folds = random_folds(n_rows, SPLIT_FOLDS, problem.seed)[:1]
    members = [fit(problem.without(rows)) for rows in folds]
    errors = [
        problem.target[rows, None] - np.sort(member.predict(problem.matrix[rows]))
        for member, rows in zip(members, folds, strict=True)
    ]
    return members, conformal_shifts(np.vstack(errors), problem.quantiles)


def conformal_shifts(errors: Floats, quantiles: Floats) -> Floats:
    """For each column of n errors, the one at rank (n + 1) q, rounded away from the median.

    A further error from the same source is as likely to take one rank as any other. So it lies
    beyond the one chosen with a probability of at most q below the median, and 1 - q above it.
    """
    ranks = np.array([_rank(len(errors), q) for q in quantiles])
    return np.sort(errors, axis=0)[ranks.clip(1, len(errors)) - 1, np.arange(len(quantiles))]


def warn_if_too_few(n_rows: int, quantiles: Floats, calibration: Calibration) -> None:
    """The rank that a far quantile needs may be past either end."""
    n_errors = n_rows if calibration == "cross" else math.ceil(n_rows / SPLIT_FOLDS)
    beyond = [q for q in quantiles if not 1 <= _rank(n_errors, q) <= n_errors]
    if beyond and calibration != "none":
        warn(
            f"{n_errors:,} held-out rows are too few to calibrate the quantile "
            f"{', '.join(f'{q:g}' for q in beyond)}, so its interval may cover too little; "
            "use more rows, or quantiles nearer 0.5"
        )


def uncrossed(predictions: Floats, quantiles: Floats) -> Floats:
    """Put shifted quantiles in order by moving them outwards only, which keeps each guarantee."""
    middle = min(int(np.searchsorted(quantiles, 0.5)), len(quantiles) - 1)
    lower = np.minimum.accumulate(predictions[:, middle::-1], axis=1)[:, :0:-1]
    return np.hstack([lower, np.maximum.accumulate(predictions[:, middle:], axis=1)])


def _rank(n_errors: int, quantile: float) -> int:
    # In decimals: 0.55 * 100 is above 55 in floating point.
    place = (n_errors + 1) * Fraction(str(float(quantile)))
    return math.floor(place) if quantile < 0.5 else math.ceil(place)
