"""Two calls' parameters, whatever their spelling and whichever of them are left at defaults."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from pyport.boosting.parameters import canonical_name
from pyport.errors import InputError

# These show in the log or in the shape of the model, if they show at all.
_NOT_COMPARED = {
    *("nthread", "silent", "verbosity", "validate_parameters", "eval_metric", "num_class"),
}
_TREE_DEFAULTS = {
    **{"booster": "gbtree", "eta": 0.3, "gamma": 0, "max_depth": 6, "min_child_weight": 1},
    **{"max_delta_step": 0, "lambda": 1, "alpha": 0, "scale_pos_weight": 1, "max_bin": 256},
    **{"subsample": 1, "colsample_bytree": 1, "colsample_bylevel": 1, "colsample_bynode": 1},
    **{"num_parallel_tree": 1, "max_leaves": 0, "grow_policy": "depthwise"},
}


class Setting(NamedTuple):
    """A parameter that differs."""

    name: str
    """As R spells it."""
    r: str
    python: str
    certain: bool
    """False if one side leaves it to a default that depends on the release or on the data."""


def other_settings(r: Mapping[str, Any], python: Mapping[str, Any]) -> Iterator[Setting]:
    """The parameters, rounds and patience in which two recorded calls differ."""
    ours, theirs = _settings(r), _settings(python)
    linear = any(each.get("booster", ("", ""))[1] == "gblinear" for each in (ours, theirs))
    defaults = {} if linear else _TREE_DEFAULTS
    for name in ours | theirs:
        default = (name, _text(defaults[name]) if name in defaults else None)
        (spelt, a), (_, b) = ours.get(name, default), theirs.get(name, default)
        if a != b and name != "seed":
            yield Setting(spelt, a or "not given", b or "not given", None not in (a, b))


def samples(call: Mapping[str, Any]) -> bool:
    """Whether a call's result depends on a seed."""
    settings = {name: text for name, (_, text) in _settings(call).items()}
    shares = [
        text for name, text in settings.items() if name.startswith(("subsample", "colsample"))
    ]
    return call["kind"] == "cv" or settings.get("booster") == "dart" or not {"1"} >= set(shares)


def _settings(call: Mapping[str, Any]) -> dict[str, tuple[str, str]]:
    settings = {}
    for spelt, value in call["params"].items():
        # xgboost ignores a name that it does not know. Should one matter, the trees will differ.
        with contextlib.suppress(InputError):
            name = canonical_name("seed" if spelt == "random_state" else spelt)
            if name not in _NOT_COMPARED and value is not None:
                settings[name] = spelt, _text(value)
    settings["nrounds"] = "nrounds", _text(call["nrounds"])
    settings["patience"] = "early_stopping_rounds", _text(call["patience"] or "none")
    return settings


def _text(value: Any) -> str:
    """As xgboost takes it: numbers in single precision, and vectors in any brackets."""
    items = re.findall(r"[^\s,()\[\]'\"]+", str(int(value) if isinstance(value, bool) else value))
    with contextlib.suppress(ValueError):
        items = [str(np.float32(item)).removesuffix(".0") for item in items]
    return ", ".join(items).replace("reg:linear", "reg:squarederror")
