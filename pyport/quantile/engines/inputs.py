"""Complete, standardised inputs, for the engines that take no missing values."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pyport.errors import InputError
from pyport.quantile.engines.base import Floats, Rows, StoredFiles, pack, unpack

Singles = NDArray[np.float32]

MAX_CELLS = 200_000_000


@dataclass(frozen=True, eq=False)
class Inputs:
    """Fills a gap with the column's median, flags it in a column of its own, and standardises.

    Values are held to the training range, so that one wild input cannot carry a linear term or
    a network far away. Columns with a single entry, as an identifier's are, are left out.
    """

    columns: Rows
    flagged: NDArray[np.bool_]
    fill: Floats
    low: Floats
    high: Floats
    centre: Floats
    spread: Floats

    @classmethod
    def learn(cls, matrix: csr_array) -> Self:
        entries = np.bincount(matrix.indices[matrix.data != 0], minlength=matrix.shape[1])
        columns = np.flatnonzero(entries >= min(2, entries.max()))
        if matrix.shape[0] * len(columns) > MAX_CELLS:
            raise InputError(
                f"{matrix.shape[0]:,} rows of {len(columns):,} columns are past this engine's "
                f"limit of {MAX_CELLS:,} cells; drop columns, or use the xgboost or lightgbm engine"
            )
        values = matrix[:, columns].toarray()
        missing = np.isnan(values)
        flagged, fill = missing.any(axis=0), np.zeros(len(columns))
        for column in np.flatnonzero(flagged & ~missing.all(axis=0)):
            fill[column] = np.nanmedian(values[:, column])
        np.copyto(values, fill, where=missing)
        low, high = values.min(axis=0), values.max(axis=0)
        # An indicator keeps its unit: dividing by a rare level's small sd would magnify it.
        spread = np.where(((values == low) | (values == high)).all(axis=0), high - low, 0)
        spread = np.where(spread > 0, spread, np.where(low < high, values.std(axis=0), 1))
        return cls(columns, flagged, fill, low, high, values.mean(axis=0), spread)

    def __call__(self, matrix: csr_array) -> Singles:
        values = matrix[:, self.columns].toarray()
        missing = np.isnan(values)
        np.copyto(values, self.fill, where=missing)
        values.clip(self.low, self.high, out=values)
        values -= self.centre
        values /= self.spread
        return np.hstack([values, missing[:, self.flagged]], dtype=np.float32)

    def parts(self) -> dict[str, bytes]:
        return pack({f"inputs/{field.name}": getattr(self, field.name) for field in fields(self)})

    @classmethod
    def load(cls, parts: StoredFiles) -> Self:
        return cls(*(unpack(parts, f"inputs/{field.name}") for field in fields(cls)))
