"""One thread's share of a training call."""

import contextlib
import threading
from collections.abc import Iterator

from pyport.boosting.parameters import Parameters
from pyport.core.random import Engine
from pyport.rbase.random import RandomStream, set_twister_state, twister_state
from pyport.rbase.releases import Release

_ROUNDS_PER_SEED = 127


class Lane:
    """The boosters of a lane draw in turn from its engine, as R's folds do from xgboost's.

    Where that engine is R's own stream, it holds the stream's state while `drawing`.
    """

    def __init__(self, rng: RandomStream, release: Release) -> None:
        self.n_threads = 1
        """How many threads a tree may take."""
        self.cancelled = threading.Event()
        self.engine = Engine.standard(0)
        self._rng, self._is_stream = rng, release.samples_from_r
        self._borrows = self._is_stream and twister_state(rng) is not None
        self.draws_slowly = self._is_stream and not self._borrows
        """Whether every draw goes through Python, so that repeating them would cost too much."""
        if self.draws_slowly:
            self.engine = Engine.from_uniforms(rng.runif)

    @contextlib.contextmanager
    def drawing(self) -> Iterator[None]:
        self._borrow()
        try:
            yield
        finally:
            self._give_back()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Within `drawing`, for the user's code, which may draw from the stream too."""
        self._give_back()
        try:
            yield
        finally:
            self._borrow()

    def start_round(self, parameters: Parameters, iteration: int, *, first: bool) -> None:
        """Every booster seeds the engine when it starts. R's stream takes no seed."""
        if self._is_stream:
            return
        if parameters.flag("seed_per_iteration"):
            self.engine.seed(parameters.seed * _ROUNDS_PER_SEED + iteration)
        elif first:
            self.engine.seed(parameters.seed)

    def _borrow(self) -> None:
        if self._borrows and (state := twister_state(self._rng)) is not None:
            self.engine.twister = state

    def _give_back(self) -> None:
        if self._borrows:
            set_twister_state(self._rng, self.engine.twister)
