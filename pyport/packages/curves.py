"""What R's AUCs share. They agree on paper, but each package's arithmetic has its own last bit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.errors import InputError
from pyport.rbase.ordering import rank
from pyport.rbase.vectors import Floats, doubles


def scores_for(labels: Any, scores: Any) -> Floats:
    values = doubles(scores)
    if len(values) != len(labels):
        raise InputError(f"{len(values):,} predictions for {len(labels):,} labels; give one each")
    return values


def rank_area(scores: Floats, positive: NDArray[np.bool_]) -> float:
    """The Mann-Whitney statistic as a share of the pairs. NA ranks above every score."""
    cases = int(positive.sum())
    pairs = cases * (len(positive) - cases)
    wins = rank(scores)[positive].sum() - cases * (cases + 1) / 2
    return float(wins / pairs) if pairs else np.nan


def counts_above(scores: Floats, positive: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """The false and the true positives at each cutoff, from none of the rows to all."""
    cutoffs, place = np.unique(-scores, return_inverse=True)
    false, true = (
        np.append(0.0, np.bincount(place[rows], minlength=len(cutoffs)).cumsum())
        for rows in (~positive, positive)
    )
    return false, true
