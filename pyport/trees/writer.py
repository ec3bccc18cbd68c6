"""A booster as an ordinary xgboost model, in UBJSON."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyport.trees import ubjson
from pyport.trees.ensemble import Ensemble, Levels, Linear
from pyport.trees.nodes import Trees, offsets
from pyport.trees.stored_trees import tree_documents

_FORMAT = [3, 2, 0]
_LONG_INTEGERS = 15  # xgboost's number for that type of array

# Where xgboost looks for an objective's parameters, by its name or its family.
_GROUPS = {
    "count:poisson": "poisson_regression_param",
    "multi": "softmax_multiclass_param",
    "rank": "lambdarank_param",
    "reg:pseudohubererror": "pseudo_huber_param",
    "reg:quantileerror": "quantile_loss_param",
    "reg:tweedie": "tweedie_regression_param",
    "survival:aft": "aft_loss_param",
}


def ensemble_bytes(ensemble: Ensemble) -> bytes:
    """The file, which the xgboost library and R's `xgb.load` open."""
    learned = ensemble.learned
    booster = _linear(learned) if isinstance(learned, Linear) else _trees(learned, ensemble)
    scores = [np.format_float_scientific(score, trim="-") for score in ensemble.base_score]
    learner = {
        "attributes": dict(ensemble.attributes),
        "feature_names": list(ensemble.feature_names or ()),
        "feature_types": list(ensemble.feature_types or ()),
        "gradient_booster": booster,
        "learner_model_param": {
            # Releases before 3.1 read only a single number.
            "base_score": scores[0] if len(set(scores)) == 1 else f"[{','.join(scores)}]",
            "boost_from_average": "0",
            "num_class": str(ensemble.n_classes),
            "num_feature": str(ensemble.n_features),
            "num_target": str(1 if ensemble.n_classes > 1 else ensemble.n_outputs),
        },
        "objective": _objective(ensemble),
    }
    return ubjson.dumps({"learner": learner, "version": _FORMAT})


def _objective(ensemble: Ensemble) -> dict[str, Any]:
    name, parameters = ensemble.objective, dict(ensemble.objective_parameters)
    family = name.partition(":")[0]
    if family == "multi":
        parameters["num_class"] = str(ensemble.n_classes)
    parameters.pop("lambdarank_unbiased", None)  # with it, xgboost asks for a state of training
    return {"name": name, _GROUPS.get(name) or _GROUPS.get(family, "reg_loss_param"): parameters}


def _linear(linear: Linear) -> dict[str, Any]:
    weights = np.vstack([linear.weights, linear.bias], dtype=np.float32)
    model = {"boosted_rounds": int(linear.n_rounds), "weights": weights}
    return {"name": "gblinear", "model": model}


def _trees(trees: Trees, ensemble: Ensemble) -> dict[str, Any]:
    model = {
        "cats": _levels(ensemble.levels, ensemble.n_features if ensemble.levels else 0),
        "gbtree_model_param": {
            "num_parallel_tree": str(ensemble.n_parallel),
            "num_trees": str(len(trees)),
        },
        "iteration_indptr": offsets(np.bincount(trees.round)).tolist(),
        "tree_info": trees.output.tolist(),
        "trees": tree_documents(trees, ensemble.n_features),
    }
    plain = {"name": "gbtree", "model": model}
    if trees.weight is None:
        return plain
    return {"name": "dart", "gbtree": plain, "weight_drop": trees.weight.tolist()}


def _levels(levels: Mapping[int, Levels], n_features: int) -> dict[str, Any]:
    columns: list[dict[str, Any]] = []
    order: list[int] = []
    for feature in range(n_features):
        own = levels.get(feature, ())
        keys: Any
        if own and isinstance(own[0], int):
            keys = own
            columns.append({"type": _LONG_INTEGERS, "values": np.array(own, np.int64)})
        else:
            names = [np.frombuffer(str(level).encode(), np.int8) for level in own]
            keys = [name.tolist() for name in names]  # xgboost orders them by signed bytes
            starts = offsets([len(name) for name in names]) if own else np.empty(0)
            text = np.concatenate([np.empty(0, np.int8), *names])
            columns.append({"offsets": starts.astype(np.int32), "values": text})
        order += sorted(range(len(own)), key=keys.__getitem__)
    sizes = [len(levels.get(feature, ())) for feature in range(n_features)]
    return {
        "enc": columns,
        "feature_segments": (offsets(sizes) if sizes else np.empty(0)).astype(np.int32),
        "sorted_idx": np.array(order, np.int32),
    }
