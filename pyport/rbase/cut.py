"""R's `cut`, whose labels matter because xgboost visits its strata in their alphabetical order."""

import itertools

import numpy as np
from numpy.typing import NDArray


def cut(x: NDArray[np.float64], breaks: NDArray[np.float64]) -> tuple[NDArray[np.intp], list[str]]:
    """`cut(x, breaks, include.lowest = TRUE)`: each value's interval, and the intervals' labels."""
    intervals = np.maximum(np.searchsorted(breaks, x) - 1, 0)
    for digits in range(3, 13):
        edges = [f"{edge + 0.0:.{digits}g}" for edge in breaks]
        if all(low != high for low, high in itertools.pairwise(edges)):
            labels = [f"({low},{high}]" for low, high in itertools.pairwise(edges)]
            return intervals, ["[" + labels[0][1:], *labels[1:]]
    return intervals, [f"Range_{number}" for number in range(1, len(breaks))]
