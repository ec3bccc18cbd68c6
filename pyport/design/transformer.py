"""R's model matrices as a step of a scikit-learn pipeline."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from pyport.design.formula import formula_response
from pyport.design.inputs import with_r_names
from pyport.design.matrices import encode_table
from pyport.design.options import EncodeOptions, Encoder, Unseen
from pyport.errors import InputError, check_choice
from pyport.rbase.collation import Collation


class ModelMatrixEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Learn an `Encoding` from one DataFrame and apply it to others, by column name.

    `encoder`, `formula` and `collation` are as in `EncodeOptions`, and `unseen` is as in
    `Encoding.encode`. A transformer cannot drop rows, so incomplete ones are kept, as under
    `na.pass`. The formula's left side need not be among the columns.

    The sparse encoders give a `csr_array`, and `model.matrix` and `data.matrix` a NumPy array.

    Attributes:
        encoding_: The fitted `Encoding`.
    """

    def __init__(
        self,
        *,
        encoder: Encoder = "one-hot",
        formula: str | None = None,
        collation: Collation = "icu",
        unseen: Unseen = "error",
    ) -> None:
        self.encoder = encoder
        self.formula = formula
        self.collation = collation
        self.unseen = unseen

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        """Learn the columns of `X` and their levels."""
        self._fit(X)
        return self

    def fit_transform(self, X: pd.DataFrame, y: object = None) -> csr_array | NDArray[np.float64]:
        """Learn the encoding of `X`, and give its matrix."""
        return self._output(self._fit(X))

    def transform(self, X: pd.DataFrame) -> csr_array | NDArray[np.float64]:
        """Encode `X`, with a row for each of its rows."""
        check_is_fitted(self)
        return self._output(self.encoding_.encode(X, unseen=self.unseen))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """R's names for the matrix's columns. `input_features` must be the names seen in `fit`."""
        check_is_fitted(self)
        seen: Any = getattr(self, "feature_names_in_", input_features)
        if input_features is not None and not np.array_equal(input_features, seen):
            raise InputError("input_features is not equal to feature_names_in_; leave it out")
        return np.array(self.encoding_.feature_names, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def _fit(self, table: pd.DataFrame) -> csr_array:
        check_choice("unseen", self.unseen, Unseen)
        options = EncodeOptions(
            encoder=self.encoder, formula=self.formula, na_action="pass", collation=self.collation
        )
        if options.formula is not None and _lacks_response(table, options.formula):
            options = replace(options, formula="~" + options.formula.partition("~")[2])
        fitted = encode_table(table, options)
        validate_data(self, table, skip_check_array=True)
        self.encoding_ = fitted.encoding
        return fitted.matrix

    def _output(self, matrix: csr_array) -> csr_array | NDArray[np.float64]:
        return matrix.data.reshape(matrix.shape) if self.encoding_.dense else matrix


def _lacks_response(table: pd.DataFrame, formula: str) -> bool:
    """Whether the left side is absent, as it is when scikit-learn passes the target apart."""
    return formula_response(formula) not in [*with_r_names(table).columns, *table.columns]
