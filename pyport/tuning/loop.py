"""Keeping the workers busy until the budget is spent."""

from __future__ import annotations

import itertools
import time
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyport.tuning.study import SearchLog
from pyport.tuning.trial import Point, Trial
from pyport.tuning.workers import Pool

if TYPE_CHECKING:
    from pyport.tuning.samplers import Proposer

MAX_ATTEMPTS = 3


def run_trials(
    study: SearchLog, sampler: Proposer, pool: Pool, *, trials: int, seconds: float
) -> Iterator[Trial]:
    """Run the trials that the study lacks, and yield each once it is stored."""
    for _, trial in sorted(study.trials.items()):
        sampler.tell(trial)
    origin = time.monotonic() - study.elapsed
    # Lowest first: these were under way when an earlier search was stopped.
    numbers = (number for number in itertools.count(1) if number not in study.trials)
    unfinished: dict[int, Point] = {}
    to_restart: list[int] = []
    deaths: Counter[int] = Counter()

    def wants_more() -> bool:
        begun = len(study.trials) + len(unfinished)
        return begun < trials and (not begun or time.monotonic() - origin < seconds)

    while unfinished or wants_more():
        while pool.has_room() and (to_restart or wants_more()):
            number = to_restart.pop() if to_restart else next(numbers)
            if point := unfinished.get(number) or sampler.ask(number):
                unfinished[number] = point
                pool.start(number, point)
            elif unfinished:
                trials = 0
            else:
                return
        finished = []
        for number, outcome in pool.collect().items():
            deaths[number] += outcome is None
            if outcome is None and deaths[number] < MAX_ATTEMPTS:
                to_restart.append(number)
                continue
            outcome = outcome or {"error": f"its worker died {MAX_ATTEMPTS} times; out of memory?"}
            finished.append(Trial(number=number, params=unfinished.pop(number), **outcome))
            study.add(finished[-1], time.monotonic() - origin)
        for trial in finished:
            sampler.tell(trial)
            yield trial
