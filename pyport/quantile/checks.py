"""What the pinball loss asks of its arguments, in every framework."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.errors import InputError

Shape = Sequence[int | None]
"""`None` is a length that TensorFlow does not know until the graph runs."""

NOT_FINITE = "the {} must not be missing or infinite; fill or remove those rows"
BAD_WEIGHTS = "weights must be finite and not negative, nor all zero"


def numbers(values: ArrayLike, name: str) -> NDArray[np.float64]:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"the {name} must be numeric") from error


def checked_quantiles(quantiles: ArrayLike) -> NDArray[np.float64]:
    """One or more quantiles, as a vector."""
    levels = np.atleast_1d(numbers(quantiles, "quantiles"))
    if levels.ndim != 1 or not len(levels):
        raise InputError("give one quantile or a list of them, such as 0.05, 0.5, 0.95")
    for level in levels[~((levels > 0) & (levels < 1))]:
        raise InputError(f"a quantile must be between 0 and 1, as 0.95 is, not {level:g}")
    return levels


def check_shapes(target: Shape, predictions: Shape, weights: Shape | None, count: int) -> None:
    """Refuse any shapes but (n,) and (n, count), as most others broadcast to a wrong answer."""
    target, predictions = tuple(target), tuple(predictions)
    # Keras and PyTorch users often hold the target as a column, which is safe beside a matrix.
    if len(target) != 1 and not (target[1:] == (1,) and len(predictions) == 2):
        raise InputError(f"the target has shape {target}; give it one value per row")
    if (rows := target[0]) == 0:
        raise InputError("there are no rows to take the loss of")
    if not (_fits(predictions, (rows, count)) or (count == 1 and _fits(predictions, (rows,)))):
        raise InputError(
            f"the predictions have shape {predictions}; give a row per target and a column per "
            f"quantile, {(rows, count)}"
        )
    if weights is not None and not _fits(weights, (rows,)):
        raise InputError(f"the weights have shape {tuple(weights)}; give one per row, {(rows,)}")


def _fits(shape: Shape, wanted: Shape) -> bool:
    return len(shape) == len(wanted) and all(
        a is None or b is None or a == b for a, b in zip(shape, wanted, strict=True)
    )
