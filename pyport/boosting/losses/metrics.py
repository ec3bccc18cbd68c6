"""xgboost's metrics by name, and the scores as R's log holds them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.boosting.dataset import Dataset
from pyport.boosting.losses import survival
from pyport.boosting.losses.curves import ams_metric, area_metric
from pyport.boosting.losses.objectives import Loss, huber_slope
from pyport.boosting.losses.ranking import RankMetric, WeightedRankMetric
from pyport.boosting.losses.rows import checked_labels, labels, row_weights
from pyport.core.libm import Singles
from pyport.core.losses import Targets
from pyport.errors import InputError, NotPortedError
from pyport.rbase.arithmetic import Arithmetic
from pyport.rbase.numbers import parse_doubles
from pyport.rbase.releases import Release

Scorer = Callable[[Singles], dict[str, float]]
"""From a dataset's margins to its score by each metric."""

_Score = Callable[[Singles], float]

_ROW_LOSSES = {
    "rmse": "squared_error",
    "rmsle": "squared_log_error",
    "mae": "absolute_error",
    "mape": "relative_error",
    "mphe": "pseudo_huber",
    "error": "mistake",
    "logloss": "log_loss",
    "poisson-nloglik": "poisson_likelihood",
    "gamma-nloglik": "gamma_likelihood",
    "gamma-deviance": "gamma_deviance",
    "tweedie-nloglik": "tweedie_likelihood",
    "merror": "wrong_class",
    "mlogloss": "class_log_loss",
}
_OF_CLASSES, _AREAS, _RANKED = ("merror", "mlogloss"), ("auc", "aucpr"), ("ndcg", "map", "pre")
_SURVIVAL = ("cox-nloglik", "aft-nloglik", "interval-regression-accuracy")
_DECIMAL = r"(\d+\.?\d*|\.\d+)"
_SUFFIXES = {
    **dict.fromkeys((*_ROW_LOSSES, *_AREAS, *_SURVIVAL), ""),
    **dict.fromkeys(_RANKED, r"(@[1-9]\d{0,8})?-?"),
    "error": f"(@-?{_DECIMAL})?",
    "tweedie-nloglik": r"@1(\.\d*)?",
    "ams": f"@{_DECIMAL}",
}
_BLOCK = 2048


@dataclass(frozen=True)
class _Metric:
    """Such as `error@0.3` or `ndcg@5-`."""

    text: str

    @property
    def name(self) -> str:
        return self.text.partition("@")[0].removesuffix("-")

    @property
    def argument(self) -> str:
        return self.text.partition("@")[2].removesuffix("-")

    @property
    def number(self) -> np.float32:
        return np.float32(float(self.argument or 0.5))

    @property
    def in_log(self) -> str:
        """As xgboost spells it back."""
        if self.name in _RANKED or not self.argument:
            return self.text
        is_default = self.name == "error" and self.number == 0.5
        return self.name if is_default else f"{self.name}@{self.number:g}"


def has_metric(text: str, release: Release) -> bool:
    """Whether `scorer` computes this metric for the release."""
    name = _Metric(text).name
    is_known = name in _SUFFIXES and re.fullmatch(_SUFFIXES[name], text[len(name) :])
    return bool(is_known) and name not in release.arithmetic.lacks


def scorer(loss: Loss, data: Dataset) -> Scorer:
    """The metrics that the loss's parameters name, or else its own, on these rows."""
    named, seen = loss.parameters.metrics, loss.release.arithmetic.default_metric_sees
    text = {key: value for key, value in loss.parameters.text.items() if named or key in seen}
    metrics = map(_Metric, named or [loss.default_metric])
    scores = [(_score(metric, loss, data, text), metric.in_log) for metric in metrics]
    number = _score_type(loss.release.arithmetic)

    def score_all(margins: Singles) -> dict[str, float]:
        predictions = loss.for_metrics(margins)
        return {name: float(number(score(predictions))) for score, name in scores}

    return score_all


def logged(scores: NDArray[np.float64], release: Release) -> NDArray[np.float64]:
    """R gets each score as text, and reads it with its own parser."""
    decimals = release.arithmetic.log_decimals
    return parse_doubles([f"{score:.{decimals}f}" for score in scores.flat]).reshape(scores.shape)


def _score_type(arithmetic: Arithmetic) -> Any:
    return np.float32 if arithmetic.metric_sums == "single" else np.float64


def _score(metric: _Metric, loss: Loss, data: Dataset, text: Mapping[str, str]) -> _Score:
    name, arithmetic, n_classes = metric.name, loss.release.arithmetic, loss.parameters.num_class
    if not has_metric(metric.text, loss.release):
        raise NotPortedError(
            f"metric {metric.text} is unknown to R xgboost {loss.release.name}, or not ported for "
            "it; docs/boosting.md lists the metrics"
        )
    if name in _AREAS:
        return area_metric(name, data, n_classes, arithmetic)
    if (name in _OF_CLASSES) != (n_classes > 1):
        raise InputError(f"metric {name} does not suit objective {loss.name}; choose another")
    if name in _RANKED:
        form = WeightedRankMetric if arithmetic.weights_groups else RankMetric
        cutoff = int(metric.argument) if metric.argument else None
        return form(name, cutoff, metric.text.endswith("-"), data, _score_type(arithmetic))
    others: dict[str, Callable[[], _Score]] = {
        "ams": lambda: ams_metric(metric.number, data, loss.library),
        "cox-nloglik": lambda: survival.Cox(data, arithmetic, loss.library).likelihood,
        "aft-nloglik": lambda: survival.aft_likelihood(data, text),
        "interval-regression-accuracy": lambda: survival.interval_accuracy(data),
    }
    return others[name]() if name in others else _row_score(metric, loss, data, text)


def _row_score(metric: _Metric, loss: Loss, data: Dataset, text: Mapping[str, str]) -> _Score:
    name, arithmetic, n_classes = metric.name, loss.release.arithmetic, loss.parameters.num_class
    label, is_early = labels(data), name in arithmetic.early_forms
    if name in _OF_CLASSES:
        checked_labels(data, (label >= 0) & (label < n_classes), name, f"from 0 to {n_classes - 1}")
    targets = Targets(
        label,
        row_weights(data, name),
        n_classes=n_classes,
        constant=float(huber_slope(text, arithmetic) if name == "mphe" else metric.number),
        log_factorials=_log_factorials(label) if name == "poisson-nloglik" else None,
        sums_in_single=arithmetic.metric_sums == "single",
        block=_BLOCK if arithmetic.metric_sums == "blocks" and n_classes == 1 else None,
    )
    is_faulty = name == "gamma-nloglik" and arithmetic.faulty_gamma_metric
    total = targets.total(("faulty_" if is_faulty else "early_" * is_early) + _ROW_LOSSES[name])
    number = _score_type(arithmetic)
    mass = targets.total("weight")(np.empty(targets.size, np.float32)) or 1
    if name == "gamma-deviance":
        mass = (1 if is_early else mass) / 2
    if name in ("rmse", "rmsle"):
        return lambda predictions: float(np.sqrt(number(total(predictions) / mass)))
    return lambda predictions: total(predictions) / mass


def _log_factorials(label: Singles) -> NDArray[np.float64]:
    from scipy.special import gammaln

    return np.asarray(gammaln((label + 1).astype(np.float64)))
