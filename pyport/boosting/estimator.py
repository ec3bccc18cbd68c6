"""What scikit-learn asks of a fitted estimator, without importing it."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pyport.boosting.dataset import Floats
from pyport.design import Unseen
from pyport.errors import InputError
from pyport.rbase.factors import LOGICAL_LEVELS, level_text

if TYPE_CHECKING:
    from pyport.boosting.model import Model, NewData

_Frozen = TypeVar("_Frozen")

_WITH_PROBABILITIES = ("binary:logistic", "multi:softprob")
_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)


class Estimator:
    """The part of `Model` that names classes, and that lets it end a `Pipeline`."""

    @property
    def classes_(self) -> NDArray[Any]:
        """A classifier's classes, sorted, because scikit-learn's metrics take that for granted.

        They are integers or booleans if all are spelt so, since pandas reads such labels that way.
        """
        if not self._classifies:
            raise AttributeError("this model is not a classifier, so it has no classes_")
        return np.sort(self._labels)

    def predict_proba(self, data: "NewData", *, unseen: Unseen = "error") -> Floats:
        """Each row's probability of each class, in the order of `classes_`."""
        return self._probabilities(data, unseen)[:, np.argsort(self._labels)]

    def predict_class(self, data: "NewData", *, unseen: Unseen = "error") -> NDArray[Any]:
        """Each row's likeliest class. Of two, it is the positive one from a probability of 0.5."""
        if self._model.objective == "multi:softmax":
            return self._labels[self._model.predict(data, unseen=unseen).astype(int)]
        chances = self._probabilities(data, unseen)
        if self._model.ensemble.n_outputs == 1:
            return self._labels[(chances[:, 1] >= 0.5).astype(int)]
        return self._labels[chances.argmax(axis=1)]

    def score(self, X: "NewData", y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """A classifier's accuracy, or any other model's R squared."""
        predicted = self.predict_class(X) if self._classifies else self._model.predict(X)
        if np.shape(y) != predicted.shape or pd.isna(np.asarray(y)).any():
            raise InputError("y needs a value for each prediction, and none may be missing")
        weights = None if sample_weight is None else np.asarray(sample_weight, np.float64)
        if self._classifies:
            names = np.array([level_text(label) for label in np.asarray(y).tolist()])
            if strangers := sorted(set(names.tolist()) - set(self._model.class_names)):
                known = ", ".join(self._model.class_names)
                raise InputError(f"y has the class {strangers[0]!r}; the model's are {known}")
            hits = names == [level_text(label) for label in predicted.tolist()]
            return float(np.average(hits, weights=weights))
        truth = np.asarray(y, np.float64)
        errors, spread = (
            np.average((truth - guess) ** 2, axis=0, weights=weights)
            for guess in (predicted, np.average(truth, axis=0, weights=weights))
        )
        return float(np.mean(1 - errors / spread))

    def fit(self, X: object, y: object = None) -> Self:
        """Do nothing. The model stays as it was trained, like scikit-learn's `FrozenEstimator`."""
        return self

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, RegressorTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier" if self._classifies else "regressor",
            target_tags=TargetTags(required=False),
            classifier_tags=ClassifierTags() if self._classifies else None,
            regressor_tags=None if self._classifies else RegressorTags(),
            input_tags=InputTags(allow_nan=True, categorical=True, string=True, sparse=True),
        )

    @property
    def _model(self) -> "Model":
        return cast("Model", self)

    @property
    def _classifies(self) -> bool:
        model = self._model
        return bool(model.levels) or model.objective in (*_WITH_PROBABILITIES, "multi:softmax")

    @property
    def _labels(self) -> NDArray[Any]:
        """The classes in the order of xgboost's labels."""
        names = self._model.class_names
        if all(map(_INTEGER.fullmatch, names)):
            return np.array([int(name) for name in names])
        if set(names) == set(LOGICAL_LEVELS):
            return np.array([name == "TRUE" for name in names])
        return np.array(names, dtype=object)

    def _probabilities(self, data: "NewData", unseen: Unseen) -> Floats:
        """By row, and by class in the order of xgboost's labels."""
        model = self._model
        if model.levels:
            order = [model.levels.index(name) for name in model.class_names]
            return model.predict(data, unseen=unseen)[:, order]
        if model.objective not in _WITH_PROBABILITIES or len(model.output_names) not in (
            1,
            model.ensemble.n_classes,
        ):
            raise InputError(f"this {model.objective} model gives no probabilities; use predict")
        return by_class(model.predict(data, unseen=unseen))


def taking_notes(frozen: type[_Frozen]) -> type[_Frozen]:
    """Let a frozen dataclass take the private notes that a `Pipeline` pins on a step in `fit`."""

    def guarded(method: str) -> Callable[..., None]:
        refuse, allow = getattr(frozen, method), getattr(object, method)

        def change(self: Any, name: str, *value: object) -> None:
            is_note = name.startswith("_") and name not in self.__dataclass_fields__
            (allow if is_note else refuse)(self, name, *value)

        return change

    for method in ("__setattr__", "__delattr__"):
        setattr(frozen, method, guarded(method))
    return frozen


def by_class(probabilities: Floats) -> Floats:
    """A column for each label, for two as well. R's packages subtract in double precision."""
    if probabilities.ndim == 2:
        return probabilities
    return np.stack([1 - probabilities, probabilities], axis=1)
