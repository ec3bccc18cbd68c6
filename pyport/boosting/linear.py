"""The linear booster of releases before 2.0, as it runs on one thread."""

from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from pyport.boosting.dataset import Dataset
from pyport.boosting.losses.rows import row_weights, sum_in_order
from pyport.boosting.number_text import single_parameter
from pyport.boosting.parameters import Parameters
from pyport.core.growth import Shuffle
from pyport.core.introsort import unstable_order
from pyport.core.libm import Singles
from pyport.core.linear import Descent
from pyport.core.random import Engine
from pyport.errors import InputError, check_choice
from pyport.trees import Linear

_Updater = Literal["shotgun", "coord_descent"]
_Selector = Literal["cyclic", "shuffle", "random", "greedy", "thrifty"]


class LinearBooster:
    """On one thread the two updaters take the same steps, and differ in the selectors allowed."""

    def __init__(
        self,
        parameters: Parameters,
        train: Dataset,
        library: Shuffle = "gcc11",
        start: Linear | None = None,
    ) -> None:
        text, (_, n_features) = parameters.text, train.matrix.shape
        self._selector, self._library = _checked_selector(parameters), library
        mass = float(sum_in_order(row_weights(train, "gblinear")))
        alpha, penalty = (float(single_parameter(text, name, 0)) for name in ("alpha", "lambda"))
        eta = float(single_parameter(text, "eta", 0.5))
        self._descent = Descent(train.matrix, eta, alpha * mass, penalty * mass)
        # The selectors that rank the features stop one short of them all.
        top_k = int(single_parameter(text, "top_k", 0))
        self._n_chosen = min(top_k or n_features, n_features - 1)
        self._order = np.arange(n_features, dtype=np.int32)
        blank = np.zeros((n_features + 1, parameters.num_class), np.float32)
        start = start or Linear(blank[:-1], blank[-1], 0)
        self._weights, self._bias = start.weights.T.copy(), start.bias.copy()
        self._n_rounds, self._shape = start.n_rounds, (len(train), parameters.num_class)

    @property
    def draws(self) -> bool:
        """Whether a round draws from the engine."""
        return self._selector in ("shuffle", "random")

    def learned(self) -> Linear:
        return Linear(self._weights.T.copy(), self._bias.copy(), self._n_rounds)

    def boost(self, gradients: Singles, hessians: Singles, engine: Engine) -> None:
        """One round, from gradients and hessians that are shaped as the margins."""
        slopes, curves = (part.reshape(self._shape).T.copy() for part in (gradients, hessians))
        if self._selector == "shuffle":
            # Each round shuffles the order that the last one left.
            engine.shuffle(self._order, get_args(Shuffle).index(self._library))
        for output, state in enumerate(zip(self._weights, slopes, curves, strict=True)):
            self._bias[output] += self._descent.step_bias(*state[1:])
            for features in self._turns(state, engine):
                self._descent.step_weights(features, *state)
        self._n_rounds += 1

    def _turns(
        self, state: tuple[Singles, Singles, Singles], engine: Engine
    ) -> Iterator[ArrayLike]:
        if self._selector == "random":
            yield engine.words(len(self._order)) % len(self._order)
        elif self._selector == "thrifty":
            sizes = self._descent.step_sizes(*state)
            yield unstable_order(-sizes, self._library, "thrifty selection")[: self._n_chosen]
        elif self._selector == "greedy":
            for _ in range(self._n_chosen):
                yield [np.fmax(self._descent.step_sizes(*state), 0).argmax()]
        else:
            yield self._order


def _checked_selector(parameters: Parameters) -> str:
    updater = parameters.text.get("updater", "shotgun")
    selector = parameters.text.get("feature_selector", "cyclic")
    check_choice("updater", updater, _Updater)
    check_choice("feature_selector", selector, _Selector)
    if updater == "shotgun" and selector not in ("cyclic", "shuffle"):
        raise InputError(f"feature_selector {selector} needs the updater coord_descent; name it")
    return selector
