"""The pinball loss in NumPy. `r_reference/pinball.R` gives the same bits."""

from typing import TYPE_CHECKING, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.errors import InputError
from pyport.quantile import checks
from pyport.rbase.summaries import total

if TYPE_CHECKING:
    from pyport.boosting import Dataset
    from pyport.boosting.learner import Objective

Floats = NDArray[np.float64]


@overload
def pinball_loss(
    target: ArrayLike,
    predictions: ArrayLike,
    quantiles: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    per_quantile: Literal[False] = False,
) -> float: ...
@overload
def pinball_loss(
    target: ArrayLike,
    predictions: ArrayLike,
    quantiles: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    per_quantile: Literal[True],
) -> Floats: ...
def pinball_loss(
    target: ArrayLike,
    predictions: ArrayLike,
    quantiles: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    per_quantile: bool = False,
) -> float | Floats:
    """`max(q * e, (q - 1) * e)` for `e = target - prediction`: mean over rows, sum over quantiles.

    Args:
        target: A value per row.
        predictions: A row per target and a column per quantile, or a vector for one quantile.
        quantiles: One or several, each strictly between 0 and 1.
        weights: A weight per row, for a weighted mean.
        per_quantile: Give each quantile's loss in place of their sum.

    Raises:
        InputError: The shapes do not match, or a value is missing or out of range.
    """
    errors, levels, weights = _checked(target, predictions, quantiles, weights)
    losses = np.abs(errors) * np.where(errors > 0, levels, 1 - levels) * weights[:, None]
    means = np.array([total(column) for column in losses.T]) / total(weights)
    return means if per_quantile else total(means)


def pinball_gradient(
    target: ArrayLike,
    predictions: ArrayLike,
    quantiles: ArrayLike,
    *,
    weights: ArrayLike | None = None,
) -> Floats:
    """The derivative of `pinball_loss` by each prediction, in the shape of `predictions`.

    Where a prediction equals its target this is the slope to the right, as in xgboost.
    """
    errors, levels, weights = _checked(target, predictions, quantiles, weights)
    slopes = ((errors <= 0) - levels) * weights[:, None] / total(weights)
    return slopes.reshape(np.shape(predictions))


def pinball_objective(quantile: float) -> "Objective":
    """The pinball loss as a custom objective for `xgb_train`, with a hessian of 1 for each row.

    R xgboost 1.7 has no other way to fit a quantile. A round moves a prediction by less than
    `eta`, so scale the label to about unit spread, and set `base_score` to its quantile.
    """
    level, *others = checks.checked_quantiles(quantile)
    if others:
        raise InputError("a custom objective fits one quantile; train a model for each")

    def objective(margins: Floats, data: "Dataset") -> tuple[Floats, Floats]:
        weights = np.ones(len(data)) if data.weight is None else data.weight
        return ((margins >= data.required_label) - level) * weights, weights

    return objective


def _checked(
    target: ArrayLike, predictions: ArrayLike, quantiles: ArrayLike, weights: ArrayLike | None
) -> tuple[Floats, Floats, Floats]:
    levels = checks.checked_quantiles(quantiles)
    target = checks.numbers(target, "target")
    predictions = checks.numbers(predictions, "predictions")
    weights = np.ones(target.shape[:1]) if weights is None else checks.numbers(weights, "weights")
    checks.check_shapes(target.shape, predictions.shape, weights.shape, len(levels))
    for name, values in (("target", target), ("predictions", predictions)):
        if not np.isfinite(values).all():
            raise InputError(checks.NOT_FINITE.format(name))
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise InputError(checks.BAD_WEIGHTS)
    return target.reshape(-1, 1) - predictions.reshape(-1, len(levels)), levels, weights
