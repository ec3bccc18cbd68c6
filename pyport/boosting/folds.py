"""The folds of `xgb.cv`."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.boosting.dataset import Dataset, Floats
from pyport.boosting.parameters import is_classification
from pyport.errors import InputError, warn
from pyport.rbase import summaries
from pyport.rbase.collation import Collation, sort_text
from pyport.rbase.intervals import cut
from pyport.rbase.printing import as_character
from pyport.rbase.random import RandomStream
from pyport.rbase.releases import Release

Rows = NDArray[np.int64]
Strata = Literal["none", "classes", "quantiles"]

MAX_FOLDS = 1000


def choose_strata(
    release: Release, stratified: bool | None, objective: str | None, label: Floats
) -> Strata:
    """How `xgb.cv` groups the labels, given the objective as the script spells it, if at all."""
    if stratified is False or (objective is None and not release.stratifies_always):
        return "none"
    if objective is None:
        has_classes = len(np.unique(label)) <= 5
    elif release.numeric_strata is None:
        has_classes = is_classification(objective)
    else:
        has_classes = objective not in release.numeric_strata
    if has_classes:
        return "classes"
    return "quantiles" if stratified or release.stratifies_always else "none"


def draw_folds(
    label: Floats, nfold: int, strata: Strata, rng: RandomStream, collation: Collation
) -> list[Rows]:
    """Each fold's test rows, 0-based and in R's order."""
    n_rows = len(label)
    if not 2 <= nfold <= min(n_rows, MAX_FOLDS):
        raise InputError(
            f"cannot make {nfold} folds of {n_rows} rows; choose from 2 to {min(n_rows, MAX_FOLDS)}"
        )
    shuffled = rng.sample(n_rows) - 1
    if strata == "none":
        return np.split(shuffled, np.arange(1, nfold) * (n_rows // nfold))
    if nfold == n_rows:
        return np.split(np.arange(n_rows), n_rows)
    # R balances the shuffled labels, then takes their positions for row numbers without undoing
    # the shuffle. Its "stratified" folds are therefore not stratified.
    stratum, names = _stratify(label[shuffled], nfold, strata)
    assigned = np.empty(n_rows, dtype=np.int64)
    ends = np.bincount(stratum, minlength=len(names)).cumsum()
    by_name = dict(zip(names, np.split(stratum.argsort(kind="stable"), ends[:-1]), strict=True))
    for name in sort_text(names, collation):
        members = by_name[name]
        rounds, left_over = divmod(len(members), nfold)
        dealt = np.concatenate(
            [np.tile(np.arange(nfold), rounds), rng.sample(range(nfold), left_over)]
        )
        assigned[members] = rng.sample(dealt)
    return [np.flatnonzero(assigned == fold) for fold in np.unique(assigned)]


def _stratify(label: Floats, nfold: int, strata: Strata) -> tuple[NDArray[np.intp], list[str]]:
    if strata == "classes" or label.min() == label.max():
        values, stratum = np.unique(label, return_inverse=True)
        return stratum, [as_character(value) for value in values]
    n_breaks = min(max(len(label) // nfold, 2), 5)
    bins = cut(
        label,
        np.unique(summaries.quantile(label, np.linspace(0, 1, n_breaks))),
        include_lowest=True,
    )
    return bins.codes, bins.categories.tolist()


def checked_folds(folds: Sequence[ArrayLike], n_rows: int) -> list[Rows]:
    """Folds that the caller supplies."""
    if not 2 <= len(folds) <= MAX_FOLDS:
        raise InputError(f"give from 2 to {MAX_FOLDS} folds, not {len(folds)}")
    arrays = [np.asarray(fold) for fold in folds]
    for number, rows in enumerate(arrays, start=1):
        if rows.ndim != 1 or rows.dtype.kind not in "iu" or len(rows) == 0:
            raise InputError(f"fold {number} must be a non-empty list of row positions")
        if rows.min() < 0 or rows.max() >= n_rows:
            raise InputError(
                f"fold {number} has rows outside 0 to {n_rows - 1}; positions count from 0, "
                "so subtract 1 from R's"
            )
    return [rows.astype(np.int64) for rows in arrays]


def warn_if_unbalanced(folds: Sequence[Rows], data: Dataset) -> None:
    """Name the class that R's folds spread worst, if that is far from even."""
    values, codes = np.unique(data.required_label, return_inverse=True)
    counts = np.array([np.bincount(codes[rows], minlength=len(values)) for rows in folds]).T
    gaps = np.ptp(counts, axis=1)
    unevenness = np.where(gaps > 1, gaps / counts.mean(axis=1), 0)
    worst = int(unevenness.argmax())
    if unevenness[worst] > 0.1:
        name = data.classes[int(values[worst])] if data.classes else f"{values[worst]:g}"
        warn(
            f"R's stratified folds are unbalanced: they hold {', '.join(map(str, counts[worst]))} "
            f"rows of class {name}; supply your own folds for an even split"
        )
