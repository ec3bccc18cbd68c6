"""The AUC of R's Metrics."""

from typing import Any

import numpy as np

from pyport.packages.curves import rank_area, scores_for
from pyport.rbase.coercion import as_character
from pyport.rbase.kinds import column_kind
from pyport.rbase.vectors import doubles, vector

__all__ = ["auc"]


def auc(actual: Any, predicted: Any) -> float:
    """`auc(actual, predicted)`. Only the label 1 is positive. An NA prediction is the highest."""
    labels = vector(actual)
    scores = scores_for(labels, predicted)
    if labels.isna().any():
        return np.nan
    text = column_kind(labels) == "text"
    return rank_area(
        scores, np.asarray(as_character(labels) == "1" if text else doubles(labels) == 1)
    )
