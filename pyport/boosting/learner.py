"""One booster in training, advanced a round at a time as R advances it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import xgboost as xgb
from numpy.typing import ArrayLike, NDArray

from pyport.boosting.dataset import Dataset, Floats
from pyport.boosting.parameters import Parameters
from pyport.errors import InputError
from pyport.rbase.setup import RSetup

Objective = Callable[[Floats, Dataset], tuple[ArrayLike, ArrayLike]]
"""Margins (a column per class, if several) and their rows, to the gradient and the hessian."""

Metric = Callable[[Floats, Dataset], tuple[str, float]]
"""Margins and their rows, to the metric's name and value."""

Singles = NDArray[Any]
"""Of float32, which NumPy's type stubs lose in arithmetic with Python numbers."""

Scores = dict[str, float]


@dataclass(frozen=True)
class Task:
    """What one booster is trained and evaluated on."""

    r: RSetup
    parameters: Parameters
    train: Dataset
    evals: Mapping[str, Dataset]
    objective: Objective | None = None
    metric: Metric | None = None

    @property
    def datasets(self) -> list[Dataset]:
        """The training rows, then each other set of rows once."""
        return list(dict.fromkeys([self.train, *self.evals.values()]))


class Learner(ABC):
    """The part of training that differs between R xgboost versions."""

    def __init__(self, task: Task) -> None:
        self.task = task

    @abstractmethod
    def update(self, iteration: int) -> None:
        """Add one round."""

    @abstractmethod
    def margins(self, data: Dataset, *, training: bool = False) -> Singles:
        """The current margins of one of the task's datasets."""

    @abstractmethod
    def builtin_scores(self) -> Scores:
        """Each of xgboost's metrics on each evaluation set, under names like `test-mae`."""

    @abstractmethod
    def booster(self) -> xgb.Booster:
        """The model so far."""

    def scores(self) -> Scores:
        if self.task.metric is None:
            return self.builtin_scores() if self.task.evals else {}
        scores = {}
        for name, data in self.task.evals.items():
            metric, value = self.task.metric(self.margins(data).astype(np.float64), data)
            scores[f"{name}-{metric}"] = float(value)
        return scores

    def custom_gradients(self, objective: Objective) -> tuple[Singles, Singles]:
        margins = self.margins(self.task.train, training=True).astype(np.float64)
        gradient, hessian = (
            np.array(part, dtype=np.float32) for part in objective(margins, self.task.train)
        )
        if not gradient.shape == hessian.shape == margins.shape:
            raise InputError(
                f"the objective must return a gradient and a hessian of shape {margins.shape}"
            )
        return gradient, hessian


def parse_scores(line: str) -> Scores:
    """The scores in one of xgboost's evaluation lines."""
    pairs = (field.rpartition(":") for field in line.split("\t")[1:])
    return {name: float(value) for name, _, value in pairs}
