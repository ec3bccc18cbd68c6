"""A whole booster as a value: all that xgboost's model file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from pyport.core.links import LINKS
from pyport.trees.nodes import Singles, Trees

Levels = tuple[str, ...] | tuple[int, ...]

_BEST = "best_iteration"
_DART_JOINED_GBTREE = (3, 3)


@dataclass(frozen=True, eq=False)
class Linear:
    """The linear booster's last weights: a row per feature and a column per output."""

    weights: Singles
    bias: Singles
    n_rounds: int


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Trees or linear weights, and what turns their sum into a prediction.

    Attributes:
        objective: Its name, such as `binary:logistic`.
        base_score: One for each output, as the parameter of that name states it: before the link.
        objective_parameters: Such as `quantile_alpha`, as text. Those left out have their default.
        n_classes: `num_class`, which is 0 unless the outputs are classes.
        n_parallel: `num_parallel_tree`, the trees that each output gains in a round.
        feature_types: xgboost's, where `c` marks a categorical feature.
        levels: What the codes of each categorical feature stand for, by its column, if stored.
        attributes: Free text. See `best_round` for the one that affects predictions.
        release: The xgboost that wrote the file. A binary file states no patch number, and before
            1.0 it shows only (0,). It is `None` if there was no file.
        base_margin: Where the margins start, if the file says that in place of the base score.
    """

    learned: Trees | Linear
    objective: str
    base_score: Singles
    n_features: int
    objective_parameters: Mapping[str, str] = field(default_factory=dict)
    n_classes: int = 0
    n_parallel: int = 1
    feature_names: tuple[str, ...] | None = None
    feature_types: tuple[str, ...] | None = None
    levels: Mapping[int, Levels] = field(default_factory=dict)
    attributes: Mapping[str, str] = field(default_factory=dict)
    release: tuple[int, ...] | None = None
    base_margin: Singles | None = None

    @property
    def n_outputs(self) -> int:
        return len(self.base_score)

    @property
    def n_rounds(self) -> int:
        return self.learned.n_rounds

    @property
    def kind(self) -> str:
        """xgboost's `booster` parameter: `gbtree`, `dart` or `gblinear`."""
        if isinstance(self.learned, Linear):
            return "gblinear"
        return "gbtree" if self.learned.weight is None else "dart"

    @property
    def trees(self) -> Trees:
        """The trees, of which the linear booster has none."""
        return self.learned if isinstance(self.learned, Trees) else Trees.of()

    @property
    def rounds_otherwise_in_place(self) -> bool:
        """Whether its xgboost gives other last bits when it predicts without a DMatrix."""
        return self.kind == "dart" and (self.release or ()) < _DART_JOINED_GBTREE

    @property
    def quantiles(self) -> tuple[float, ...]:
        """The quantile that each output predicts, if that is the objective."""
        if self.objective != "reg:quantileerror":
            return ()
        listed = self.objective_parameters["quantile_alpha"].strip("[]()")
        return tuple(map(float, listed.split(",")))

    @property
    def best_round(self) -> int | None:
        """The round that early stopping chose, from 1 as R shows it. Files count it from 0."""
        stated = self.attributes.get(_BEST)
        return None if stated is None else int(float(stated)) + 1  # R may have written 1e+05

    def with_best_round(self, best: int | None) -> Self:
        attributes = {name: text for name, text in self.attributes.items() if name != _BEST}
        return replace(self, attributes=attributes | ({_BEST: str(best - 1)} if best else {}))

    @cached_property
    def start(self) -> Singles:
        """Where each output's margin starts, if there is no offset."""
        start = self.base_margin
        if start is None:
            start = LINKS[self.objective].margin(self.base_score)
        # The linear booster starts all its outputs from the first one's.
        return np.full_like(start, start[0]) if isinstance(self.learned, Linear) else start

    def rounds(self, start: int, stop: int) -> Self:
        """With only the trees of these rounds. The linear booster cannot go back, and stays."""
        if isinstance(self.learned, Linear):
            return self
        return replace(self, learned=self.learned.rounds(start, stop))
