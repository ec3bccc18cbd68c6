"""Factors and model matrices, as R builds them."""

from typing import TYPE_CHECKING, Any

from pyport.design.encoding import Encoding
from pyport.design.factors import as_factor
from pyport.design.formula import formula_for_r, formula_response
from pyport.design.matrices import (
    ModelMatrix,
    data_matrix,
    encode_table,
    model_matrix,
    sparse_model_matrix,
)
from pyport.design.options import EncodeOptions, Unseen
from pyport.design.terms import Column

if TYPE_CHECKING:
    from pyport.design.transformer import ModelMatrixEncoder

__all__ = [
    "Column",
    "EncodeOptions",
    "Encoding",
    "ModelMatrix",
    "ModelMatrixEncoder",
    "Unseen",
    "as_factor",
    "data_matrix",
    "encode_table",
    "formula_for_r",
    "formula_response",
    "model_matrix",
    "sparse_model_matrix",
]


def __getattr__(name: str) -> Any:
    if name == "ModelMatrixEncoder":  # scikit-learn takes a second to load
        from pyport.design.transformer import ModelMatrixEncoder

        return ModelMatrixEncoder
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
