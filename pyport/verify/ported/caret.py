"""caret's calls and results, as the rows in `ported_functions.R` have them."""

import contextlib
from typing import Any

import pandas as pd

from pyport.boosting.parameters import canonical_name
from pyport.errors import NotPortedError
from pyport.packages import caret
from pyport.verify.ported.values import python_name

_OF_TRAIN = (
    *("x", "y", "data", "method", "pre_process", "weights", "metric", "maximize"),
    *("tune_grid", "tune_length", "na_action", "subset", "contrasts"),
)


def train(*, rng: Any, tr_control: Any = None, **given: Any) -> caret.Train:
    control = _keywords(tr_control or {})
    if "pre_proc_options" in control:
        control["pre_proc_options"] = _keywords(control["pre_proc_options"] or {})
    if isinstance(seeds := control.get("seeds"), dict):
        control["seeds"] = list(seeds.values())
    arguments = {name: given.pop(name) for name in _OF_TRAIN if name in given}
    for name, value in given.items():
        # R only warns of a misspelt parameter. Should one matter, the numbers will differ.
        with contextlib.suppress(NotPortedError):
            arguments[canonical_name(name)] = value
    return caret.train(**arguments, tr_control=caret.train_control(**control), rng=rng)


def predict(object: Any, newdata: Any = None, **given: Any) -> Any:
    """R's methods pass over the arguments that they do not know."""
    known = ("type", "na_action") if isinstance(object, caret.Train) else ()
    return object.predict(newdata, **{name: given[name] for name in known if name in given})


def predict_dummies(object: caret.DummyVars, newdata: Any, na_action: str = "pass") -> Any:
    if na_action != "pass":
        raise NotPortedError("the argument na.action is not ported")
    return object.predict(newdata)


def search(fit: caret.Train) -> dict[str, Any]:
    best = pd.DataFrame([fit.best_tune]).sort_index(axis="columns")
    return {"results": fit.results if len(fit.results) else None, "best": best}


def learnt(found: caret.PreProcess) -> dict[str, Any]:
    fields = {"mean": found.mean, "std": found.std, "median": found.median}
    return {name: list(numbers.values()) or None for name, numbers in fields.items()}


def confusion(found: caret.ConfusionMatrix) -> dict[str, Any]:
    return {
        "table": found.table.to_numpy(),
        "positive": found.positive,
        "byClass": found.by_class.to_numpy(),
        "overall": found.overall[["Accuracy", "Kappa", "AccuracyNull"]],
    }


def _keywords(given: dict[str, Any]) -> dict[str, Any]:
    return {python_name(name): value for name, value in given.items()}
