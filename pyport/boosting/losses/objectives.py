"""xgboost's objectives by name: their gradients, their base score and their own metric."""

import json
import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from pyport.boosting.dataset import Dataset
from pyport.boosting.losses import starts, survival
from pyport.boosting.losses.ranking import SampledPairs
from pyport.boosting.losses.rows import checked_labels, labels, row_weights
from pyport.boosting.number_text import parse_single, single_parameter
from pyport.boosting.parameters import Parameters
from pyport.core.growth import Leaves, Nodes, Shuffle
from pyport.core.libm import Singles
from pyport.core.links import IDENTITY, LEAST_PROBABILITY, LINKS, LOGIT, SOFTMAX, sigmoid_limit
from pyport.core.losses import Gradients, RankedBy, Targets
from pyport.errors import InputError, NotPortedError
from pyport.rbase.arithmetic import Arithmetic
from pyport.rbase.releases import Release

_InRound = Callable[[Singles, int], tuple[Singles, Singles]]


class _Objective(NamedTuple):
    kernel: str
    """Its name in the core."""
    metric: str
    settings: tuple[str, ...] = ()
    suits_mean: bool = False
    """Whether the labels' mean is taken for its best constant."""


_FAVOURING = ("scale_pos_weight",)
_NOISE = ("aft_loss_distribution", "aft_loss_distribution_scale")
_OBJECTIVES = {
    "reg:squarederror": _Objective("squared_error", "rmse", _FAVOURING, True),
    "reg:squaredlogerror": _Objective("squared_log_error", "rmsle"),
    "reg:absoluteerror": _Objective("absolute_error", "mae"),
    "reg:pseudohubererror": _Objective("pseudo_huber", "mphe", ("huber_slope",)),
    "reg:logistic": _Objective("logistic", "rmse", _FAVOURING, True),
    "binary:logistic": _Objective("logistic", "logloss", _FAVOURING, True),
    "binary:logitraw": _Objective("logistic", "logloss", _FAVOURING, True),
    "binary:hinge": _Objective("hinge", "error"),
    "multi:softprob": _Objective("softmax", "mlogloss", ("num_class",)),
    "multi:softmax": _Objective("softmax", "mlogloss", ("num_class",)),
    "count:poisson": _Objective("poisson", "poisson-nloglik", ("max_delta_step",), True),
    "reg:gamma": _Objective("gamma_regression", "gamma-nloglik", (), True),
    "reg:tweedie": _Objective("tweedie", "tweedie-nloglik", ("tweedie_variance_power",), True),
    "survival:cox": _Objective("cox", "cox-nloglik"),
    "survival:aft": _Objective("aft", "aft-nloglik", _NOISE),
    "rank:pairwise": _Objective("ranking", "map"),
    "rank:ndcg": _Objective("ranking", "map"),
    "rank:map": _Objective("ranking", "map"),
}


def has_objective(name: str, release: Release) -> bool:
    """Whether `Loss` computes this objective for the release."""
    return name in _OBJECTIVES and name not in release.arithmetic.lacks


def huber_slope(text: Mapping[str, str], arithmetic: Arithmetic) -> np.float32:
    if not arithmetic.huber_has_slope:
        return np.float32(1)
    if (slope := single_parameter(text, "huber_slope", 1, least=-math.inf)) == 0:
        raise InputError("parameter huber_slope must not be 0")
    return slope


