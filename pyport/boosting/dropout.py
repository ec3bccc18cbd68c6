"""Which trees dart leaves out of a round, and how it weighs them afterwards."""

import numpy as np
from numpy.typing import NDArray

from pyport.boosting.learner import Singles
from pyport.boosting.number_text import single_parameter
from pyport.boosting.parameters import Parameters
from pyport.core.growth import SHUFFLES, Shuffle
from pyport.core.random import Engine


class Dropout:
    """It depends on the draws alone, and not on the trees."""

    def __init__(self, parameters: Parameters, library: Shuffle, weights: Singles | None) -> None:
        text = parameters.text
        self.weights: Singles = np.empty(0, np.float32) if weights is None else weights
        self._dropped = np.zeros(len(self.weights), bool)
        self._library = SHUFFLES.index(library)
        self._eta = single_parameter(text, "eta", 0.3)
        self._rate = single_parameter(text, "rate_drop", 0, most=1)
        self._skip = single_parameter(text, "skip_drop", 0, most=1)
        self._one_drop = parameters.flag("one_drop")
        self._by_weight = parameters.choice("sample_type", ("uniform", "weighted")) == "weighted"
        self._as_forest = parameters.choice("normalize_type", ("tree", "forest")) == "forest"

    def drop(self, engine: Engine) -> None:
        weights, n = self.weights, len(self.weights)
        self._dropped = np.zeros(n, bool)
        if (self._skip > 0 and _uniforms(engine, 1)[0] < self._skip) or n == 0:
            return
        chances = self._rate
        if self._by_weight:
            chances = self._rate * np.float32(n) * weights / weights.cumsum()[-1]
        self._dropped = _uniforms(engine, n) < chances
        if self._one_drop and not self._dropped.any():
            self._dropped[self._pick_one(engine)] = True

    def weights_of_kept(self) -> Singles:
        return np.where(self._dropped, np.float32(0), self.weights)

    def add(self, n_trees: int) -> None:
        """Weigh the round's new trees against those that were dropped."""
        rate = np.float32(float(self._eta) / n_trees)
        n_dropped = np.float32(self._dropped.sum())
        if not n_dropped:
            factor = weight = 1.0
        elif self._as_forest:
            factor = weight = 1 / (1 + float(rate))
        else:
            factor, weight = (float(part) / float(n_dropped + rate) for part in (n_dropped, 1))
        scaled = np.where(self._dropped, self.weights * np.float32(factor), self.weights)
        self.weights = np.concatenate([scaled, np.full(n_trees, weight, np.float32)])

    def _pick_one(self, engine: Engine) -> int:
        if not self._by_weight:
            return engine.below(len(self.weights), self._library)
        if len(self.weights) == 1 and SHUFFLES[self._library] != "llvm":
            return 0  # GCC's `discrete_distribution` then draws nothing
        weights = self.weights.astype(np.float64)
        limits = (weights / weights.cumsum()[-1]).cumsum()[:-1]
        return int(limits.searchsorted(_uniforms(engine, 1)[0]))


def _uniforms(engine: Engine, n: int) -> NDArray[np.float64]:
    """`std::uniform_real_distribution`, which makes each of two words."""
    low, high = engine.words(2 * n).reshape(n, 2).T
    return (low + high * 2.0**32) * 2.0**-64
