"""All that differs between releases of R's xgboost package, a row for each."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from pyport.core.growth import Scoring, Shuffle
from pyport.errors import NotPortedError
from pyport.rbase.arithmetic import Arithmetic

DEFAULT_RELEASE = "3.2"


@dataclass(frozen=True, kw_only=True)
class Release:
    """One release. Code asks a field what to do, and never compares version numbers."""

    name: str
    since: tuple[int, ...]
    """The first version, as a model's file states it, that this row stands for."""

    library_matches: bool
    """Whether Python's xgboost gives its numbers, for the settings that the core leaves out."""
    tree_method: Literal["exact", "hist"]
    """The default."""
    scoring: Scoring = "single"
    """How a node's score is rounded."""
    shuffle: Shuffle = "gcc11"
    """The C++ library of its builds for Linux and Windows."""
    samples_from_r: bool
    """Whether boosting itself advances R's random stream."""
    draws_seed: bool
    """Whether `xgb.train` draws a seed from R's stream, unless the parameters have one."""
    xgboost_takes_params: bool
    """Whether `xgboost()` is `xgb.train` watching its training rows, or the new interface."""

    hist_splits: Literal["in_batches", "singly"] | None
    """How the hist method takes the nodes that wait to split, or `None` where it is not ported."""
    hist_cache_size: int
    """How many of a tree's histograms are kept for subtraction, or 0 for all."""
    idle_shuffle: bool
    """Whether a new hist booster samples columns once for nothing."""
    arithmetic: Arithmetic
    """Its objectives and metrics."""

    integer_na: float
    """What xgboost sees where an integer matrix has NA."""
    missing_in_sparse: bool
    """Whether `xgb.DMatrix` applies `missing` to a sparse matrix too."""
    predicts_dense_in_place: bool
    """Whether `predict` scores a dense matrix without making a DMatrix of it."""
    sums_leaves_apart: tuple[str, ...] = ()
    """The boosters for which `predict` sums a row's leaves before it adds the start to them."""
    clamps_sigmoid: bool = True
    """Whether the logistic function stops falling at a margin of -88.7."""

    stratifies_always: bool
    """Whether `xgb.cv` stratifies by default whatever the objective, or only for classes."""
    fold_spread: Literal["sample", "population"]
    """The standard deviation in the log of `xgb.cv`."""
    maximized: str
    """A pattern for the metrics that early stopping takes to be better when larger."""

    gain_column: str
    """What `xgb.model.dt.tree` calls a split's gain."""
    baseline_column: str
    """What `predcontrib` calls its last column."""
    swaps_interactions: bool
    """Whether `predinteraction` transposes each square, which is symmetric but for rounding."""
    merges_repeated_features: bool
    """Whether the importance plot has one bar for features of one name, or their sum in each."""


_1_7 = Release(
    name="1.7",
    since=(),
    library_matches=False,
    tree_method="exact",
    samples_from_r=True,
    draws_seed=False,
    hist_splits="in_batches",
    hist_cache_size=0,
    idle_shuffle=False,
    arithmetic=Arithmetic(),
    xgboost_takes_params=True,
    integer_na=-(2.0**31),
    missing_in_sparse=False,
    predicts_dense_in_place=False,
    stratifies_always=True,
    fold_spread="population",
    maximized="_(auc|map|ndcg)",
    gain_column="Quality",
    baseline_column="BIAS",
    swaps_interactions=True,
    merges_repeated_features=False,
)
_1_7_11 = replace(_1_7, name="1.7.11", since=(1, 7, 7), integer_na=math.nan)
_3_2 = replace(
    _1_7,
    name="3.2",
    since=(2, 1),
    library_matches=True,
    tree_method="hist",
    samples_from_r=False,
    draws_seed=True,
    hist_cache_size=65_536,
    idle_shuffle=True,
    arithmetic=Arithmetic(
        lacks=("reg:absoluteerror", "rank:pairwise", "rank:ndcg", "rank:map"),
        favours_positives=("reg:gamma",),
        start="mean",
        class_start="centred_logs",
        base_score_is_json=True,
        clips_base_score=True,
        default_metrics=(("reg:gamma", "gamma-deviance"),),
        default_metric_sees=("huber_slope", "aft_loss_distribution"),
        metric_sums="blocks",
        auc="capped",
        weights_groups=True,
    ),
    xgboost_takes_params=False,
    integer_na=math.nan,
    missing_in_sparse=True,
    predicts_dense_in_place=True,
    stratifies_always=False,
    fold_spread="sample",
    maximized="_(auc|aupr|map|ndcg|pre)",
    gain_column="Gain",
    baseline_column="(Intercept)",
    swaps_interactions=False,
    merges_repeated_features=True,
)

RELEASES = (_1_7, _1_7_11, _3_2)


def find_release(name: str) -> Release:
    """The row for a release such as "1.7"."""
    for release in RELEASES:
        if release.name == name:
            return release
    choices = " or ".join(repr(release.name) for release in reversed(RELEASES))
    raise NotPortedError(f"R xgboost {name!r} is not ported; choose {choices}")


def release_of(version: tuple[int, ...]) -> Release:
    """The row for the version that a model's file states, such as (1, 7, 8)."""
    return max((row for row in RELEASES if row.since <= version), key=lambda row: row.since)
