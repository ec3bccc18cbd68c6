"""A program written against an earlier release keeps working: `surface.txt` only grows."""

import pytest

from tests.unit.promises import surface


@pytest.fixture(scope="module")
def facts():
    return surface.current()


def test_nothing_released_is_gone(facts):
    assert sorted(fact for fact in surface.released() if not surface.holds(fact, facts)) == []


def test_what_is_new_is_in_the_snapshot(facts):
    new = sorted(facts - surface.released())
    assert new == [], "to release these for good, run python -m tests.unit.promises.surface"


@pytest.mark.parametrize(
    "fact",
    [
        "pyport.absent",
        "xgb_train takes nrounds at position 1",
        "xgb_train needs only: params data nrounds",
        "pyport run --seed defaults to 2",
    ],
)
def test_a_broken_promise_is_noticed(facts, fact):
    assert not surface.holds(fact, facts)
