"""How much each parameter mattered, as far as the trials can tell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from pyport.tuning.space import Range, Space
from pyport.tuning.trial import Trial

MIN_TRIALS = 10
_MOST_BANDS = 10


@dataclass(frozen=True, eq=False)
class Effect:
    """One parameter against the score.

    Attributes:
        name: The parameter.
        position: Each trial's value, or that value's place in the space's list.
        medians: The median `position` and `score` of each band of a range, or listed value.
        share: How much of the variance of the scores' ranks lies between those bands, less what
            chance would put there (Kelley's epsilon squared). It is 0 unless the Kruskal-Wallis
            test finds a difference at the 5% level, and `None` with too few trials.
    """

    name: str
    position: pd.Series
    medians: pd.DataFrame
    share: float | None


def effects(trials: Sequence[Trial], space: Space) -> list[Effect]:
    """The effect of each parameter that varied among trials with a score, the largest first."""
    score = pd.Series([trial.score for trial in trials], dtype=float)
    found = []
    for name, values in space.items():
        taken = [trial.params[name] for trial in trials]
        if isinstance(values, Range):
            position = bands = pd.Series(taken, dtype=float)
            count = min(max(math.isqrt(len(trials)), 2), _MOST_BANDS)
            if position.nunique() > count:
                bands = (position.rank() - 1) * count // len(trials)
        else:
            position = bands = pd.Series([values.index(value) for value in taken], dtype=float)
        if position.nunique() > 1:
            medians = pd.DataFrame({"position": position, "score": score}).groupby(bands).median()
            found.append(Effect(name, position, medians, _share(score.rank(), bands)))
    return sorted(found, key=lambda effect: -(effect.share or 0))


def _share(ranks: pd.Series, bands: pd.Series) -> float | None:
    # Ranks, because one diverged trial would otherwise be all the variance.
    spare = len(ranks) - bands.nunique()
    if len(ranks) < MIN_TRIALS or not 2 <= bands.nunique() <= spare:
        return None
    if ranks.nunique() == 1 or stats.kruskal(*(r for _, r in ranks.groupby(bands))).pvalue > 0.05:
        return 0.0
    within = np.square(ranks - ranks.groupby(bands).transform("mean")).sum() / spare
    return float(1 - within / ranks.var())
