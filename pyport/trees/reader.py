"""A booster from any release's file: binary, JSON or UBJSON, or the snapshot in an RDS file."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from pyport.core.links import LINKS
from pyport.errors import InputError, NotPortedError
from pyport.trees import ubjson
from pyport.trees.binary import binary_document, is_binary
from pyport.trees.ensemble import Ensemble, Levels, Linear
from pyport.trees.fields import (
    LimitError,
    count,
    integers,
    member,
    parse_json,
    require,
    singles,
    texts,
    within_limit,
)
from pyport.trees.nodes import Positions, Singles, Trees
from pyport.trees.stored_trees import read_trees
from pyport.trees.ubjson import DamageError

MAX_BYTES = 2**32
MAX_FEATURES = 2**27
MAX_OUTPUTS = 100_000

_SNAPSHOT = b"CONFIG-offset:"

# The releases at which the meaning of a file changes.
_LINKS_BASE_SCORE = (1,)
_RAW_LOGIT_UNLINKED = (1, 3, 1)
_SORTS_QUANTILES = (3, 4)
_FIRST_UNKNOWN = (3, 5)


def read_ensemble(contents: bytes, name: str) -> Ensemble:
    """The booster in a file's contents, safe for the core. `name` is what messages call it."""
    try:
        within_limit(len(contents), MAX_BYTES, "bytes")
        with np.errstate(all="ignore"):
            return _ensemble(*_documents(bytes(contents)), name)
    except LimitError as error:
        raise InputError(f"{name} is damaged or too large: {error}") from error
    except DamageError as error:
        raise InputError(
            f"{name} is damaged or is not an xgboost model ({error}); give a file that xgb.save "
            "or saveRDS wrote"
        ) from error


def _documents(contents: bytes) -> tuple[Any, Any]:
    """The model, and the settings that a snapshot keeps beside it."""
    if contents.startswith(_SNAPSHOT):
        start = len(_SNAPSHOT) + 8
        end = start + int.from_bytes(contents[len(_SNAPSHOT) : start], "little")
        model = binary_document(contents[start:end])
        return model, parse_json(contents[end:].decode(errors="replace"))
    if is_binary(contents):
        return binary_document(contents), {}
    if contents.startswith((b"{L", b"{l", b"{I", b"{U", b"{i")):
        document = ubjson.loads(contents)
    else:
        text = contents.decode("utf-8-sig", errors="replace")
        require(text.lstrip().startswith("{"), "it starts like none of xgboost's formats")
        document = parse_json(text)
    return document.get("Model", document), document.get("Config", {})


def _ensemble(model: Any, settings: Any, name: str) -> Ensemble:
    release = _release(model, settings)
    if release >= _FIRST_UNKNOWN:
        raise NotPortedError(
            f"{name} is from xgboost {'.'.join(map(str, release))}, whose files this pyport does "
            "not know; upgrade pyport"
        )
    learner = member(model, "learner", dict)
    shape = member(learner, "learner_model_param", dict)
    n_features = within_limit(count(shape, "num_feature"), MAX_FEATURES, "features")
    n_classes = count(shape, "num_class", 0)
    n_outputs = max(n_classes, count(shape, "num_target", 1), 1)
    within_limit(n_outputs, MAX_OUTPUTS, "outputs")
    attributes = dict(member(learner, "attributes", dict, {}))
    require(all(isinstance(text, str) for text in attributes.values()), "an attribute is not text")
    objective, parameters = _objective(learner)
    if objective not in LINKS:
        raise NotPortedError(f"{name} has the objective {objective[:40]!r}, which is not ported")
    if objective == "reg:quantileerror" and n_outputs > 1 and release >= _SORTS_QUANTILES:
        raise NotPortedError(
            f"{name} is from an xgboost that sorts each row's quantiles, which is not ported"
        )
    require(n_classes or not objective.startswith("multi:"), "it has no classes")

    booster, n_parallel = member(learner, "gradient_booster", dict), 1
    learned: Trees | Linear
    if member(booster, "name", str) == "gblinear":
        stored = member(booster, "model", dict)
        learned = _linear(stored, n_features, n_outputs)
    else:
        require(booster["name"] in ("gbtree", "dart"), "it names no booster")
        stored = member(booster.get("gbtree", booster), "model", dict)
        learned = _trees(booster, stored, n_features, n_outputs)
        n_parallel = _n_parallel(stored, settings, attributes, learned)
        learned = replace(learned, round=_rounds(stored, learned, n_parallel).astype(np.int32))
    names, types = texts(learner, "feature_names"), texts(learner, "feature_types")
    require({len(names), len(types)} <= {0, n_features}, "its features are not all described")
    base_score, base_margin = _base(shape, n_outputs, objective, release)
    ensemble = Ensemble(
        learned,
        objective,
        base_score,
        n_features,
        parameters,
        n_classes,
        n_parallel,
        names or None,
        types or None,
        _levels(stored, n_features),
        attributes,
        release,
        base_margin,
    )
    try:
        require((ensemble.best_round or 0) >= 0, "its best_iteration is negative")
        require(len(ensemble.quantiles) in (0, n_outputs), "its quantiles are not one per output")
    except (KeyError, ValueError, OverflowError) as error:
        raise DamageError("its best_iteration or quantile_alpha is not a number") from error
    return ensemble


def _release(model: Any, settings: Any) -> tuple[int, ...]:
    release = integers(model, "version").tolist()
    require(0 < len(release) <= 3 and min(release) >= 0, "it has no valid version")
    # The binary format states no patch number, but the settings beside it do.
    fuller = integers(settings, "version").tolist() if settings else release
    return tuple(fuller[:3] if fuller[: len(release)] == release else release)


