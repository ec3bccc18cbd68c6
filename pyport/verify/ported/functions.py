"""The ported functions whose calls are stages. `ported_functions.R` has the same rows for R."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pyport.verify import parts as to_parts
from pyport.verify.ported import caret


class Ported(NamedTuple):
    """How to make one of R's calls in Python."""

    function: str | Callable[..., Any]
    """A public function's name below `pyport`, or a function that calls one.

    It is given R's arguments under snake-case names, and `rng` and `collation` if it takes them.
    """
    result: Callable[[Any], Any] = lambda result: result
    """Reduces the result to what the row in R reduces R's to."""
    ignored: tuple[str, ...] = ()
    """Arguments that cannot change the result."""


def row_sets(sets: Any) -> dict[str, Any]:
    """Sets of rows from 1: one array, a list of them, or a matrix's columns."""
    sets = sets if isinstance(sets, list) else np.atleast_2d(sets.T)
    return {"folds": to_parts.folds_part([rows - 1 for rows in sets])}


def _training_sets(splits: Any) -> dict[str, Any]:
    return row_sets([split.in_id for split in (splits if isinstance(splits, list) else [splits])])


def _sampled(result: Any) -> Any:
    return dict(zip("xy", result, strict=True)) if isinstance(result, tuple) else result


FUNCTIONS = {
    "caTools::sample.split": Ported("packages.catools.sample_split"),
    "caret::createDataPartition": Ported("packages.caret.create_data_partition", row_sets),
    "caret::createFolds": Ported("packages.caret.create_folds", row_sets),
    "caret::createMultiFolds": Ported("packages.caret.create_multi_folds", row_sets),
    "caret::createResample": Ported("packages.caret.create_resample", row_sets),
    "caret::upSample": Ported("packages.caret.up_sample", _sampled),
    "caret::downSample": Ported("packages.caret.down_sample", _sampled),
    "caret::nearZeroVar": Ported("packages.caret.near_zero_var"),
    "caret::findCorrelation": Ported("packages.caret.find_correlation"),
    "caret::confusionMatrix.default": Ported("packages.caret.confusion_matrix", caret.confusion),
    "caret::confusionMatrix.table": Ported("packages.caret.confusion_matrix", caret.confusion),
    "caret::dummyVars.default": Ported("packages.caret.dummy_vars", lambda _: None),
    "caret::predict.dummyVars": Ported(caret.predict_dummies),
    "caret::preProcess.default": Ported("packages.caret.pre_process", caret.learnt),
    "caret::predict.preProcess": Ported(caret.predict),
    "caret::train": Ported(caret.train, caret.search),
    "caret::predict.train": Ported(caret.predict),
    "rsample::initial_split": Ported("packages.rsample.initial_split", _training_sets),
    "rsample::vfold_cv": Ported("packages.rsample.vfold_cv", _training_sets),
    "rsample::bootstraps": Ported("packages.rsample.bootstraps", _training_sets),
}
