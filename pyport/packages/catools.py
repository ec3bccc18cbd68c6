"""R's caTools: its split, and its AUC of each column."""

from itertools import combinations
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.errors import InputError, NotPortedError, check_choice, warn
from pyport.packages.arguments import refuse_others
from pyport.packages.curves import rank_area
from pyport.rbase.collation import Collation
from pyport.rbase.factors import Codes, distinct, factorize
from pyport.rbase.random import RandomStream
from pyport.rbase.summaries import mean
from pyport.rbase.vectors import doubles, vector

__all__ = ["col_auc", "sample_split"]

Algorithm = Literal["Wilcoxon", "ROC"]

_COLON_FUZZ = float(np.finfo(np.float32).eps)


def sample_split(
    y: Any, split_ratio: float = 2 / 3, group: Any = None, *, rng: RandomStream
) -> NDArray[np.bool_]:
    """`sample.split(Y, SplitRatio, group)`: true for the share, or the number, of rows to train on.

    Each label is split apart, unless there is only one or they average under two rows each.
    """
    if isinstance(y, pd.DataFrame):
        warn(
            f"sample_split, like R, splits a table's {y.shape[1]} columns and not its rows; "
            "pass the column of labels"
        )
        y = np.arange(y.shape[1])
    labels, ratio = distinct(vector(y))[0], abs(split_ratio)
    groups = None if group is None else factorize(vector(group), "bytes").codes
    if groups is not None and len(groups) != len(labels):
        raise InputError(f"group has {len(groups):,} values and y {len(labels):,}; give one each")
    if not ratio < len(labels):
        raise InputError(f"split_ratio must be a share, or a count below y's {len(labels):,} rows")

    chosen = np.zeros(len(labels), bool)
    found = pd.unique(labels)
    if len(found) == 1 or 2 * len(found) > len(labels):
        count = ratio if ratio >= 1 else ratio * len(labels)
        chosen[_drawn(np.arange(len(labels)), int(count + _COLON_FUZZ), groups, rng)] = True
    else:
        share = ratio / len(labels) if ratio >= 1 else ratio
        members = pd.Series(labels).groupby(labels).indices
        for rows in (members[label] for label in found if label >= 0):
            chosen[_drawn(rows, round(len(rows) * share), groups, rng)] = True

    if ratio >= 1 and (excess := chosen.sum() - ratio):
        rows = np.flatnonzero(chosen == (excess > 0)) + 1
        # R's `sample` takes a lone position for the size of the population.
        chosen[rng.sample(rows[0] if len(rows) == 1 else rows, abs(excess)) - 1] = excess < 0
    return chosen


def _drawn(rows: Any, count: int, groups: Codes | None, rng: RandomStream) -> Any:
    """The rows with the lowest lots. A count of 0 takes one, since R's `1:0` holds 1."""
    lots = rng.runif(len(rows))
    if groups is not None:
        for code, places in pd.Series(lots).groupby(groups[rows]).indices.items():
            if code >= 0:
                lots[places] = mean(lots[places])
    return rows[np.argsort(lots, kind="stable")[: max(count, 1)]]


def col_auc(
    x: Any, y: Any, *, alg: Algorithm = "Wilcoxon", collation: Collation = "icu", **others: Any
) -> pd.DataFrame:
    """`colAUC(X, y)`: a row for each pair of classes, and a column for each of `x`.

    An area below 0.5 is given as 1 less the area.
    """
    refuse_others("col_auc", others)
    check_choice("alg", alg, Algorithm)
    table = pd.DataFrame(x)
    table = table.T if len(table) == 1 else table
    codes, levels = factorize(vector(y), collation)
    if len(levels) < 2 or len(codes) != len(table):
        raise InputError("col_auc needs a label for each row, and two or more classes")
    scores = doubles(table).reshape(table.shape, order="F")
    if alg == "ROC" and not (np.isfinite(scores).all() and (codes >= 0).all()):
        raise NotPortedError("col_auc's alg='ROC' is not ported for NA or infinity; drop the rows")
    pairs = list(combinations(range(len(levels)), 2))
    areas = np.full((len(pairs), table.shape[1]), 0.5)
    for row, pair in enumerate(pairs):
        first, second = (scores[codes == code] for code in pair)
        if len(first) and len(second):
            both = np.concatenate([first, second])
            areas[row] = [rank_area(each, np.arange(len(both)) < len(first)) for each in both.T]
    names = [f"{levels[a]} vs. {levels[b]}" for a, b in pairs]
    return pd.DataFrame(np.maximum(areas, 1 - areas), names, table.columns)
