"""What makes a function the pinball loss. Each law takes a loss and a generated case."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

GRAIN = 1 / 8  # values lie on this grid, so that shifts are exact and ties are common
DOUBLE = 1e-13  # a few dozen roundings of terms that are all positive
SINGLE = 1e-5  # the same in float32, where 1 - q also loses digits

on_grid = st.integers(-800, 800).map(lambda n: n * GRAIN)


@dataclass
class Case:
    target: np.ndarray
    predictions: np.ndarray
    quantiles: np.ndarray
    weights: np.ndarray
    others: np.ndarray
    shift: float
    share: float

    @property
    def arguments(self):
        return self.target, self.predictions, self.quantiles


@st.composite
def cases(draw, values=on_grid):
    n_rows, count = draw(st.integers(1, 8)), draw(st.integers(1, 3))

    def array(shape, elements):
        return draw(arrays(float, shape, elements=elements, fill=st.nothing()))

    weights = array(n_rows, st.integers(0, 4))
    weights[0] += not weights.any()
    return Case(
        array(n_rows, values),
        array((n_rows, count), values),
        array(count, st.floats(0.01, 0.99)),
        weights,
        array((n_rows, count), values),
        draw(values),
        draw(st.floats(0.01, 0.99)),
    )


def close(actual, expected):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=DOUBLE)


def at_most(smaller, larger, scale=1000):
    assert np.all(smaller <= larger + DOUBLE * scale)


def never_negative(loss, case):
    assert (loss(*case.arguments, weights=case.weights, per_quantile=True) >= 0).all()


def zero_only_at_equality(loss, case):
    exact = np.tile(case.target[:, None], len(case.quantiles))
    assert loss(case.target, exact, case.quantiles) == 0
    exact[-1, -1] += case.shift
    assert (loss(case.target, exact, case.quantiles) == 0) == (case.shift == 0)


def equals_the_indicator_form(loss, case):
    errors, q = case.target[:, None] - case.predictions, case.quantiles
    actual = loss(*case.arguments, per_quantile=True)
    close(actual, (errors * (q - (errors < 0))).mean(axis=0))
    close(actual, np.maximum(q * errors, (q - 1) * errors).mean(axis=0))


def sums_its_quantiles(loss, case):
    target, predictions, quantiles = case.arguments
    alone = [loss(target, predictions[:, [k]], [q]) for k, q in enumerate(quantiles)]
    close(loss(*case.arguments, per_quantile=True), alone)
    close(loss(*case.arguments), sum(alone))


def half_the_absolute_error_at_the_median(loss, case):
    column = case.predictions[:, :1]
    close(loss(case.target, column, [0.5]), np.abs(case.target - column[:, 0]).mean() / 2)


def positively_homogeneous(loss, case):
    factor = abs(case.shift)
    scaled = loss(factor * case.target, factor * case.predictions, case.quantiles)
    close(scaled, factor * loss(*case.arguments))


def translation_invariant(loss, case):
    moved = loss(case.target + case.shift, case.predictions + case.shift, case.quantiles)
    assert moved == loss(*case.arguments)


def reflects(loss, case):
    close(loss(-case.target, -case.predictions, 1 - case.quantiles), loss(*case.arguments))


def convex(loss, case):
    between = case.share * case.predictions + (1 - case.share) * case.others
    a, b, middle = (
        loss(case.target, each, case.quantiles) for each in (case.predictions, case.others, between)
    )
    at_most(middle, case.share * a + (1 - case.share) * b)


def lipschitz(loss, case):
    change = loss(*case.arguments) - loss(case.target, case.others, case.quantiles)
    slopes = np.maximum(case.quantiles, 1 - case.quantiles)
    at_most(abs(change), slopes @ np.abs(case.predictions - case.others).mean(axis=0))


def minimised_by_the_sample_quantile(loss, case):
    def of_constant(values):
        constant = np.broadcast_to(values, case.predictions.shape).copy()
        return loss(case.target, constant, case.quantiles, weights=case.weights, per_quantile=True)

    sample = np.repeat(case.target, case.weights.astype(int))
    least = of_constant(np.quantile(sample, case.quantiles, method="inverted_cdf"))
    for rival in (*case.target, case.shift):
        at_most(least, of_constant(rival))


def weights_equal_repetition(loss, case):
    rows = np.repeat(np.arange(len(case.target)), case.weights.astype(int))
    repeated = loss(case.target[rows], case.predictions[rows], case.quantiles)
    close(loss(*case.arguments, weights=case.weights), repeated)


ALL = (
    never_negative,
    zero_only_at_equality,
    equals_the_indicator_form,
    sums_its_quantiles,
    half_the_absolute_error_at_the_median,
    positively_homogeneous,
    translation_invariant,
    reflects,
    convex,
    lipschitz,
    minimised_by_the_sample_quantile,
    weights_equal_repetition,
)

_Y, _P = np.array([1.0, 2.0, 3.0]), np.ones((3, 2))
REFUSED = {
    "a column against a vector": (_Y[:, None], _Y, 0.5, None, "one value per row"),
    "a vector for two quantiles": (_Y, _Y, [0.1, 0.9], None, "shape"),
    "a vector as long as the quantiles": (_Y, _Y, [0.1, 0.5, 0.9], None, "shape"),
    "transposed": (_Y, _P.T, [0.1, 0.9], None, "shape"),
    "one row for all": (_Y, _P[:1], [0.1, 0.9], None, "shape"),
    "one column for all": (_Y, _P[:, :1], [0.1, 0.9], None, "shape"),
    "no rows": (_Y[:0], _Y[:0], 0.5, None, "no rows"),
    "a missing target": (_Y * [1, np.nan, 1], _Y, 0.5, None, "target must not be missing"),
    "an infinite prediction": (_Y, _Y * np.inf, 0.5, None, "predictions must not be missing"),
    "quantile 0": (_Y, _Y, 0, None, "between 0 and 1"),
    "quantile 1": (_Y, _Y, 1, None, "between 0 and 1"),
    "a percentage": (_Y, _Y, 95, None, "between 0 and 1"),
    "a missing quantile": (_Y, _Y, np.nan, None, "between 0 and 1"),
    "no quantile": (_Y, _Y, [], None, "one quantile or a list"),
    "one weight for all": (_Y, _Y, 0.5, _Y[:1], "one per row"),
    "a negative weight": (_Y, _Y, 0.5, _Y - 2, "not negative"),
    "a missing weight": (_Y, _Y, 0.5, _Y * [1, np.nan, 1], "finite"),
    "zero weights": (_Y, _Y, 0.5, _Y * 0, "all zero"),
}
"""Target, predictions, quantiles and weights, and what the message says."""
