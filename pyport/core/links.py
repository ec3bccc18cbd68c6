"""Each objective's way from margins to predictions, and from its base score to a margin."""

from collections.abc import Callable, Mapping
from ctypes import c_float, c_int64
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pyport.core.libm import Singles, exp, expf, logf
from pyport.core.library import array_of, c_function

LEAST_PROBABILITY = np.float32(1e-6)
"""How near a base score that is a probability may come to 0 or 1."""

_SINGLES = array_of(np.float32)
_each_sigmoid = c_function("each_sigmoid", None, c_int64, _SINGLES, c_float, _SINGLES)
_each_softmax = c_function("each_softmax", None, c_int64, c_int64, _SINGLES, _SINGLES)


def sigmoid_limit(clamps: bool) -> float:
    """The largest exponent in the sigmoid."""
    return 88.7 if clamps else np.inf


def _sigmoid(margins: Singles, clamps: bool) -> Singles:
    out = np.empty_like(margins)
    _each_sigmoid(margins.size, margins, sigmoid_limit(clamps), out)
    return out


def _softmax(margins: Singles, _: bool) -> Singles:
    out = np.empty_like(margins)
    _each_softmax(len(margins), margins.shape[1] if margins.ndim > 1 else 1, margins, out)
    return out


def _likeliest_class(margins: Singles, _: bool) -> Singles:
    classes: Singles = np.column_stack([margins]).argmax(axis=1)
    return classes.astype(np.float32)


def _time(margins: Singles, _: bool) -> Singles:
    with np.errstate(over="ignore"):
        return exp(margins).astype(np.float32)


def _logit(probability: Singles) -> Singles:
    return -logf(1 / np.clip(probability, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY) - 1)


@dataclass(frozen=True)
class Link:
    _response: Callable[[Singles, bool], Singles]
    _margin: Callable[[Singles], Singles] = np.copy

    def response(self, margins: ArrayLike, clamps: bool = True) -> Singles:
        """Predictions from margins, which have a column per class if there are several."""
        return self._response(np.asarray(margins, np.float32, order="C"), clamps)

    def margin(self, base_score: ArrayLike) -> Singles:
        return self._margin(np.array(base_score, np.float32, ndmin=1))


IDENTITY = Link(lambda margins, _: margins)
LOGIT = Link(_sigmoid, _logit)
LOG = Link(lambda margins, _: expf(margins), logf)
SOFTMAX = Link(_softmax)

LINKS: Mapping[str, Link] = {
    **dict.fromkeys(("reg:squarederror", "reg:linear", "reg:squaredlogerror"), IDENTITY),
    **dict.fromkeys(("reg:pseudohubererror", "reg:absoluteerror", "reg:quantileerror"), IDENTITY),
    **dict.fromkeys(("binary:logitraw", "rank:pairwise", "rank:ndcg", "rank:map"), IDENTITY),
    **dict.fromkeys(("binary:logistic", "reg:logistic"), LOGIT),
    **dict.fromkeys(("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox"), LOG),
    "survival:aft": Link(_time, logf),
    "binary:hinge": Link(lambda margins, _: (margins > 0).astype(np.float32)),
    "multi:softprob": SOFTMAX,
    "multi:softmax": Link(_likeliest_class),
}
