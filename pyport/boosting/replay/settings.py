"""The settings of xgboost 1.7: its defaults, its numbers, and what the replay has to refuse."""

import json
from collections.abc import Mapping

import numpy as np
import xgboost as xgb
from scipy import sparse

from pyport.boosting import metrics
from pyport.boosting.dataset import Dataset
from pyport.boosting.learner import Task
from pyport.boosting.parameters import Parameters
from pyport.boosting.replay.objectives import OBJECTIVES, Constants
from pyport.errors import NotPortedError

# From this many rows, 1.7 changed its default tree method from exact to approx.
_EXACT_ROW_LIMIT = 4 << 20


def tree_method(parameters: Parameters) -> str:
    method = parameters.text.get("tree_method", "auto")
    return "exact" if method == "auto" else method


def base_score(parameters: Parameters) -> str:
    """Later versions estimate this from the labels."""
    return parameters.text.get("base_score", "0.5")


def featureless(data: Dataset) -> xgb.DMatrix:
    """The rows with every feature missing, which is all that an untrained booster needs."""
    empty = sparse.csr_array(data.matrix.shape, dtype=np.float32)
    return xgb.DMatrix(
        empty, data.label, weight=data.weight, base_margin=data.base_margin, nthread=1
    )


def untrained_booster(task: Task, **changes: object) -> xgb.Booster:
    """A tree booster with the task's objective and starting score, and no trees."""
    return task.parameters.new_booster(
        [],
        **changes,
        booster="gbtree",
        updater=None,
        num_feature=task.train.matrix.shape[1],
        base_score=base_score(task.parameters),
    )


def read_constants(task: Task) -> Constants:
    """The numeric parameters as xgboost holds them. Its parser does not always round to nearest."""
    config = json.loads(untrained_booster(task).save_config())["learner"]
    sections = [config["gradient_booster"]["tree_train_param"], *config["objective"].values()]
    constants = {"huber_slope": np.float32(task.parameters.number("huber_slope", 1))}
    for section in sections:
        if isinstance(section, Mapping):
            constants |= {k: np.float32(v) for k, v in section.items() if v[-1:].isdigit()}
    return constants


def check_supported(parameters: Parameters, n_rows: int) -> None:
    if setting := _unsupported(parameters, n_rows):
        raise NotPortedError(
            f"{setting} cannot be reproduced for R xgboost 1.7; change it, or use version 3.2"
        )


def _unsupported(parameters: Parameters, n_rows: int) -> str | None:
    text = parameters.text
    if parameters.objective not in OBJECTIVES:
        return f"objective {parameters.objective}"
    for metric in parameters.metrics:
        if not metrics.is_supported(metric, multiclass=parameters.num_class > 1):
            return f"metric {metric} with objective {parameters.objective}"
    if parameters.booster == "gblinear":
        selector = text.get("feature_selector")
        return f"feature_selector {selector}" if selector in ("shuffle", "random") else None
    allowed = {
        "booster": ("gbtree",),
        "tree_method": ("auto", "exact", "hist"),
        "sampling_method": ("uniform",),
        "num_parallel_tree": ("1",),
        "updater": (),
    }
    for name, values in allowed.items():
        if name in text and text[name] not in values:
            return f"{name} {text[name]}"
    if text.get("tree_method", "auto") == "auto" and n_rows >= _EXACT_ROW_LIMIT:
        return f"the default tree_method on {_EXACT_ROW_LIMIT:,} rows or more"
    if parameters.samples_columns("level", "node"):
        # These tie a node to its ancestors or its rivals, but such trees are grown node by node.
        conflicts = {
            "monotone_constraints": "monotone_constraints" in text,
            "interaction_constraints": "interaction_constraints" in text,
            "max_leaves": parameters.number("max_leaves", 0) > 0,
            "grow_policy lossguide": text.get("grow_policy") == "lossguide",
        }
        for name, conflict in conflicts.items():
            if conflict:
                return f"column sampling by level or node together with {name}"
    return None
