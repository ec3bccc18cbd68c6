"""The ranking objectives of releases before 2.0, and the ranking metrics of all."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.boosting.dataset import Dataset
from pyport.boosting.losses.rows import Groups, checked_labels, labels, sum_in_order
from pyport.core.growth import Shuffle
from pyport.core.libm import Singles, log2
from pyport.core.links import sigmoid_limit
from pyport.core.losses import RankedBy, Ranking
from pyport.errors import InputError
from pyport.rbase.arithmetic import Arithmetic

_Floats = NDArray[Any]


def _grades(data: Dataset, user: str) -> Singles:
    """Labels whose gain, 2^label - 1, fits xgboost's integers."""
    label = labels(data)
    return checked_labels(data, (label >= 0) & (label < 31), user, "from 0 to 30")


class SampledPairs:
    """LambdaRank on one thread. R's own result varies with the number of threads."""

    def __init__(
        self, metric: RankedBy, data: Dataset, arithmetic: Arithmetic, library: Shuffle
    ) -> None:
        self._groups = groups = Groups(data)
        self._labels = _grades(data, "rank:ndcg") if metric == "ndcg" else labels(data)
        with np.errstate(all="ignore"):
            weights = groups.weights * (len(groups) / sum_in_order(groups.weights, np.float32))
        limit = sigmoid_limit(arithmetic.clamps_sigmoid)
        self._ranking = Ranking(groups.sizes, weights, metric, library, limit)

    def gradients(self, margins: Singles, iteration: int) -> tuple[Singles, Singles]:
        order = self._groups.falling(margins)
        ranked = self._labels[order]
        by_label = self._groups.rank[self._groups.falling(ranked)]
        out = np.empty((2, len(order)), np.float32)
        out[:, order] = self._ranking.pair_gradients(iteration, margins[order], ranked, by_label)
        return out[0], out[1]


class RankMetric:
    """`ndcg`, `map` or `pre` down to a cutoff, in its early form.

    A group with nothing relevant scores 1, or 0 if the metric's name ends in a minus.
    """

    _default_cutoff = 2**32 - 1

    def __init__(
        self, name: str, cutoff: int | None, minus: bool, data: Dataset, dtype: type
    ) -> None:
        self._groups, self._dtype = Groups(data), dtype
        self._cutoff, self._if_empty = cutoff or self._default_cutoff, float(not minus)
        self._counted = self._groups.rank < self._cutoff
        self._labels = np.trunc(_grades(data, name) if name == "ndcg" else labels(data))
        self._logs = log2(np.arange(self._groups.sizes.max()) + 2)[self._groups.rank]
        self._ideal = self._labels[self._groups.falling(self._labels)]
        scores: dict[str, Callable[[Singles], _Floats]] = {
            "ndcg": self._ndcg,
            "map": self._map,
            "pre": self._precision,
        }
        self._by_group = scores[name]

    def __call__(self, predictions: Singles) -> float:
        with np.errstate(all="ignore"):
            return self._mean(self._by_group(self._labels[self._groups.falling(predictions)]))

    def _mean(self, scores: _Floats) -> float:
        return float(self._dtype(sum_in_order(scores)) / len(scores))

    def _sums(self, values: _Floats) -> _Floats:
        return self._groups.sums(np.where(self._counted, values, 0))

    def _ndcg(self, ranked: Singles) -> _Floats:
        ideal = self._sums(_gains(self._ideal) / self._logs)
        return np.where(ideal == 0, self._if_empty, self._sums(_gains(ranked) / self._logs) / ideal)

    def _precisions(self, ranked: Singles) -> tuple[_Floats, _Floats]:
        """Each group's sum of the precisions at its hits, and its number of hits."""
        groups, hits = self._groups, ranked != 0
        n_hits = groups.sums(hits)
        so_far = hits.cumsum() - (n_hits.cumsum() - n_hits)[groups.of_row]
        return self._sums(so_far / (groups.rank + 1) * hits), n_hits

    def _map(self, ranked: Singles) -> _Floats:
        total, n_hits = self._precisions(ranked)
        return np.where(n_hits == 0, self._if_empty, total / n_hits)

    def _precision(self, ranked: Singles) -> _Floats:
        return self._sums(ranked != 0) / self._cutoff


class WeightedRankMetric(RankMetric):
    """The form that came with LambdaMART: it weights the groups, and rounds in another order."""

    _default_cutoff = 32

    def __init__(
        self, name: str, cutoff: int | None, minus: bool, data: Dataset, dtype: type
    ) -> None:
        super().__init__(name, cutoff, minus, data, dtype)
        if data.weight is not None and len(data.weight) != len(self._groups):
            raise InputError(f"{name} needs a weight for each group, and not for each row")
        label = labels(data)
        if name == "ndcg":
            checked_labels(data, label == self._labels, name, "whole numbers")
        else:
            checked_labels(data, np.isin(label, (0, 1)), name, "0 or 1")

    def _mean(self, scores: _Floats) -> float:
        return min(1.0, float(sum_in_order(scores) / (sum_in_order(self._groups.weights) or 1)))

    def _ndcg(self, ranked: Singles) -> _Floats:
        ideal = self._sums(1 / self._logs * _gains(self._ideal))
        scores = self._sums(1 / self._logs * _gains(ranked) * (1 / ideal)[self._groups.of_row])
        return np.where(ideal == 0, self._if_empty, scores * self._groups.weights)

    def _map(self, ranked: Singles) -> _Floats:
        total, n_hits = self._precisions(ranked)
        scores = np.where(n_hits == 0, self._if_empty, total / np.minimum(n_hits, self._cutoff))
        return np.asarray(scores * self._groups.weights)

    def _precision(self, ranked: Singles) -> _Floats:
        hits = self._sums(ranked * self._groups.weights[self._groups.of_row])
        return np.asarray(hits / np.minimum(self._groups.sizes, self._cutoff))


def _gains(grades: Singles) -> _Floats:
    return (1 << grades.astype(np.int64)) - 1
