"""The tree method that a task's parameters ask for, in the core."""

import json
import re

import numpy as np

from pyport.boosting.hist import hist_grower
from pyport.boosting.learner import Task
from pyport.boosting.number_text import single_parameter
from pyport.boosting.parameters import Parameters
from pyport.core.exact import ExactGrower
from pyport.core.growth import Grower, Growth
from pyport.errors import InputError

_SHARES = ("subsample", "colsample_bytree", "colsample_bylevel", "colsample_bynode")
_METHODS = ("auto", "exact", "approx", "hist", "gpu_hist")
# From this many rows, a default of exact gives way to approx.
_EXACT_ROW_LIMIT = 4 << 20


def tree_method(task: Task) -> str:
    method = task.parameters.choice("tree_method", _METHODS)
    if method != "auto":
        return method
    default = task.r.release.tree_method
    return "approx" if default == "exact" and len(task.train) >= _EXACT_ROW_LIMIT else default


def grower_refusal(task: Task) -> str | None:
    """The setting whose trees the core does not match, if there is one."""
    parameters, release, method = task.parameters, task.r.release, tree_method(task)
    if "updater" in parameters.text:
        return f"updater {parameters.text['updater']}"
    if (
        sampling := parameters.choice("sampling_method", ("uniform", "gradient_based"))
    ) != "uniform":
        return f"sampling_method {sampling}"
    if method == "hist" and release.hist_splits is not None:
        return None
    if method == "exact" and release.samples_from_r:
        return None
    if method == parameters.text.get("tree_method"):
        return f"tree_method {method}"
    return f"the default tree_method on {_EXACT_ROW_LIMIT:,} rows or more"


def new_grower(task: Task) -> Grower:
    growth = read_growth(task)
    if tree_method(task) == "hist":
        return hist_grower(task.train, growth, task.r.release)
    if growth.max_depth == 0:
        raise InputError("the exact method needs a max_depth of 1 or more")
    return ExactGrower(task.train.matrix, growth)


def read_growth(task: Task) -> Growth:
    parameters, n_columns = task.parameters, task.train.matrix.shape[1]
    text, weights = parameters.text, task.train.feature_weights
    is_poisson = parameters.objective == "count:poisson"
    return Growth(
        **read_penalties(parameters),
        **{name: float(single_parameter(text, name, 1, most=1)) for name in _SHARES},
        max_delta_step=float(single_parameter(text, "max_delta_step", 0.7 if is_poisson else 0)),
        max_depth=parameters.integer("max_depth", 6),
        max_leaves=parameters.integer("max_leaves", 0),
        max_bin=parameters.integer("max_bin", 256, least=2),
        lossguide=parameters.choice("grow_policy", ("depthwise", "lossguide")) == "lossguide",
        plain_midpoint=task.r.release.plain_midpoint,
        scoring=task.r.release.scoring,
        shuffle=task.r.shuffle,
        monotone=_directions(text.get("monotone_constraints", "()"), n_columns),
        feature_weights=None if weights is None else weights.tolist(),
        interactions=_groups(text.get("interaction_constraints", ""), n_columns),
    )


def read_penalties(parameters: Parameters) -> dict[str, float]:
    """The fields of `Growth` that may change from round to round."""
    text = parameters.text
    return {
        "eta": float(single_parameter(text, "eta", 0.3) / np.float32(parameters.n_parallel)),
        "gamma": float(single_parameter(text, "gamma", 0)),
        "reg_lambda": float(single_parameter(text, "lambda", 1)),
        "reg_alpha": float(single_parameter(text, "alpha", 0)),
        "min_child_weight": float(single_parameter(text, "min_child_weight", 1)),
    }


def _directions(text: str, n_columns: int) -> list[int] | None:
    if not re.fullmatch(r"\s*(\d|\(\s*([-+]?\d+L?\s*(,\s*|(?=\))))*\))\s*", text):
        raise InputError(f"monotone_constraints must be like (1,0,-1), not {text}")
    directions = [(int(word) > 0) - (int(word) < 0) for word in re.findall(r"-?\d+", text)]
    if len(directions) > n_columns:
        raise InputError(f"{len(directions)} monotone_constraints for {n_columns} columns")
    return directions + [0] * (n_columns - len(directions)) if directions else None


def _groups(text: str, n_columns: int) -> list[list[int]] | None:
    """R passes over a column that the matrix does not have."""
    if not text:
        return None
    try:
        groups = json.loads(text)
        if any(column % 1 for group in groups for column in group):
            raise ValueError(text)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"interaction_constraints must be lists of columns, counted from 0, not {text}"
        ) from error
    return [[int(column) for column in group if 0 <= column < n_columns] for group in groups]
