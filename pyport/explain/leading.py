"""The script's partial-dependence loop, for the most important feature."""

import numpy as np
import pandas as pd

from pyport.boosting import Dataset, Model
from pyport.design.assembly import assemble
from pyport.design.inputs import column_values
from pyport.rbase import summaries

GRID_STEPS = 30


def leading_curve(
    model: Model, importance: pd.DataFrame, table: pd.DataFrame, data: Dataset
) -> pd.DataFrame:
    """The mean prediction as the column behind the most important feature takes each value.

    `table` holds the training rows that `data` encodes. The columns are `feature`, `value` and
    `prediction`, or a column per class or quantile in the place of `prediction`. There are no
    rows if the model uses no column.
    """
    encoding = model.encoding
    assert encoding is not None
    sources = [name for feature in importance.index for name in encoding.sources[feature]]
    if not sources:
        return pd.DataFrame(columns=["feature", "value", *model.output_names])
    (column,) = (column for column in encoding.columns if column.name == sources[0])
    values = dict(column_values(table, encoding.columns, "error"))
    observed = values[column.name]
    if column.levels is None:
        low, high = np.nanmin(observed), np.nanmax(observed)
        grid = summaries.seq(low, high, (high - low) / GRID_STEPS)
    else:
        grid = np.arange(len(column.levels), dtype=observed.dtype)
    means = []
    for point in grid:
        values[column.name] = np.full(len(table), point)
        matrix = assemble(encoding.terms, values, len(table), dense=encoding.dense)
        predictions = model.predict(matrix, base_margin=data.base_margin).reshape(len(table), -1)
        if model.objective == "multi:softmax":  # the share of rows that each class wins
            predictions = predictions == np.arange(len(model.class_names))
        means.append([summaries.mean(output) for output in predictions.T])
    curve = pd.DataFrame({"feature": column.name, "value": column.levels or grid})
    return pd.concat([curve, pd.DataFrame(means, columns=model.output_names)], axis=1)