def _objective(learner: dict[str, Any]) -> tuple[str, dict[str, str]]:
    stored = member(learner, "objective", dict)
    name = member(stored, "name", str).removeprefix("gpu:")
    groups = [group for group in stored.values() if isinstance(group, dict)]
    parameters = {key: member(group, key, str) for group in groups for key in group}
    return "reg:squarederror" if name == "reg:linear" else name, parameters


def _base(
    shape: dict[str, Any], n_outputs: int, objective: str, release: tuple[int, ...]
) -> tuple[Singles, Singles | None]:
    """The base score as it is meant today, and the margin if the file states that instead."""
    try:
        parts = member(shape, "base_score", str).strip("[]").split(",")
        stated = np.array([float(part) for part in parts], np.float32)
    except ValueError as error:
        raise DamageError("its base_score is not a number") from error
    require(len(stated) in (1, n_outputs), "its base_score is not one per output")
    score, link, margin = np.resize(stated, n_outputs), LINKS[objective], None
    if release < _LINKS_BASE_SCORE:
        is_identity = link.margin(0.5)[0] == 0.5
        if not is_identity:
            score, margin = link.response(score), score
    elif objective == "binary:logitraw" and (*release, 1)[:3] < _RAW_LOGIT_UNLINKED:
        score = LINKS["binary:logistic"].margin(score)
    require(np.isfinite(score).all(), "its base_score is out of range")
    return score, margin


def _linear(stored: dict[str, Any], n_features: int, n_outputs: int) -> Linear:
    weights = singles(stored, "weights")
    require(len(weights) == (n_features + 1) * n_outputs, "its weights are not one per feature")
    n_rounds = member(stored, "boosted_rounds", int, 0)
    require(0 <= n_rounds < 2**31, "its boosted_rounds is not a count")
    table = weights.reshape(-1, n_outputs)
    return Linear(table[:-1], table[-1], n_rounds)


def _trees(
    booster: dict[str, Any], stored: dict[str, Any], n_features: int, n_outputs: int
) -> Trees:
    trees = read_trees(member(stored, "trees", list), n_features, n_outputs)
    output = integers(stored, "tree_info")
    stated = count(member(stored, "gbtree_model_param", dict), "num_trees")
    require(len(trees) == len(output) == stated, "it miscounts its trees")
    require(((output >= 0) & (output < n_outputs)).all(), "a tree adds to none of its outputs")
    # Since 3.3 dart is called gbtree, and only its weights tell. In 3.4 they moved inward.
    holder, weight = stored if "weight_drop" in stored else booster, None
    if "weight_drop" in holder or booster["name"] == "dart":
        weight = singles(holder, "weight_drop")
        require(len(weight) == len(trees), "dart's weights are not one per tree")
    return replace(trees, output=output.astype(np.int32), weight=weight)


def _n_parallel(
    stored: dict[str, Any], settings: Any, attributes: dict[str, str], trees: Trees
) -> int:
    """`num_parallel_tree`. Before 1.6 a model did not hold it, but has other signs of it."""
    booster = member(member(settings, "learner", dict, {}), "gradient_booster", dict, {})
    training = member(booster.get("gbtree", booster), "gbtree_train_param", dict, {})
    for parameters in (stored["gbtree_model_param"], training):
        if "num_parallel_tree" in parameters:
            return max(count(parameters, "num_parallel_tree"), 1)
    if trees.output.any():
        return max(int(np.argmax(trees.output > 0)), 1)
    if "best_ntreelimit" in attributes and "best_iteration" in attributes:
        limit, best = attributes["best_ntreelimit"], attributes["best_iteration"]
        try:  # R may have written 1e+05
            return max(int(float(limit)) // (int(float(best)) + 1), 1)
        except (ValueError, ArithmeticError) as error:
            raise DamageError("its best_iteration is not a count") from error
    return 1


def _rounds(stored: dict[str, Any], trees: Trees, n_parallel: int) -> Positions:
    within_limit(n_parallel, 2**31 - 1, "parallel trees")
    if "iteration_indptr" not in stored:
        return np.arange(len(trees)) // (n_parallel * (int(trees.output.max(initial=0)) + 1))
    starts = integers(stored, "iteration_indptr")
    require(
        len(starts)
        and (starts[0], starts[-1]) == (0, len(trees))
        and (starts[1:] >= starts[:-1]).all(),
        "its rounds do not divide its trees",
    )
    return np.arange(len(starts) - 1).repeat(np.diff(starts))


def _levels(stored: dict[str, Any], n_features: int) -> dict[int, Levels]:
    columns = member(member(stored, "cats", dict, {}), "enc", list, [])
    require(len(columns) in (0, n_features), "its categories are not listed by feature")
    levels: dict[int, Levels] = {}
    for feature, column in enumerate(columns):
        values = integers(column, "values")
        if "offsets" not in column:
            levels[feature] = tuple(values.tolist())
        elif starts := integers(column, "offsets").tolist():
            text = values.astype(np.uint8).tobytes()
            require(
                starts == sorted(starts) and (starts[0], starts[-1]) == (0, len(text)),
                "the names of its categories are cut wrongly",
            )
            spans = itertools.pairwise(starts)
            levels[feature] = tuple(text[a:b].decode(errors="replace") for a, b in spans)
    return {feature: own for feature, own in levels.items() if own}
