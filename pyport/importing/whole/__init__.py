"""Whole models: a booster, and all that an R package does around it to a table's raw rows."""

from pyport.boosting import Model
from pyport.errors import InputError, NotPortedError
from pyport.importing.whole.caret import caret_model
from pyport.importing.whole.members import unbundled
from pyport.importing.whole.mlr3 import mlr3_model
from pyport.importing.whole.tidymodels import fit_model, workflow_model
from pyport.rds import RObject

__all__ = ["is_whole", "whole_model"]

_READERS = {
    "train": caret_model,
    "model_fit": fit_model,
    "workflow": workflow_model,
    "Learner": mlr3_model,
}
# These hold boosters too, but the score of any one of them is not the model's.
_ENSEMBLES = ("model_stack", "caretEnsemble", "caretStack")


def is_whole(saved: RObject | None) -> bool:
    """Whether this is one of caret's, tidymodels' or mlr3's models, of whatever engine."""
    return saved is not None and _unwrapped(saved).inherits(*_READERS, *_ENSEMBLES)


def whole_model(saved: RObject) -> Model:
    """The model that gives raw rows what R's `predict` gives them."""
    saved = _unwrapped(saved)
    reader = next((_READERS[name] for name in saved.classes if name in _READERS), None)
    if reader is None or saved.inherits(*_ENSEMBLES):
        raise NotPortedError(f"a {saved.kind} is not ported; save one of its xgboost models alone")
    try:
        return reader(saved)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"the saved {saved.kind} is not laid out as its package lays it out; "
            "save it again as it was trained"
        ) from error


def _unwrapped(saved: RObject) -> RObject:
    """The model inside a bundle, vetiver's record of it, or tune's `last_fit`."""
    if saved.inherits("vetiver_model"):
        saved = saved.get("model") or saved
    elif saved.inherits("last_fit"):
        saved = saved.get(".workflow", 0) or saved
    return unbundled(saved)
