"""R's `predict(model, data, predcontrib = TRUE)`."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from pyport.boosting import Model
from pyport.boosting.contributions import MAX_VALUES, contributions
from pyport.boosting.model import NewData
from pyport.design import Unseen
from pyport.errors import InputError, warn
from pyport.explain.ranking import column_shares
from pyport.wording import option

_MAX_WRITTEN = 20_000_000
_VALUES_AT_ONCE = 2**22


def shap_values(
    model: Model,
    data: NewData,
    *,
    by_column: bool = False,
    base_margin: ArrayLike | None = None,
    unseen: Unseen = "error",
) -> pd.DataFrame:
    """What each feature adds to each row's margin. The last column is the baseline.

    The index is `row`, the position from 0; with several classes or quantiles it is `output` and
    `row`. With `by_column`, features are summed to the table's columns, and an interaction is
    divided evenly among its columns.
    """
    matrix, offsets = model.inputs(data, base_margin=base_margin, unseen=unseen)
    n_rows, outputs = matrix.shape[0], model.output_names
    names, shares = _by_column(model) if by_column else (model.feature_names, None)
    if (size := n_rows * len(outputs) * (len(names) + 1)) > MAX_VALUES:
        remedy = "use fewer rows" + ("" if by_column else ", or sum to the table's columns")
        raise InputError(
            f"the SHAP table would hold {size:,} values, and the limit is {MAX_VALUES:,}; {remedy}"
        )
    values = np.empty((len(outputs), n_rows, len(names) + 1))
    step = _VALUES_AT_ONCE // (len(outputs) * matrix.shape[1]) + 1
    for start in range(0, n_rows, step):
        rows = slice(start, start + step)
        own = None if offsets is None else offsets[rows]
        batch = contributions(model.booster, matrix[rows], own, model.iteration_range()[1])
        for output, table in enumerate(batch.swapaxes(0, 1)):
            values[output, rows] = table if shares is None else table @ shares
    index = pd.MultiIndex.from_product([outputs, range(n_rows)], names=["output", "row"])
    return pd.DataFrame(
        values.reshape(len(index), len(names) + 1),
        index if len(outputs) > 1 else pd.RangeIndex(n_rows, name="row"),
        [*names, model.release.baseline_column],
    )


def shap_tables(
    model: Model, table: pd.DataFrame, unseen: Unseen
) -> tuple[pd.DataFrame | None, pd.DataFrame]:
    """The values by feature, unless there are too many to write, and the values by column."""
    size = len(table) * len(model.output_names) * len(model.feature_names)
    if size > _MAX_WRITTEN:
        warn(
            f"R's SHAP table would hold {size:,} values, so only its sums by column are given; "
            f"use {option('sample')} for both"
        )
        return None, shap_values(model, table, by_column=True, unseen=unseen)
    values = shap_values(model, table, unseen=unseen)
    names, shares = _by_column(model)
    return values, pd.DataFrame(
        values.to_numpy() @ shares, values.index, [*names, values.columns[-1]]
    )


def _by_column(model: Model) -> tuple[tuple[str, ...], sparse.csr_array]:
    if model.encoding is None:
        raise InputError("this model was trained on a bare matrix, so it knows no columns")
    # A formula's intercept belongs to no column, so it joins the baseline.
    constant = np.array([[not names] for names in model.encoding.sources], dtype=float)
    blocks = [[column_shares(model.encoding), constant], [None, np.ones((1, 1))]]
    return tuple(model.encoding.kinds), sparse.block_array(blocks, format="csr")
