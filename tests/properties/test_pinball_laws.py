"""The laws hold for the NumPy loss, and plausible wrong losses break them."""

import numpy as np
import pytest
import xgboost as xgb
from hypothesis import Phase, given, settings
from sklearn.metrics import mean_pinball_loss

from pyport.quantile import pinball_gradient, pinball_loss
from tests.unit.quantile import laws


@pytest.mark.parametrize("law", laws.ALL)
@given(case=laws.cases())
def test_law(law, case):
    law(pinball_loss, case)


def mutant(each=None, reduce=None):
    """The loss with its elementwise part, or its reduction, replaced."""
    each = each or (lambda e, q: np.maximum(q * e, (q - 1) * e))
    reduce = reduce or (lambda losses, w: np.average(losses, axis=0, weights=w))

    def loss(target, predictions, quantiles, *, weights=None, per_quantile=False):
        means = reduce(each(target[:, None] - predictions, np.asarray(quantiles)), weights)
        return means if per_quantile else means.sum()

    return loss


MUTANTS = {
    "q swapped": (
        mutant(lambda e, q: np.maximum((1 - q) * e, -q * e)),
        [laws.equals_the_indicator_form, laws.minimised_by_the_sample_quantile],
    ),
    "sign flipped": (
        mutant(lambda e, q: -np.maximum(q * e, (q - 1) * e)),
        [laws.never_negative, laws.convex],
    ),
    "minimum for maximum": (
        mutant(lambda e, q: np.minimum(q * e, (q - 1) * e)),
        [laws.never_negative, laws.half_the_absolute_error_at_the_median],
    ),
    "one side only": (
        mutant(lambda e, q: np.maximum(q * e, 0)),
        [laws.zero_only_at_equality, laws.reflects],
    ),
    "squared": (
        mutant(lambda e, q: np.abs(q - (e < 0)) * e**2),
        [laws.positively_homogeneous, laws.lipschitz],
    ),
    "wrong axis": (
        mutant(reduce=lambda losses, w: losses.mean(axis=1)),
        [laws.half_the_absolute_error_at_the_median, laws.sums_its_quantiles],
    ),
    "weights not normalised": (
        mutant(reduce=lambda losses, w: (losses.T * (1 if w is None else w)).mean(axis=1)),
        [laws.weights_equal_repetition],
    ),
    "relative error": (
        lambda target, *rest, **options: (
            pinball_loss(target, *rest, **options) / (1 + np.abs(target).mean())
        ),
        [laws.translation_invariant],
    ),
}


def holds(law, loss):
    @settings(phases=[Phase.generate], report_multiple_bugs=False)
    @given(laws.cases())
    def check(case):
        law(loss, case)

    check()


@pytest.mark.parametrize(
    ("name", "law"), [(name, law) for name, (_, broken) in MUTANTS.items() for law in broken]
)
def test_a_wrong_loss_breaks_the_law(name, law):
    with pytest.raises(AssertionError):
        holds(law, MUTANTS[name][0])


def test_every_law_catches_a_wrong_loss():
    assert {law for _, broken in MUTANTS.values() for law in broken} == set(laws.ALL)


@given(laws.cases())
def test_the_mutants_start_from_a_sound_loss(case):
    for law in laws.ALL:
        law(mutant(), case)


@given(laws.cases())
def test_the_gradient_is_the_slope_to_the_right(case):
    gradient = pinball_gradient(*case.arguments, weights=case.weights)
    step = laws.GRAIN / 2  # too short to pass a kink
    for place in np.ndindex(gradient.shape):
        moved = case.predictions.copy()
        moved[place] += step
        rise = pinball_loss(case.target, moved, case.quantiles, weights=case.weights)
        rise -= pinball_loss(*case.arguments, weights=case.weights)
        assert rise / step == pytest.approx(gradient[place], abs=1e-10)


@given(laws.cases())
def test_agrees_with_scikit_learn(case):
    theirs = [
        mean_pinball_loss(case.target, column, alpha=q, sample_weight=case.weights)
        for column, q in zip(case.predictions.T, case.quantiles, strict=True)
    ]
    ours = pinball_loss(*case.arguments, weights=case.weights, per_quantile=True)
    np.testing.assert_allclose(ours, theirs, rtol=laws.DOUBLE)


@given(laws.cases())
def test_agrees_with_the_metric_of_xgboost(case):
    data = xgb.DMatrix(
        np.ones((len(case.target), 1)),
        case.target,
        weight=case.weights,
        base_margin=case.predictions,
    )
    params = {"objective": "reg:quantileerror", "quantile_alpha": case.quantiles, "nthread": 1}
    theirs = float(xgb.Booster(params, [data]).eval(data).rpartition(":")[2])
    ours = pinball_loss(*case.arguments, weights=case.weights) / len(case.quantiles)
    assert theirs == pytest.approx(ours, rel=laws.SINGLE)
