"""Metrics that walk down the rows by falling prediction: `auc`, `aucpr` and `ams`."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.boosting.dataset import Dataset
from pyport.boosting.losses.rows import Groups, checked_labels, labels, row_weights, sum_in_order
from pyport.core.growth import Shuffle
from pyport.core.introsort import unstable_order
from pyport.core.libm import Singles, log
from pyport.core.losses import falling_share
from pyport.errors import NotPortedError
from pyport.rbase.arithmetic import Arithmetic

_Area = Callable[[Singles, Singles, Singles], tuple[Any, Any]]
"""From predictions, labels and weights to an area, and its class's weight among several."""


def _falling(keys: Singles) -> NDArray[np.int64]:
    """A stable `argsort` of the negated keys. Sorting each with its row is several times faster."""
    bits = (0 - keys).view(np.int32).astype(np.int64)  # both zeros become +0
    rising = np.where(bits < 0, bits ^ 0x7FFFFFFF, bits)
    return np.sort(rising << 32 | np.arange(len(keys))) & 0xFFFFFFFF


def _curve(
    predictions: Singles, label: Singles, weight: Singles, dtype: type
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The false and the true positives: none, and then those down to each distinct prediction."""
    order = _falling(predictions)
    ranked, label, weight = predictions[order], label[order], weight[order]
    counts: NDArray[Any] = np.zeros((2, len(order) + 1), dtype)
    counts[:, 1:] = (1 - label) * weight, label * weight
    counts[0, 1] = (1 - float(label[0])) * float(weight[0])  # only the first is done in double
    false, true = counts.cumsum(axis=1)[:, np.r_[True, ranked[1:] != ranked[:-1], True]]
    return false, true


def _roc(predictions: Singles, label: Singles, weight: Singles, dtype: type) -> tuple[Any, Any]:
    false, true = _curve(predictions, label, weight, dtype)
    if false[-1] <= 0 or true[-1] <= 0:
        return math.nan, 1
    area = sum_in_order(np.abs(np.diff(false)) * (true[:-1] + true[1:]) * 0.5, dtype)
    return area / (false[-1] * true[-1]), true[-1]


def _precision_recall(predictions: Singles, label: Singles, weight: Singles) -> tuple[Any, Any]:
    """Between two points the false positives grow in step with the true ones."""
    positives = sum_in_order(weight * label)
    if positives <= 0 or sum_in_order(weight * (1 - label)) <= 0:
        return math.nan, 1
    false, true = _curve(predictions, label, weight, np.float64)
    recall, flat = true / positives, np.diff(true) == 0
    with np.errstate(all="ignore"):
        ratio = np.where(flat, 0, np.diff(false) / np.diff(true))
        slope, offset = ratio + 1, np.where(flat, 0, (false[:-1] - ratio * true[:-1]) / positives)
        bend = log(slope * recall[1:] + offset) - log(slope * recall[:-1] + offset)
        areas = (np.diff(recall) - np.where(offset == 0, 0, offset / slope * bend)) / slope
    return sum_in_order(areas), 1


def area_metric(
    name: str, data: Dataset, n_classes: int, arithmetic: Arithmetic
) -> Callable[[Singles], float]:
    """`auc` or `aucpr`: of each group, of each class against the rest, or of all the rows."""
    dtype = np.float32 if arithmetic.auc == "single" and name == "auc" else np.float64
    area: _Area = partial(_roc, dtype=dtype) if name == "auc" else _precision_recall
    is_early = arithmetic.auc in ("pairs", "single")
    if data.group is not None:
        if is_early or n_classes > 1:
            raise NotPortedError(f"{name} by group is not ported for this model; use ndcg or map")
        return _grouped_roc(data) if name == "auc" else _grouped_precision_recall(data)
    label, weight = labels(data), row_weights(data, name)
    if n_classes == 1:
        cap = 1 if arithmetic.auc == "capped" else math.inf
        return lambda predictions: float(np.minimum(area(predictions, label, weight)[0], cap))
    if is_early and dtype is not np.float32:
        raise NotPortedError(f"this release has no {name} for several classes; use mlogloss")

    def one_against_the_rest(predictions: Singles) -> float:
        parts = [
            area(predictions[:, k], (label == k).astype(np.float32), weight)
            for k in range(n_classes)
        ]
        areas, shares = np.array(parts, dtype).T
        return float(sum_in_order(areas * shares, dtype) / sum_in_order(shares, dtype))

    return one_against_the_rest


def _mean_of_known(scores: list[float]) -> float:
    known = np.array([score for score in scores if not math.isnan(score)])
    return float(sum_in_order(known) / len(known)) if len(known) else math.nan


def _grouped_roc(data: Dataset) -> Callable[[Singles], float]:
    groups = Groups(data)
    by_label = groups.falling(labels(data))

    def score(predictions: Singles) -> float:
        parts = zip(groups.split(predictions[by_label]), groups.weights, strict=True)
        # A group's weight cancels out, unless it is 0.
        return _mean_of_known([falling_share(p) * (w > 0) for p, w in parts if len(p) >= 3])

    return score


def _grouped_precision_recall(data: Dataset) -> Callable[[Singles], float]:
    groups, label = Groups(data), labels(data)
    checked_labels(data, (label >= 0) & (label <= 1), "aucpr", "between 0 and 1")
    targets = groups.split(label), groups.split(groups.weights[groups.of_row])

    def score(predictions: Singles) -> float:
        parts = zip(groups.split(predictions), *targets, strict=True)
        return _mean_of_known([_precision_recall(*part)[0] for part in parts])

    return score


def ams_metric(share: np.float32, data: Dataset, library: Shuffle) -> Callable[[Singles], float]:
    """The approximate median significance of a top share of the rows, or at the best cutoff."""
    is_signal, weight, n_rows = labels(data) > 0.5, row_weights(data, "ams"), len(data)
    n_top = int(share * np.float32(n_rows)) or n_rows

    def score(predictions: Singles) -> float:
        order = unstable_order(-predictions, library, "ams")
        top = order[: min(n_top, n_rows - 1)]
        signal, background = (
            np.append(0, weight[top] * rows).cumsum(dtype=np.float64)
            for rows in (is_signal[top], ~is_signal[top])
        )
        logs = log(1 + signal / (background + 10))
        with np.errstate(invalid="ignore"):
            scores = np.sqrt(2 * ((signal + background + 10) * logs - signal))
        if n_top != n_rows:
            return float(np.float32(scores[-1]))
        at_cutoffs = scores[1:][np.diff(predictions[order]) != 0]
        return float(np.float32(np.fmax.reduce(at_cutoffs, initial=0)))

    return score
