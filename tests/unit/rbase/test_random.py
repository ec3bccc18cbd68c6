"""The stream without R. The expected values are what R prints after set.seed(1)."""

import pytest

import pyport


def test_first_draws():
    assert pyport.set_seed(1).runif(1)[0] == 0.2655086631421
    assert pyport.set_seed(1).rnorm(1)[0] == -0.62645381074233242
    assert pyport.set_seed(1).sample(1460)[:6].tolist() == [1017, 679, 129, 930, 471, 299]


def test_rounding_kind():
    draws = pyport.set_seed(1, sample_kind="Rounding").sample(10)
    assert draws.tolist() == [3, 4, 5, 7, 2, 8, 9, 6, 10, 1]


def test_a_sequence_is_sampled_by_the_same_positions():
    assert pyport.set_seed(1).sample(list("abcdefghij"), 3).tolist() == ["i", "d", "g"]


def test_a_copy_is_independent():
    rng = pyport.set_seed(1)
    assert rng.copy().runif(3).tolist() == rng.runif(3).tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rng: rng.sample(3, 4), "without replacement"),
        (lambda rng: rng.sample(0, 1, replace=True), "population of 0"),
        (lambda rng: rng.sample(2.5), "whole number"),
        (lambda rng: rng.sample(3, prob=[1, 1]), "3 finite numbers"),
        (lambda rng: rng.sample(3, 2, prob=[1, 0, 0]), "too few positive"),
        (lambda rng: rng.runif(1, 2, 1), "min <= max"),
        (lambda rng: rng.rnorm(1, sd=-1), "sd >= 0"),
        (lambda rng: pyport.set_seed(2**31), "not an R integer"),
        (lambda rng: rng.from_random_seed([10400, 1, 2, 3]), "RNGkind"),
        (lambda rng: rng.from_random_seed([10407, 1, 2]), "damaged"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(pyport.InputError, match=message):
        call(pyport.set_seed(1))
