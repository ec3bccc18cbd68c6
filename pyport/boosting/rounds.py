"""R's training loop: every booster once a round, then the log and early stopping.

R advances the folds in turn, on one random stream. Here they run side by side in lanes. Each
lane is a thread with its own copy of that stream, in which stand-ins draw what the other lanes'
boosters would. Where no stand-in exists there is one lane, which is R's order exactly.
"""

import contextlib
import itertools
import os
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np

from pyport.boosting import engines
from pyport.boosting.dataset import Floats
from pyport.boosting.engines import StandIn
from pyport.boosting.learner import Learner, Scores, Task
from pyport.boosting.parameters import xgboost_errors
from pyport.errors import InputError, warn
from pyport.rbase import summaries
from pyport.rbase.numbers import parse_doubles
from pyport.rbase.random import RandomStream
from pyport.wording import option

Progress = Callable[[str, int, int], None]
"""Called with what is being done, the steps done and the steps in all."""

MAX_ROUNDS = 1_000_000
# A batch takes about half a second, after which progress is reported.
_ROWS_PER_BATCH, _ROUNDS_PER_BATCH = 150_000, 100


@dataclass(frozen=True)
class Stopping:
    """Stop when the last metric on the last evaluation set has not improved for `patience`."""

    patience: int | None = None
    maximize: bool | None = None


