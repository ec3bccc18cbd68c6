"""The part of a release's row that concerns its objectives and its metrics."""

from dataclasses import dataclass
from typing import Literal

EarlyForm = Literal[
    "binary:logitraw",  # its base score is a probability
    "survival:cox",  # it orders equal times by an unstable sort
    "logloss",  # it clips a prediction to [0, 1]
    "gamma-nloglik",  # it has no floor for the prediction
    "gamma-deviance",  # it is a sum, and not a mean
]


@dataclass(frozen=True, kw_only=True)
class Arithmetic:
    """The defaults are those of 1.7."""

    lacks: tuple[str, ...] = ()
    """Those of 1.7's objectives and metrics that the release lacks, or has in another form."""
    early_forms: tuple[EarlyForm, ...] = ()
    clamps_sigmoid: bool = True
    huber_has_slope: bool = True
    """Before it had, it also squared the error in double precision."""
    shrinks_medians: bool = False
    """Whether `eta` applies to the leaves of `reg:absoluteerror`."""
    favours_positives: tuple[str, ...] = ("reg:squaredlogerror",)
    """Objectives with a `scale_pos_weight`, besides squared error and the logistic ones."""

    start: Literal["half", "newton", "mean"] = "half"
    """The base score if none is given. Objectives that "mean" does not suit take Newton's step."""
    starts_at_half: tuple[str, ...] = ("survival:aft",)
    """Objectives for which even a release that estimates the base score does not."""
    class_start: Literal["half", "shares", "centred_logs"] = "half"
    base_score_is_json: bool = False
    """Whether that parameter is read as JSON, which rounds to nearest, and may be a list."""
    clips_base_score: bool = False
    """Whether a probability is kept a millionth away from 0 and 1."""

    default_metrics: tuple[tuple[str, str], ...] = ()
    """Each objective whose default metric is not 1.7's, with its own."""
    default_metric_sees: tuple[str, ...] = ()
    """The parameters that reach a metric even if it was not named."""
    metric_sums: Literal["single", "double", "blocks"] = "double"
    """How the rows' losses are added up. A block has 2,048 rows."""
    auc: Literal["pairs", "single", "double", "capped"] = "double"
    """By counting pairs, as trapezoids in either precision, or those and never above 1."""
    weights_groups: bool = False
    """Whether `ndcg`, `map` and `pre` weight the groups, and stop at rank 32 unless told."""
    faulty_gamma_metric: bool = False
    """Whether `gamma-nloglik` has 1 in place of a logarithm."""
    log_decimals: int = 17
    """R gets each score as text with this many decimals."""