class Loss:
    """An objective on its training rows. Margins have a column per class if there are several.

    Args:
        library: The C++ library behind R's package.
        custom: Whether the gradients come from elsewhere. Nothing is estimated then.
    """

    def __init__(
        self,
        parameters: Parameters,
        train: Dataset,
        release: Release,
        library: Shuffle = "gcc11",
        *,
        custom: bool = False,
    ) -> None:
        self.name = name = parameters.objective
        if not (has_objective(name, release) or (custom and name in _OBJECTIVES)):
            raise NotPortedError(
                f"objective {name} is unknown to R xgboost {release.name}, or not ported for it; "
                "docs/boosting.md lists the objectives"
            )
        self.parameters, self.release, self.library = parameters, release, library
        self._train, self._custom, self._arithmetic = train, custom, release.arithmetic
        self._objective = _OBJECTIVES[name]
        self._settings = self._objective.settings + _FAVOURING * (
            name in self._arithmetic.favours_positives
        )
        if (self._objective.kernel == "softmax") != (parameters.num_class > 1) and not custom:
            raise InputError(f"objective {name} does not suit num_class {parameters.num_class}")

    @property
    def settings(self) -> dict[str, str]:
        """The parameters that a model file keeps with the objective."""
        return {key: value for key, value in self.parameters.text.items() if key in self._settings}

    @property
    def default_metric(self) -> str:
        metric = dict(self._arithmetic.default_metrics).get(self.name, self._objective.metric)
        return f"{metric}@{self._constant():g}" if self.name == "reg:tweedie" else metric

    def gradients(self, margins: Singles, iteration: int) -> tuple[Singles, Singles]:
        """The weighted gradients and hessians in a round, which counts from 0."""
        return self._gradients(margins, iteration)

    def for_metrics(self, margins: Singles) -> Singles:
        """The margins on the scale that metrics judge."""
        link = {"multi:softmax": SOFTMAX, "survival:aft": IDENTITY}.get(self.name, LINKS[self.name])
        return link.response(margins, self._arithmetic.clamps_sigmoid)

    def base_score(self) -> Singles:
        """One for each output, as a model file of today holds it."""
        score = self._given_score() if "base_score" in self.parameters.text else self._estimate()
        if self.name == "binary:logitraw" and self.name in self._arithmetic.early_forms:
            score = LOGIT.margin(self._checked_probability(score))
        elif LINKS[self.name] is LOGIT:
            self._checked_probability(score)
        return np.broadcast_to(score, self.parameters.num_class).copy()

    def base_margin(self) -> Singles:
        return LINKS[self.name].margin(self.base_score())

    @property
    def refits_leaves(self) -> bool:
        """Whether the histogram method ends each tree with `refit_leaves`. Exact does not."""
        return self.name == "reg:absoluteerror" and not self._custom

    def refit_leaves(self, nodes: Nodes, leaves: Leaves, margins: Singles, eta: float) -> None:
        """Set each leaf's value to its rows' median error. A row not sampled has the leaf -1."""
        errors, weight = labels(self._train) - margins, self._given_weights()
        values, order = nodes["value"], np.argsort(leaves, kind="stable")
        found, firsts = np.unique(leaves[order], return_index=True)
        for leaf, rows in zip(found, np.split(order, firsts[1:]), strict=True):
            if leaf >= 0:
                values[leaf] = starts.median(errors[rows], None if weight is None else weight[rows])
        if self._arithmetic.shrinks_medians:
            values[nodes["left"] < 0] *= eta

    def _given_weights(self) -> Singles | None:
        return None if self._train.weight is None else row_weights(self._train, self.name)

    def _favour(self) -> np.float32:
        text = self.parameters.text if "scale_pos_weight" in self._settings else {}
        return single_parameter(text, "scale_pos_weight", 1)

    def _constant(self) -> float:
        text = self.parameters.text
        match self._objective.kernel:
            case "logistic":
                return sigmoid_limit(self._arithmetic.clamps_sigmoid)
            case "pseudo_huber":
                return float(huber_slope(text, self._arithmetic))
            case "poisson":
                return float(single_parameter(text, "max_delta_step", 0.7))
            case "tweedie":
                return float(single_parameter(text, "tweedie_variance_power", 1.5, 1, 2))
        return 0

    @cached_property
    def _gradients(self) -> _InRound:
        name, kernel, train = self.name, self._objective.kernel, self._train
        if kernel == "ranking":
            metric = cast("RankedBy", name.removeprefix("rank:"))
            return SampledPairs(metric, train, self._arithmetic, self.library).gradients
        gradients: Gradients
        if kernel == "cox":
            gradients = survival.Cox(train, self._arithmetic, self.library).gradients
        elif kernel == "aft":
            gradients = survival.intervals(train, self.parameters.text, name).gradients(kernel)
        else:
            label, weight = labels(train), row_weights(train, name)
            if kernel == "squared_log_error":
                checked_labels(train, label > -1, name, "above -1")
            weight[label == 1] *= self._favour()
            n_classes, constant = self.parameters.num_class, self._constant()
            targets = Targets(label, weight, n_classes=n_classes, constant=constant)
            is_early = kernel == "pseudo_huber" and not self._arithmetic.huber_has_slope
            gradients = targets.gradients("early_" * is_early + kernel)
        return lambda margins, _: gradients(margins)

    def _given_score(self) -> Singles:
        text = self.parameters.text["base_score"]
        if not self._arithmetic.base_score_is_json:
            return np.array([parse_single(text, "parameter base_score")])
        try:
            score = np.array(json.loads(text), np.float32, ndmin=1)
        except (ValueError, TypeError) as error:
            raise InputError(f"parameter base_score must be a number, not {text}") from error
        if score.shape not in ((1,), (self.parameters.num_class,)):
            raise InputError("parameter base_score must be one number, or one for each class")
        return score

    def _checked_probability(self, score: Singles) -> Singles:
        margin = 0 if self._arithmetic.clips_base_score else LEAST_PROBABILITY
        if not margin <= score[0] <= 1 - margin:
            raise InputError(
                f"{self.name} needs a base_score between {margin:g} and {1 - margin:g}, "
                f"not {score[0]:g}"
            )
        return score

    def _estimate(self) -> Singles:
        arithmetic, kernel, train = self._arithmetic, self._objective.kernel, self._train
        method = arithmetic.class_start if kernel == "softmax" else arithmetic.start
        if kernel == "absolute_error" and not self._custom:
            return starts.scaled_median(labels(train), self._given_weights())
        if method == "half" or self._custom or self.name in arithmetic.starts_at_half:
            return np.array([0.5], np.float32)
        label, weight = labels(train), row_weights(train, self.name)
        if kernel == "softmax":
            shares = starts.class_shares(label, weight, self.parameters.num_class)
            return shares if method == "shares" else starts.centred_logs(shares)
        if method == "mean" and self._objective.suits_mean and abs(self._favour() - 1) <= 1e-6:
            return starts.mean(label, weight)
        return self.for_metrics(starts.newton_step(*self.gradients(np.zeros_like(label), 0)))
