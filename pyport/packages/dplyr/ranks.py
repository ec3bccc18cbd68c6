"""dplyr's ranks. NA stays NA, and a factor ranks by its levels.

From dplyr 1.1 text ranks by its bytes in any locale. For an older one, pass `collation="icu"`.
"""

from typing import Any

import numpy as np
import pandas as pd

from pyport.errors import InputError, check_choice
from pyport.rbase.collation import Collation
from pyport.rbase.ordering import sort_keys
from pyport.rbase.vectors import like


def row_number(x: Any, *, collation: Collation = "bytes") -> Any:
    """`row_number(x)`: ties rank in the order of their rows."""
    return _whole(x, _ranks(x, "first", collation))


def min_rank(x: Any, *, collation: Collation = "bytes") -> Any:
    """`min_rank(x)`: ties share the lowest rank, and leave a gap."""
    return _whole(x, _ranks(x, "min", collation))


def dense_rank(x: Any, *, collation: Collation = "bytes") -> Any:
    """`dense_rank(x)`: ties share a rank, and leave no gap."""
    return _whole(x, _ranks(x, "dense", collation))


def percent_rank(x: Any, *, collation: Collation = "bytes") -> Any:
    """`percent_rank(x)`: the share of the other values that are smaller."""
    ranks = _ranks(x, "min", collation)
    return like(x, ((ranks - 1) / (ranks.count() - 1)).to_numpy())


def cume_dist(x: Any, *, collation: Collation = "bytes") -> Any:
    """`cume_dist(x)`: the share of the values that are no larger."""
    ranks = _ranks(x, "max", collation)
    return like(x, (ranks / ranks.count()).to_numpy())


def ntile(x: Any, n: int, *, collation: Collation = "bytes") -> Any:
    """`ntile(x, n)`: groups from 1, as even as can be, the larger first. Ties may be parted."""
    if not (n >= 1 and float(n).is_integer()):
        raise InputError(f"ntile's n must be a whole number from 1, not {n}")
    before = _ranks(x, "first", collation) - 1
    size, larger = divmod(before.count(), n)
    among_larger = before < larger * (size + 1)
    groups = np.where(among_larger, before // (size + 1), (before - larger) // max(size, 1))
    return _whole(x, groups + 1)


def _ranks(x: Any, ties: str, collation: Collation) -> pd.Series:
    check_choice("collation", collation, Collation)
    if np.ndim(x) > 1:
        raise InputError("dplyr's ranks take one column, not a table")
    return pd.Series(sort_keys(x, collation)).rank(method=ties)


def _whole(x: Any, ranks: Any) -> Any:
    return like(x, pd.array(ranks, dtype="Int32"))
