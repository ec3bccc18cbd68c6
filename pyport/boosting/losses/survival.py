"""Cox's proportional hazards, and the accelerated failure time model."""

from collections.abc import Callable, Mapping
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from pyport.boosting.dataset import Dataset
from pyport.boosting.losses.rows import labels, row_weights, sum_in_order
from pyport.boosting.number_text import single_parameter
from pyport.core.growth import Shuffle
from pyport.core.introsort import unstable_order
from pyport.core.libm import Singles, exp, expf, log, logf
from pyport.core.losses import Intervals, Noise
from pyport.errors import InputError, check_choice
from pyport.rbase.arithmetic import Arithmetic


class Cox:
    """Rows in order of time. A label is the time of an event, or minus that of a censoring."""

    def __init__(self, data: Dataset, arithmetic: Arithmetic, library: Shuffle) -> None:
        label = labels(data)
        times = np.abs(label)
        self._order = (
            unstable_order(times, library, "survival:cox")
            if "survival:cox" in arithmetic.early_forms
            else np.argsort(times, kind="stable")
        )
        self._moments = np.unique(times[self._order], return_inverse=True)[1]
        self._events = label[self._order] > 0
        self._weights = row_weights(data, "survival:cox")[self._order]

    def _at_risk(self, total: float, hazards: NDArray[Any]) -> NDArray[np.float64]:
        """What is left of the total hazard at each row's time."""
        leaving = np.bincount(self._moments, hazards)
        return np.subtract.accumulate(np.append(total, leaving))[self._moments]

    def gradients(self, margins: Singles) -> tuple[Singles, Singles]:
        ordered = margins[self._order]
        hazards, out = exp(ordered), np.empty((2, len(ordered)), np.float32)
        with np.errstate(all="ignore"):
            # xgboost adds the hazards up in single precision, but takes them off in double.
            at_risk = self._at_risk(sum_in_order(expf(ordered)), hazards)
            first = hazards * np.where(self._events, 1 / at_risk, 0).cumsum()
            second = hazards**2 * np.where(self._events, 1 / at_risk**2, 0).cumsum()
            out[:, self._order] = np.array([first - self._events, first - second]) * self._weights
        return out[0], out[1]

    def likelihood(self, hazards: Singles) -> float:
        """`cox-nloglik`, which takes no weights."""
        ordered = hazards[self._order]
        with np.errstate(all="ignore"):
            at_risk = self._at_risk(sum_in_order(hazards), ordered)[self._events]
            losses = log(at_risk) - logf(ordered[self._events])
            return float(sum_in_order(losses) / np.float64(len(losses)))


def _bounds(data: Dataset, user: str) -> tuple[Singles, Singles]:
    lower, upper = data.label_lower_bound, data.label_upper_bound
    if lower is None or upper is None:
        raise InputError(f"{user} needs label_lower_bound and label_upper_bound; pass both")
    return lower.astype(np.float32), upper.astype(np.float32)


def intervals(data: Dataset, text: Mapping[str, str], user: str) -> Intervals:
    noise = text.get("aft_loss_distribution", "normal")
    check_choice("aft_loss_distribution", noise, Noise)
    scale = float(single_parameter(text, "aft_loss_distribution_scale", 1))
    return Intervals(*_bounds(data, user), row_weights(data, user), cast("Noise", noise), scale)


def aft_likelihood(data: Dataset, text: Mapping[str, str]) -> Callable[[Singles], float]:
    total = intervals(data, text, "aft-nloglik").total("aft")
    mass = float(sum_in_order(row_weights(data, "aft-nloglik"))) or 1
    return lambda margins: total(margins) / mass


def interval_accuracy(data: Dataset) -> Callable[[Singles], float]:
    name = "interval-regression-accuracy"
    (lower, upper), weights = _bounds(data, name), row_weights(data, name)
    mass = float(sum_in_order(weights)) or 1

    def accuracy(margins: Singles) -> float:
        times = exp(margins)
        return float(sum_in_order(weights[(lower <= times) & (times <= upper)])) / mass

    return accuracy
