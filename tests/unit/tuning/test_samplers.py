import itertools
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyport import InputError
from pyport.tuning import Trial
from pyport.tuning.samplers import Proposer
from pyport.tuning.space import read_space

FINITE = {"max_depth": {"low": 2, "high": 4}, "eta": [0.05, 0.1, 0.3]}
ENDLESS = {"max_depth": [2, 3], "eta": {"low": 0.01, "high": 1}}


def sampler(search, space, *, start=None, seed=1, maximize=False):
    return Proposer(search, read_space(space, {}), start=start or {}, seed=seed, maximize=maximize)


def walk(asked, count, score=lambda point: point["eta"]):
    points = []
    while len(points) < count and (point := asked.ask(len(points) + 1)):
        points.append(point)
        asked.tell(Trial(number=len(points), params=point, score=score(point)))
    return points


@pytest.mark.parametrize("search", ["grid", "random", "bayes"])
@pytest.mark.parametrize("eta", [0.05, 0.1, 0.3, 0.7])
def test_a_finite_space_is_covered_once_beginning_at_the_start(search, eta):
    start = {"max_depth": 3, "eta": eta}
    points = walk(sampler(search, FINITE, start=start), 20)
    assert sorted(tuple(point.values()) for point in points) == list(
        itertools.product([2, 3, 4], [0.05, 0.1, 0.3])
    )
    assert (points[0] == start) == (eta != 0.7)


@given(
    st.sampled_from([("grid", FINITE), ("random", FINITE), ("random", ENDLESS)]),
    st.sets(st.integers(1, 8)),
    st.integers(-5, 5),
)
def test_a_resume_gives_the_same_trials_whichever_had_finished(case, finished, seed):
    options = {"start": {"max_depth": 3, "eta": 0.1}, "seed": seed}
    points = dict(enumerate(walk(sampler(*case, **options), 8), start=1))
    resumed = sampler(*case, **options)
    for number in finished:
        resumed.tell(Trial(number=number, params=points[number], score=0.0))
    for number in sorted(points.keys() - finished):
        assert resumed.ask(number) == points[number]


@pytest.mark.parametrize("search", ["grid", "random"])
def test_the_seed_decides_the_trials_and_the_order_of_lines_does_not(search):
    points = walk(sampler(search, ENDLESS), 6)
    assert walk(sampler(search, dict(reversed(ENDLESS.items()))), 6) == points
    assert walk(sampler(search, ENDLESS, seed=2), 6) != points


@pytest.mark.parametrize("sign", [1, -1])
def test_bayesian_search_closes_in_on_the_optimum(sign):
    def typical_miss(search):
        asked = sampler(search, ENDLESS, maximize=sign < 0)
        points = walk(asked, 50, lambda point: sign * abs(point["eta"] - 0.8))
        return statistics.median(abs(point["eta"] - 0.8) for point in points[20:])

    assert typical_miss("bayes") < typical_miss("random") / 2


def test_bayesian_search_steers_away_from_failures():
    points = walk(sampler("bayes", ENDLESS), 60, lambda p: None if p["eta"] > 0.5 else 1.0)
    assert sum(point["eta"] > 0.5 for point in points[20:]) < 10


def test_an_enormous_space_is_refused_as_a_grid_and_can_be_sampled():
    space = {name: range(1000) for name in ("alpha", "lambda", "gamma")}
    with pytest.raises(InputError, match="1,000,000,000 points"):
        sampler("grid", space)
    assert set(sampler("random", space).ask(1)) == set(space)
