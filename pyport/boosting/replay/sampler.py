"""The rows and columns that xgboost 1.7 draws from R's stream, through GCC's C++ library."""

import functools

import numpy as np
from numpy.typing import NDArray

from pyport.boosting.learner import Singles, Task
from pyport.boosting.replay.objectives import Constants
from pyport.boosting.replay.settings import tree_method
from pyport.rbase.random import RandomStream

Columns = NDArray[np.intp]
Words = NDArray[np.uint64]

_LEVELS = ("tree", "level", "node")


class Sampler:
    """The draws of one booster, in the order in which it makes them."""

    def __init__(self, task: Task, rng: RandomStream, constants: Constants) -> None:
        self._rng, self._constants = rng, constants
        self._n_columns: int = task.train.matrix.shape[1]
        self._exact = tree_method(task.parameters) == "exact"
        self._seeded = False

    def start_tree(self, gradient: Singles, hessian: Singles) -> tuple[NDArray[np.bool_], Columns]:
        """The rows and the columns of the next tree."""
        self._discard_seed()
        kept = np.ones(len(hessian), dtype=bool)
        if (subsample := self._constants["subsample"]) < 1:
            kept = hessian >= 0  # no draw is made for the other rows
            low, high = self._words(2 * int(kept.sum())).reshape(-1, 2).T
            kept[kept.copy()] = (low + high * 2.0**32) / 2.0**64 < float(subsample)
            if not self._exact:
                kept &= gradient != 0
        return kept, self.columns(np.arange(self._n_columns), "tree")

    def n_kept(self, level: str) -> int:
        """How many columns are left after sampling by `tree`, `level` or `node`."""
        n = self._n_columns
        for step in _LEVELS[: _LEVELS.index(level) + 1]:
            n = max(1, int(self._constants[f"colsample_by{step}"] * np.float32(n)))
        return n

    def skip_tree(self, n_rows: int) -> None:
        """Advance the stream as `start_tree` would, if no hessian is negative."""
        self._discard_seed()
        if self._constants["subsample"] < 1:
            self._rng.runif(2 * n_rows)
        if self._constants["colsample_bytree"] < 1:
            self._below(_shuffle_bounds(self._n_columns))

    def columns(self, pool: Columns, level: str) -> Columns:
        """Sample from `pool` by `tree`, `level` or `node`."""
        if self._constants[f"colsample_by{level}"] == 1:
            return pool
        order = pool.tolist()
        for position, other in enumerate(self._swap_partners(len(pool)), start=1):
            order[position], order[other] = order[other], order[position]
        return np.sort(order[: self.n_kept(level)])

    def _discard_seed(self) -> None:
        """A column sampler draws a seed that R ignores. The exact method makes one per tree."""
        if self._exact or not self._seeded:
            self._rng.runif(1)
        self._seeded = True

    def _words(self, n: int) -> Words:
        return (self._rng.runif(n) * (2**32 - 1)).astype(np.uint64)

    def _swap_partners(self, n: int) -> list[int]:
        """`std::shuffle` swaps each position from 1 on with one that is not after it."""
        draws = self._below(_shuffle_bounds(n)).astype(np.int64)
        if not _in_pairs(n):
            return draws.tolist()
        odd_one = 1 - n % 2
        pairs = np.divmod(draws[odd_one:], np.arange(3 + odd_one, n + 1, 2))
        return [*draws[:odd_one].tolist(), *np.column_stack(pairs).ravel().tolist()]

    def _below(self, bounds: Words) -> Words:
        """Lemire's method: scale a word up, and reject it if it falls in the uneven remainder."""
        words = self._words(len(bounds))
        while (uneven := words * bounds % 2**32 < 2**32 % bounds).any():
            words = np.append(np.delete(words, uneven.argmax()), self._words(1))
        return words * bounds >> np.uint64(32)


def _in_pairs(n: int) -> bool:
    """Whether one word is wide enough to place two positions."""
    return n * n < 2**32


@functools.cache
def _shuffle_bounds(n: int) -> Words:
    if not _in_pairs(n):
        return np.arange(2, n + 1, dtype=np.uint64)
    paired = np.arange(3 - n % 2, n, 2, dtype=np.uint64)
    return np.concatenate([np.full(1 - n % 2, 2, dtype=np.uint64), paired * (paired + 1)])
