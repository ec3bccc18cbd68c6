"""The core's gradients and metric sums. The callers have checked the labels."""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, c_double, c_float, c_int32, c_int64, c_void_p
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from pyport.core.growth import Shuffle
from pyport.core.libm import Singles
from pyport.core.library import array_of, c_function, check

Gradients = Callable[[Singles], tuple[Singles, Singles]]
Noise = Literal["normal", "logistic", "extreme"]
RankedBy = Literal["pairwise", "ndcg", "map"]

_SINGLES, _POSITIONS = array_of(np.float32), array_of(np.int64)


class _Rows(ctypes.Structure):
    """A structure that the core's `gradients_` and `total_` functions take first."""

    size: int
    """How many margins or predictions those read."""

    def _keep(self, *arrays: NDArray[Any]) -> list[int]:
        self._arrays = arrays
        return [array.ctypes.data for array in arrays]

    def _sized(self, values: Singles) -> Singles:
        if values.size != self.size:
            raise ValueError(f"{values.size} margins where {self.size} are needed")
        return np.ascontiguousarray(values)

    def gradients(self, name: str) -> Gradients:
        """From margins to the gradients and hessians of the objective that the core so names."""
        function = c_function(f"gradients_{name}", None, POINTER(type(self)), _SINGLES, _SINGLES)

        def gradients(margins: Singles) -> tuple[Singles, Singles]:
            out = np.empty((2, *margins.shape), np.float32)
            function(self, self._sized(margins), out)
            return out[0], out[1]

        return gradients

    def total(self, name: str) -> Callable[[Singles], float]:
        """From predictions to the weighted sum of the loss that the core so names."""
        function = c_function(f"total_{name}", c_double, POINTER(type(self)), _SINGLES)
        return lambda predictions: function(self, self._sized(predictions))


class Targets(_Rows):
    """`Targets` in `targets.h`."""

    _fields_ = (
        *((name, c_int64) for name in ("n_rows", "n_classes")),
        *((name, c_void_p) for name in ("labels", "weights", "log_factorials")),
        ("constant", c_float),
        ("sums_in_single", c_int32),
        ("block", c_int64),
    )

    def __init__(
        self,
        labels: Singles,
        weights: Singles,
        *,
        n_classes: int = 1,
        constant: float = 0,
        log_factorials: NDArray[np.float64] | None = None,
        sums_in_single: bool = False,
        block: int | None = None,
    ) -> None:
        n_rows = len(labels)
        arrays = self._keep(
            np.array(labels, np.float32),
            np.array(weights, np.float32).reshape(n_rows),
            np.array([] if log_factorials is None else log_factorials, np.float64),
        )
        super().__init__(n_rows, n_classes, *arrays, constant, sums_in_single, block or n_rows)
        self.size = n_rows * n_classes


class Intervals(_Rows):
    """`Intervals` in `aft.c`."""

    _fields_ = (
        ("n_rows", c_int64),
        *((name, c_void_p) for name in ("lower", "upper", "weights")),
        ("noise", c_int32),
        ("scale", c_float),
    )

    def __init__(
        self, lower: Singles, upper: Singles, weights: Singles, noise: Noise, scale: float
    ) -> None:
        arrays = self._keep(*np.array([lower, upper, weights], np.float32))
        super().__init__(len(lower), *arrays, get_args(Noise).index(noise), scale)
        self.size = len(lower)


class Ranking(_Rows):
    """`Ranking` in `ranking.c`."""

    _fields_ = (
        ("n_groups", c_int64),
        *((name, c_void_p) for name in ("starts", "weights")),
        *((name, c_int32) for name in ("metric", "library")),
        ("sigmoid_limit", c_float),
    )

    def __init__(
        self,
        sizes: NDArray[np.int64],
        weights: Singles,
        metric: RankedBy,
        library: Shuffle,
        sigmoid_limit: float,
    ) -> None:
        starts = np.cumsum([0, *sizes], dtype=np.int64)
        super().__init__(
            len(sizes),
            *self._keep(starts, np.array(weights, np.float32).reshape(len(sizes))),
            get_args(RankedBy).index(metric),
            get_args(Shuffle).index(library),
            sigmoid_limit,
        )
        self.size = int(starts[-1])

    def pair_gradients(
        self, iteration: int, margins: Singles, labels: Singles, by_label: NDArray[np.int64]
    ) -> Singles:
        """A row of gradients and one of hessians, for rows that are ranked within their groups."""
        out = np.zeros((2, self.size), np.float32)
        check(_gradients_ranking(self, iteration, self._sized(margins), labels, by_label, out))
        return out


def falling_share(scores: Singles) -> float:
    """The share of all pairs in which the earlier score is the larger. A tie counts as half."""
    return float(_falling_share(len(scores), scores))


_falling_share = c_function("falling_share", c_double, c_int64, _SINGLES)
_gradients_ranking = c_function(
    "gradients_ranking", c_int32, POINTER(Ranking), c_int64, *[_SINGLES] * 2, _POSITIONS, _SINGLES
)
