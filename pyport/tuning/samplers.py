"""Which parameters each trial gets."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pyport.boosting.parameters import Params
from pyport.errors import InputError, MissingComponentError
from pyport.tuning.space import Dimension, Range, Search, Space, Value
from pyport.tuning.trial import Point, Trial
from pyport.wording import option

try:
    import optuna
except ImportError as error:
    raise MissingComponentError("tuning needs Optuna; run: pip install optuna") from error

MAX_GRID = 1_000_000
PROPOSER_VERSION = f"Optuna {optuna.__version__}"
_DRAWS = 10


class Proposer:
    """Proposes trials, and never the same parameters twice.

    In grid and random search a trial's parameters follow from the seed and its number alone, so
    neither a resume nor the order in which trials finish can change them.
    """

    def __init__(
        self, search: Search, space: Space, *, start: Params, seed: int, maximize: bool
    ) -> None:
        self._search, self._space, self._seed = search, space, seed % 2**32
        # By name, so that the order of a file's lines does not matter.
        self._distributions = {name: _distribution(space[name]) for name in sorted(space)}
        self._axes = {name: _axis(space[name], search) for name in sorted(space)}
        self._taken: dict[tuple[Value, ...], int] = {}
        self._asked: dict[int, optuna.Trial] = {}
        self._history = _new_study(maximize)
        self.size = math.prod(map(len, self._axes.values())) or None
        """The number of points, if they can be counted."""
        if search == "grid" and (self.size or 0) > MAX_GRID:
            raise InputError(
                f"the grid has {self.size:,} points, and the limit is {MAX_GRID:,}; "
                f"list fewer values, or use {option('search', 'random')}"
            )
        allowed = self._axes if search == "grid" else space
        inside = all(start.get(name) in allowed[name] for name in space)
        self._start = [{name: start[name] for name in space}] if inside else []
        # Shuffled, so that a search that is cut short has still seen all of the space. NumPy
        # promises never to change RandomState's stream.
        count = self.size if self.size and self.size <= MAX_GRID else 0
        self._order = np.random.RandomState(self._seed).permutation(count)

    def ask(self, number: int) -> Point | None:
        """The parameters of a trial, or `None` if the space is used up."""
        for point in itertools.chain(self._start, self._candidates(number)):
            if self._taken.setdefault(self._key(point), number) == number:
                return point
        return None

    def tell(self, trial: Trial) -> None:
        """Take note of a finished trial, from this search or from the one that it resumes."""
        self._taken[self._key(trial.params)] = trial.number
        if self._search != "bayes":
            return
        self._withdraw(trial.number)
        # Optuna ranks a pruned trial below all others, and so steers away from what failed.
        state = optuna.trial.TrialState["PRUNED" if trial.score is None else "COMPLETE"]
        self._history.add_trial(
            optuna.trial.create_trial(
                state=state,
                value=trial.score,
                params=dict(trial.params),
                distributions=self._distributions,
            )
        )

    def _candidates(self, number: int) -> Iterator[Point]:
        seeds = np.random.SeedSequence([self._seed, number]).generate_state(20 * _DRAWS).tolist()
        if self._search == "bayes":
            for seed in seeds[:_DRAWS]:
                self._withdraw(number)
                # With the constant liar, trials that run at once keep away from each other.
                self._history.sampler = optuna.samplers.TPESampler(seed=seed, constant_liar=True)
                self._asked[number] = self._history.ask(self._distributions)
                yield self._rounded(self._asked[number].params)
        if self._search != "grid":
            for seed in seeds:
                draw, trial = (
                    optuna.samplers.RandomSampler(seed),
                    optuna.trial.create_trial(value=0),
                )
                yield self._rounded(
                    {
                        name: draw.sample_independent(self._history, trial, name, distribution)
                        for name, distribution in self._distributions.items()
                    }
                )
        # A grid goes through in order, one step behind if the starting point jumped the queue.
        # The other searches get here only when few points are left.
        for position in self._order[max(number - 2, 0) if self._search == "grid" else 0 :]:
            indices = np.unravel_index(position, [len(axis) for axis in self._axes.values()])
            index = dict(zip(self._axes, indices, strict=True))
            yield {name: self._axes[name][index[name]] for name in self._space}

    def _withdraw(self, number: int) -> None:
        """Drop a suggestion from the history, which is to hold what really ran."""
        if asked := self._asked.pop(number, None):
            self._history.tell(asked, state=optuna.trial.TrialState.FAIL)

    def _rounded(self, point: dict[str, Any]) -> Point:
        return {
            name: values.rounded(point[name]) if isinstance(values, Range) else point[name]
            for name, values in self._space.items()
        }

    def _key(self, point: Point) -> tuple[Value, ...]:
        return tuple(point[name] for name in self._space)


def _axis(values: Dimension, search: Search) -> Sequence[Value]:
    """A parameter's values, or none if there is no end to them."""
    if not isinstance(values, Range):
        return values
    if search == "grid":
        return values.grid()
    return range(int(values.low), int(values.high) + 1) if values.whole else ()


def _distribution(values: Dimension) -> optuna.distributions.BaseDistribution:
    if not isinstance(values, Range):
        return optuna.distributions.CategoricalDistribution(values)
    if values.whole:
        return optuna.distributions.IntDistribution(int(values.low), int(values.high), values.log)
    return optuna.distributions.FloatDistribution(values.low, values.high, values.log)


def _new_study(maximize: bool) -> optuna.Study:
    # create_study would announce this study, which lives only in memory, on standard error.
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        return optuna.create_study(direction="maximize" if maximize else "minimize")
    finally:
        optuna.logging.set_verbosity(verbosity)
