"""The pinball loss in TensorFlow."""

from typing import Any

from numpy.typing import ArrayLike

from pyport.errors import InputError
from pyport.quantile import checks
from pyport.quantile.engines.base import require

tf = require("tensorflow")

__all__ = ["pinball_loss"]


def pinball_loss(
    target: Any,
    predictions: Any,
    quantiles: ArrayLike,
    *,
    weights: Any = None,
    per_quantile: bool = False,
) -> Any:
    """`pyport.quantile.pinball_loss` as a tensor of the predictions' type.

    For Keras, compile with `loss=lambda y, p: pinball_loss(y, p, quantiles)`. Inside a graph,
    bad values raise TensorFlow's `InvalidArgumentError` when it runs.
    """
    levels = checks.checked_quantiles(quantiles)
    predictions = tf.convert_to_tensor(predictions)
    dtype = predictions.dtype if predictions.dtype.is_floating else tf.float64
    target, predictions = _tensor(target, dtype), _tensor(predictions, dtype)
    weights = tf.ones(tf.shape(target)[:1], dtype) if weights is None else _tensor(weights, dtype)
    checks.check_shapes(target.shape, predictions.shape, weights.shape, len(levels))
    rows = tf.size(target)
    _require(
        tf.equal(tf.shape(predictions)[0], rows)
        & tf.equal(tf.size(predictions), rows * len(levels))
        & tf.equal(tf.size(weights), rows),
        "give a row of predictions, and a weight if any, for each target",
    )
    for name, values in (("target", target), ("predictions", predictions)):
        _require(tf.math.is_finite(values), checks.NOT_FINITE.format(name))
    usable = tf.math.is_finite(weights) & (weights >= 0)
    _require(usable & tf.reduce_any(weights > 0), checks.BAD_WEIGHTS)

    errors = tf.reshape(target, (-1, 1)) - tf.reshape(predictions, (-1, len(levels)))
    q = tf.constant(levels, dtype)
    losses = errors * tf.where(errors > 0, q, q - 1)
    means = tf.reduce_sum(losses * weights[:, None], axis=0) / tf.reduce_sum(weights)
    return means if per_quantile else tf.reduce_sum(means)


def _tensor(values: Any, dtype: Any) -> Any:
    # Without the hint, a list of Python floats would pass through float32.
    return tf.cast(tf.convert_to_tensor(values, dtype_hint=dtype), dtype)


def _require(conditions: Any, message: str) -> None:
    holds = tf.reduce_all(conditions)
    if not tf.executing_eagerly():
        tf.debugging.Assert(holds, [message])
    elif not holds:
        raise InputError(message)
