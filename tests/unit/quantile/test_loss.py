import numpy as np
import pytest

from pyport import InputError
from pyport.quantile import pinball_gradient, pinball_loss, pinball_objective
from tests.unit.quantile.laws import REFUSED


def test_a_worked_example():
    target, predictions = [10, 20], [[6, 14], [24, 20]]
    each = pinball_loss(target, predictions, [0.25, 0.75], per_quantile=True)
    assert each.tolist() == [(1 + 3) / 2, (1 + 0) / 2]
    assert pinball_loss(target, predictions, [0.25, 0.75]) == 2.5
    assert pinball_gradient(target, predictions, [0.25, 0.75]).tolist() == [
        [-0.125, 0.125],
        [0.375, 0.125],
    ]


def test_one_quantile_takes_a_vector_or_a_column():
    target, predictions = np.array([1.0, 5.0]), np.array([2.0, 2.0])
    for y, p in ((target, predictions[:, None]), (target[:, None], predictions[:, None])):
        assert pinball_loss(y, p, [0.9]) == pinball_loss(target, predictions, 0.9)
    assert pinball_gradient(target, predictions, 0.9).shape == (2,)


@pytest.mark.parametrize("function", [pinball_loss, pinball_gradient])
@pytest.mark.parametrize("name", REFUSED)
def test_refusals(function, name):
    *arguments, weights, message = REFUSED[name]
    with pytest.raises(InputError, match=message):
        function(*arguments, weights=weights)


def test_text_is_refused():
    with pytest.raises(InputError, match="target must be numeric"):
        pinball_loss(["a"], [1], 0.5)


def test_an_objective_has_one_quantile():
    with pytest.raises(InputError, match="one quantile"):
        pinball_objective([0.1, 0.9])
