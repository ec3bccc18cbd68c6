"""What a booster's splits show of the matrix that it was trained on.

A threshold is a value of the training matrix, or halfway between two, and each split divided the
training rows. A split that only parts missing values from the rest lies outside them all.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pyport.trees import Ensemble

Flags = NDArray[np.bool_]

# Outside the values 0 and 1, xgboost puts a threshold just below 0 or just above 2.
_MARGIN = 1e-4
# Halfway between -2147483648 and an ordinary number.
_INTEGER_NA_SPLIT = -1e9
_MANY_SPLITS = 20


@dataclass(frozen=True, eq=False)
class Survey:
    """For each feature, what a table gives it: the range of its values but for zero, and more."""

    low: NDArray[np.float32]
    high: NDArray[np.float32]
    has_zero: Flags
    stores_zero: Flags
    has_na: Flags
    is_whole: Flags

    @classmethod
    def of(
        cls, matrix: csr_array, sources: tuple[tuple[str, ...], ...], rows: pd.DataFrame
    ) -> Self:
        """From the sparse matrix, which is small even where the dense one is not."""
        n_rows, width = matrix.shape
        values, features = matrix.data.astype(np.float32), matrix.indices

        def count(where: Flags) -> NDArray[np.intp]:
            return np.bincount(features[where], minlength=width)

        other = ~np.isnan(values) & (values != 0)
        low, high = np.full(width, np.inf, np.float32), np.full(width, -np.inf, np.float32)
        np.minimum.at(low, features[other], values[other])
        np.maximum.at(high, features[other], values[other])
        missing = {own: rows[list(own)].isna().any(axis=1).sum() for own in set(sources)}
        n_missing = np.array([missing[own] for own in sources])
        return cls(
            low,
            high,
            count(other) + n_missing < n_rows,
            count(values == 0) > 0,
            n_missing > 0,
            count(other & (values != np.round(values))) == 0,
        )

    @property
    def is_binary(self) -> Flags:
        return (self.low >= 1) & (self.high <= 1)


class Splits:
    """The splits on numbers, of all the trees."""

    def __init__(self, ensemble: Ensemble) -> None:
        trees, self._width = ensemble.trees, ensemble.n_features
        numeric = trees.is_split & (trees.n_categories == 0)
        self.feature, self._threshold = trees.feature[numeric], trees.value[numeric]
        self._missing_left = trees.missing_left[numeric]
        self.used: Flags = np.bincount(trees.feature[trees.is_split], minlength=self._width) > 0
        self.used |= ensemble.kind == "gblinear"
        self.top_category = np.full(self._width, -1)
        np.maximum.at(self.top_category, trees.feature.repeat(trees.n_categories), trees.categories)

    def count(self, where: Flags | None = None) -> NDArray[np.intp]:
        """For each feature, how many of these splits are on it."""
        features = self.feature if where is None else self.feature[where]
        return np.bincount(features, minlength=self._width)

    def between(self, above: float | np.ndarray, up_to: float | np.ndarray) -> Flags:
        """The features with a threshold in this range, which may be one for each feature."""
        lows, highs = (np.broadcast_to(end, self._width)[self.feature] for end in (above, up_to))
        return self.count((self._threshold > lows) & (self._threshold <= highs)) > 0

    @cached_property
    def may_be_indicator(self) -> Flags:
        return ~(self.between(_INTEGER_NA_SPLIT, -_MARGIN) | self.between(2 + _MARGIN, np.inf))

    @cached_property
    def on_half_steps(self) -> Flags:
        """The features whose thresholds could all have come from whole numbers."""
        return self.count(self._between_steps) == 0

    @cached_property
    def _between_steps(self) -> Flags:
        doubled = 2 * np.where(np.isfinite(self._threshold), self._threshold, 0).astype(float)
        return np.abs(doubled - np.round(doubled)) > _MARGIN + 1e-6 * np.abs(doubled)

    @cached_property
    def saw_integer_na(self) -> bool:
        return bool(self.between(-(2.0**31), _INTEGER_NA_SPLIT).any())

    def storage(self, survey: Survey | None) -> tuple[bool, bool]:
        """Whether training took zeros for values, as a dense matrix has it, and if that is sure."""
        parts_zero_and_one = self.count(np.isin(self._threshold, (0.5, 1))) > 0
        parts_one_and_gap = self.between(2, 2 + _MARGIN) | self.between(-_MARGIN, -_MARGIN / 1000)
        if survey is None:
            parts_one_and_gap &= self.may_be_indicator & ~self.between(0, 2)
            return bool(parts_zero_and_one.any()) or not parts_one_and_gap.any(), False
        zeros = survey.has_zero & ~survey.stores_zero
        if (parts_zero_and_one & zeros & survey.is_whole).any():
            return True, True
        if (parts_one_and_gap & zeros & survey.is_binary).any():
            return False, True
        # Where nothing was missing, every split of a model sends missing values the same way.
        sides = self._missing_left[(zeros & ~survey.has_na)[self.feature]]
        if sides.any() and not sides.all():
            return False, False
        return True, len(sides) >= _MANY_SPLITS

    def idle(self, survey: Survey, *, dense: bool, na: float) -> Flags:
        """The splits that send every row one way, if NA is seen as `na`."""
        low, high, gaps = survey.low, survey.high, survey.has_na
        zeros = survey.has_zero if dense else survey.stores_zero
        low, high = (
            np.where(zeros, np.minimum(low, 0), low),
            np.where(zeros, np.maximum(high, 0), high),
        )
        if not np.isnan(na):
            low, gaps = np.where(gaps, na, low), np.zeros_like(gaps)
        elif not dense:
            gaps = gaps | survey.has_zero
        low, high, gaps = low[self.feature], high[self.feature], gaps[self.feature]
        some_left = (low < self._threshold) | (gaps & self._missing_left)
        some_right = (high >= self._threshold) | (gaps & ~self._missing_left)
        return ~(some_left & some_right)

    def off_the_grid(self, survey: Survey) -> Flags:
        """The splits on whole numbers whose threshold is neither whole nor halfway."""
        return survey.is_whole[self.feature] & self._between_steps
