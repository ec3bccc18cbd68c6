"""What `xgb.DMatrix` holds: a matrix with its labels, weights and offsets."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
import xgboost as xgb
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from pyport.design import Encoding, ModelMatrix, as_factor
from pyport.errors import InputError
from pyport.reading import as_numeric, column_kind

Floats = NDArray[np.float64]
Matrix: TypeAlias = ModelMatrix | sparse.sparray | sparse.spmatrix | NDArray[Any]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows to train or evaluate on. Make one with `xgb_dmatrix`.

    xgboost sees the matrix's stored entries, and takes the rest for missing. The vectors are
    rounded to single precision, as `getinfo` returns them in R.
    """

    matrix: sparse.csr_array
    feature_names: tuple[str, ...]
    label: Floats
    weight: Floats | None = None
    base_margin: Floats | None = None
    classes: tuple[str, ...] | None = None
    encoding: Encoding | None = None

    def __len__(self) -> int:
        return len(self.label)

    @cached_property
    def targets(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The labels and the weights, which are 1 by default, in single precision."""
        weight = np.ones(len(self)) if self.weight is None else self.weight
        return self.label.astype(np.float32), weight.astype(np.float32)

    def take(self, rows: ArrayLike) -> Self:
        """The rows at these 0-based positions, in this order."""
        rows = np.asarray(rows)
        return replace(
            self,
            matrix=self.matrix[rows],
            label=self.label[rows],
            weight=None if self.weight is None else self.weight[rows],
            base_margin=None if self.base_margin is None else self.base_margin[rows],
        )

    def to_xgboost(self) -> xgb.DMatrix:
        """The same rows as xgboost's own type."""
        return xgb.DMatrix(
            self.matrix, self.label, weight=self.weight, base_margin=self.base_margin, nthread=1
        )


def xgb_dmatrix(
    data: Matrix,
    label: ArrayLike,
    *,
    weight: ArrayLike | None = None,
    base_margin: ArrayLike | None = None,
    feature_names: list[str] | tuple[str, ...] | None = None,
) -> Dataset:
    """R's `xgb.DMatrix`.

    As in R, a zero is a value in a dense array, whereas an entry that a sparse matrix leaves
    out is missing. Text, logical or categorical labels become classes in R's level order. With
    a `ModelMatrix` that dropped rows, the vectors may be as long as the table or as the matrix.
    """
    matrix = stored_entries(data)
    n_rows, n_features = matrix.shape
    if n_rows == 0 or n_features == 0:
        raise InputError(f"cannot train on a matrix of {n_rows} rows and {n_features} columns")
    encoding = data.encoding if isinstance(data, ModelMatrix) else None
    if feature_names is None:
        feature_names = encoding.feature_names if encoding else default_names(n_features)
    if len(feature_names) != n_features:
        raise InputError(f"{len(feature_names)} feature names for {n_features} columns")

    def per_row(values: ArrayLike, name: str) -> Floats:
        vector = single_precision(values, name)
        if isinstance(data, ModelMatrix) and n_rows < len(vector) > data.rows[-1]:
            vector = vector[data.rows]
        return checked_rows(vector, name, n_rows)

    codes, classes = _class_codes(label)
    weights = None if weight is None else per_row(weight, "weight")
    if weights is not None and ((weights < 0).any() or not weights.any()):
        raise InputError("weights must not be negative, nor all zero")
    return Dataset(
        matrix,
        tuple(feature_names),
        per_row(codes, "label"),
        weights,
        None if base_margin is None else per_row(base_margin, "offset"),
        classes,
        encoding,
    )


def default_names(n_features: int) -> tuple[str, ...]:
    """What xgboost calls columns that have no names."""
    return tuple(f"f{column}" for column in range(n_features))


def stored_entries(data: Matrix) -> sparse.csr_array:
    """Any matrix as one whose stored entries are what xgboost is to see."""
    if isinstance(data, ModelMatrix):
        matrix = data.matrix
    elif sparse.issparse(data):
        matrix = sparse.csr_array(data, dtype=np.float64).sorted_indices()
    else:
        try:
            dense = np.asarray(data, dtype=np.float64)
            matrix = sparse.csr_array(np.ones(dense.shape, dtype=bool), dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError("not a numeric matrix; encode the table first") from error
        matrix.data = dense.ravel()
    if matrix.ndim != 2:
        raise InputError("a matrix needs two dimensions")
    if (np.abs(matrix.data) > np.finfo(np.float32).max).any():
        raise InputError("the matrix has values that are infinite in single precision; remove them")
    return matrix


def single_precision(values: ArrayLike, name: str) -> Floats:
    """Numbers as xgboost stores them."""
    try:
        with np.errstate(over="ignore"):
            return np.asarray(values, dtype=np.float64).astype(np.float32).astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"the {name} must be numeric") from error


def checked_rows(values: Floats, name: str, n_rows: int) -> Floats:
    """`values`, if there is a finite one for each row."""
    if values.shape[:1] != (n_rows,):
        raise InputError(f"the {name} has {values.size} values for {n_rows} rows")
    bad = np.flatnonzero(~np.isfinite(values).reshape(n_rows, -1).all(axis=1))
    if len(bad):
        raise InputError(
            f"the {name} is missing or infinite in {len(bad)} of {n_rows} rows, first in row "
            f"{bad[0] + 1}; fill or remove those rows"
        )
    return values


def _class_codes(label: ArrayLike) -> tuple[Floats, tuple[str, ...] | None]:
    if np.ndim(label) != 1:
        raise InputError("the label must be one value per row")
    column = pd.Series(label)
    if column_kind(column) not in ("text", "logical"):
        return as_numeric(column), None
    factor = as_factor(column)
    return np.where(factor.codes < 0, np.nan, factor.codes), tuple(map(str, factor.categories))
