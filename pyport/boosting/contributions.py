"""SHAP values, which the xgboost library computes."""

from typing import TYPE_CHECKING

from scipy.sparse import csr_array

from pyport.boosting.dataset import Floats
from pyport.errors import InputError
from pyport.trees.nodes import Singles

if TYPE_CHECKING:
    import xgboost as xgb

MAX_VALUES = 200_000_000


def contributions(
    booster: "xgb.Booster",
    matrix: csr_array,
    offsets: Floats | None,
    rounds: int,
    *,
    approximate: bool = False,
    pairs: bool = False,
) -> Singles:
    """By row, output and feature, or pair of features, from the first `rounds` or, if 0, all."""
    import xgboost as xgb

    from pyport.boosting.parameters import xgboost_errors

    n_rows, n_features = matrix.shape
    if (size := n_rows * (n_features + 1) ** (1 + pairs)) > MAX_VALUES:
        raise InputError(
            f"each output would have {size:,} SHAP values, and the limit is {MAX_VALUES:,}; "
            "use fewer rows"
        )
    with xgboost_errors():
        return booster.predict(
            xgb.DMatrix(matrix, base_margin=offsets),
            pred_contribs=not pairs,
            pred_interactions=pairs,
            approx_contribs=approximate,
            iteration_range=(0, rounds),
            validate_features=False,
            strict_shape=True,
        )