class Rounds:
    """The boosting rounds of one `xgb.cv` or `xgb.train` call. `run_together` carries them out."""

    def __init__(
        self,
        title: str,
        tasks: Sequence[Task],
        nrounds: int,
        stopping: Stopping,
        rng: RandomStream,
    ) -> None:
        _check(tasks[0], nrounds, stopping)
        engines.check_supported(tasks[0])
        self.title = title
        self.nrounds = nrounds
        self.best_iteration: int | None = None
        self.names: list[str] = []
        self._tasks, self._stopping, self._rng = tasks, stopping, rng
        self._release = tasks[0].r.release
        self._scores: list[Floats] = []
        self._best_score = np.inf
        self._learners: dict[int, Learner] = {}
        self._lanes: list[tuple[ThreadPoolExecutor, list[Learner | StandIn]]] = []
        self._batch: list[Future[dict[Learner, list[Scores]]]] = []
        self._cancelled = threading.Event()

    @property
    def learners(self) -> list[Learner]:
        return [self._learners[position] for position in range(len(self._tasks))]

    @property
    def scores(self) -> Floats:
        """By round, metric and booster."""
        return np.array(self._scores)

    @property
    def done(self) -> int:
        return len(self._scores)

    def detach(self) -> bool:
        """Move the caller's stream to where these rounds will leave it, if that can be known.

        The script's next call can then run alongside this one.
        """
        if not self._release.samples_from_r:
            return not self._has_user_code()
        rng = self._rng
        stand_ins = self._stand_ins(rng)
        if stand_ins is None or self._stopping.patience is not None:
            return False
        self._rng = rng.copy()
        for iteration in range(self.nrounds):
            for stand_in in stand_ins:
                stand_in(iteration)
        return True

    def _has_user_code(self) -> bool:
        # It may draw from the stream, or not be safe on several threads.
        return bool(self._tasks[0].objective or self._tasks[0].metric)

    def _stand_ins(self, rng: RandomStream) -> list[StandIn] | None:
        if self._has_user_code():
            return None
        stand_ins = [engines.stand_in(task, rng) for task in self._tasks]
        return [stand_in for stand_in in stand_ins if stand_in] or None

    def _open(self, stack: contextlib.ExitStack) -> None:
        cores = 1 if self._tasks[0].parameters.one_thread else available_cores()
        n_tasks = len(self._tasks)
        # Three folds on two cores finish soonest as three threads.
        n_lanes = n_tasks if n_tasks < 2 * cores else cores
        if n_lanes > 1 and self._stand_ins(self._rng) is None:
            n_lanes = 1
        for lane, rng in enumerate([self._rng, *(self._rng.copy() for _ in range(1, n_lanes))]):
            turns: dict[int, Learner | StandIn] = {}
            if n_lanes > 1:
                turns.update(enumerate(self._stand_ins(rng) or []))
            for position in range(lane, n_tasks, n_lanes):
                learner = engines.new_learner(self._tasks[position], rng)
                turns[position] = self._learners[position] = learner
            # A new thread has a new xgboost engine, which no other work in the process can move.
            self._lanes.append((stack.enter_context(ThreadPoolExecutor(1)), list(turns.values())))
        stack.callback(self._cancelled.set)

    def _certain_rounds(self) -> int:
        """How many more rounds R will run, whatever their scores."""
        patience = self._stopping.patience
        last = self.nrounds if patience is None else (self.best_iteration or 1) + patience
        return min(last, self.nrounds) - self.done

    def _submit(self, gate: AbstractContextManager[object]) -> None:
        size = min(max(1, _ROWS_PER_BATCH // len(self._tasks[0].train)), _ROUNDS_PER_BATCH)
        iterations = range(self.done, self.done + min(size, self._certain_rounds()))
        self._batch = [
            lane.submit(self._advance, turns, iterations, gate) for lane, turns in self._lanes
        ]

    def _advance(
        self,
        turns: list[Learner | StandIn],
        iterations: range,
        gate: AbstractContextManager[object],
    ) -> dict[Learner, list[Scores]]:
        scores: dict[Learner, list[Scores]] = {}
        with gate:
            for iteration, turn in itertools.product(iterations, turns):
                if self._cancelled.is_set():
                    break
                if isinstance(turn, Learner):
                    turn.update(iteration)
                    scores.setdefault(turn, []).append(turn.scores())
                else:
                    turn(iteration)
        return scores

    def _collect(self) -> None:
        scores = {learner: log for lane in self._batch for learner, log in lane.result().items()}
        self.names = [name.replace("-", "_") for name in scores[self.learners[0]][0]]
        values = np.array([[list(row.values()) for row in scores[each]] for each in self.learners])
        if self._tasks[0].metric is None:
            # R gets each score as text with 17 decimals, and reads it with its own parser.
            values = parse_doubles([f"{v:.17f}" for v in values.flat]).reshape(values.shape)
        for by_booster in values.transpose(1, 2, 0):
            self._scores.append(by_booster)
            if self._stopping.patience is not None:
                self._track_best(float(summaries.row_means(by_booster[-1])))

    def _track_best(self, score: float) -> None:
        name = self.names[-1]
        if np.isnan(score):
            raise InputError(f"cannot stop early on {name}, which is NaN; choose another metric")
        maximize = self._stopping.maximize
        if maximize is None:
            maximize = bool(re.search(self._release.maximized, name))
            if maximize and name.endswith("_mape") and self.done == 1:
                warn(
                    "R takes mape for map and stops early at its worst round; pass "
                    f"{option('maximize', False)} for the best"
                )
        loss = -score if maximize else score
        if self.best_iteration is None or loss < self._best_score:
            self.best_iteration, self._best_score = self.done, loss


def run_together(calls: Sequence[Rounds], progress: Progress | None = None) -> None:
    """Carry out the rounds of independent calls, sharing the cores between them."""
    with xgboost_errors(), contextlib.ExitStack() as stack:
        for call in calls:
            call._open(stack)
        # A call of one lane cannot spread out later, so it keeps a core to itself while it lasts.
        spare_cores = threading.Semaphore(max(available_cores() - 1, 1))
        active = list(calls)
        while active:
            running = {lane for call in active for lane in call._batch if not lane.done()}
            ready = [call for call in active if running.isdisjoint(call._batch)]
            if not ready:
                wait(running, return_when=FIRST_COMPLETED)
                continue
            call = ready[0]
            if call._batch:
                call._collect()
            if call._certain_rounds() > 0:
                yields = len(call._lanes) > 1 and any(len(each._lanes) == 1 for each in active)
                call._submit(spare_cores if yields else contextlib.nullcontext())
            else:
                active.remove(call)
            if progress:
                progress(call.title, call.done, call.nrounds if call in active else call.done)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _check(task: Task, nrounds: int, stopping: Stopping) -> None:
    if not 1 <= nrounds <= MAX_ROUNDS:
        raise InputError(f"nrounds must be from 1 to {MAX_ROUNDS:,}, not {nrounds}")
    if task.objective and "objective" in task.parameters.text:
        raise InputError("give the objective either in params or as a function, not both")
    if task.metric and task.parameters.metrics:
        raise InputError("give either named metrics or a custom metric, not both")
    if stopping.patience is None:
        return
    if stopping.patience < 1:
        raise InputError("early_stopping_rounds must be 1 or more")
    if not task.evals:
        raise InputError("early stopping needs an evaluation set; pass evals")
    if task.metric and stopping.maximize is None:
        raise InputError("early stopping on a custom metric needs maximize=True or False")
