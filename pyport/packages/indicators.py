"""Columns of 0 and 1, as R's integers."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def indicator(
    found: NDArray[np.bool_], unknown: NDArray[np.bool_] | None = None
) -> pd.arrays.IntegerArray:
    mask = np.zeros(len(found), bool) if unknown is None else unknown.copy()
    return pd.arrays.IntegerArray(found.astype(np.int32), mask)
