"""R's `cut`. Its labels matter too: xgboost visits its strata in their alphabetical order."""

import itertools
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from pyport.errors import InputError
from pyport.rbase.coercion import factor
from pyport.rbase.summaries import seq
from pyport.rbase.vectors import Floats, doubles, like, vector, warn_of_lost


def cut(
    x: Any,
    breaks: Any,
    labels: Sequence[Any] | Literal[False] | None = None,
    *,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Any:
    """`cut(x, breaks, ...)`: a factor, or with `labels=False` the intervals' numbers from 1."""
    values, edges = doubles(x), doubles(breaks)
    edges = _even_breaks(values, edges[0]) if len(edges) == 1 else np.sort(edges[~np.isnan(edges)])
    if len(edges) < 2 or (edges[1:] == edges[:-1]).any():
        raise InputError("cut needs two or more breaks, each once")
    codes = np.searchsorted(edges, values, "left" if right else "right")
    if include_lowest:
        codes[values == edges[0 if right else -1]] = 1 if right else len(edges) - 1
    numbers = pd.Series(codes, dtype="Int32").where((codes > 0) & (codes < len(edges)))
    warn_of_lost("cut", vector(x), numbers)
    if labels is False:
        return like(x, numbers.array)
    names = _labels(edges, include_lowest, right, dig_lab) if labels is None else vector(labels)
    if len(names) != len(edges) - 1:
        raise InputError(f"{len(names)} labels for {len(edges) - 1} intervals; give one each")
    return like(x, factor(numbers, range(1, len(edges)), names, ordered=ordered_result).array)


def _even_breaks(values: Floats, count: float) -> Floats:
    """R widens the range by a thousandth, so that both ends fall inside."""
    known = values[~np.isnan(values)]
    if not (count >= 2 and len(known) and np.isfinite(known).all()):
        raise InputError("cut needs 2 or more intervals, and finite values to span")
    low, high = known.min(), known.max()
    margin = ((high - low) or abs(low) or 1) / 1000
    if low == high:
        return seq(low - margin, high + margin, length_out=int(count + 1))
    inner = seq(low, high, length_out=int(count + 1))[1:-1]
    return np.concatenate([[low - margin], inner, [high + margin]])


def _labels(edges: Floats, include_lowest: bool, right: bool, least_digits: int) -> list[str]:
    for digits in range(least_digits, max(12, least_digits) + 1):
        texts = [f"{edge + 0.0:.{digits}g}".replace("inf", "Inf") for edge in edges]
        if edges[0] == -np.inf:  # formatC pads the two to one width
            texts = [" Inf" if text == "Inf" else text for text in texts]
        if all(low != high for low, high in itertools.pairwise(texts)):
            shape = "({},{}]" if right else "[{},{})"
            labels = [shape.format(*pair) for pair in itertools.pairwise(texts)]
            if include_lowest:
                end = 0 if right else -1
                labels[end] = f"[{labels[end][1:-1]}]"
            return labels
    return [f"Range_{number}" for number in range(1, len(edges))]
