"""From the matrix's features back to the table's columns."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pyport.boosting import Model, xgb_importance
from pyport.design import Encoding


def column_shares(encoding: Encoding) -> csr_array:
    """Each feature's share in each column. An interaction is divided evenly among its columns."""
    place = {column.name: number for number, column in enumerate(encoding.columns)}
    counts = np.array([len(names) for names in encoding.sources])
    columns = [place[name] for names in encoding.sources for name in names]
    return csr_array(
        (1 / counts.repeat(counts), columns, np.append(0, counts.cumsum())),
        shape=(len(counts), len(place)),
    )


def column_importance(model: Model) -> pd.Series:
    """Each column's share of the gain, or of a linear booster's absolute weights, largest first."""
    assert model.encoding is not None
    importance = xgb_importance(model)
    scores = importance["Weight" if model.is_linear else "Gain"].abs()
    by_feature = np.bincount(importance.index.to_numpy(int), scores, len(model.feature_names))
    totals = by_feature @ column_shares(model.encoding)
    names = [column.name for column in model.encoding.columns]
    return pd.Series(totals / (totals.sum() or 1), names).sort_values(
        ascending=False, kind="stable"
    )
