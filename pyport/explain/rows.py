"""A table's rows as an encoding reads them. Only this module knows how matrices are assembled."""

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pyport.boosting import Model
from pyport.boosting.matrices import as_seen
from pyport.design import Column, Encoding, Unseen
from pyport.design.encoding import matrix_of, restricted
from pyport.design.inputs import column_values
from pyport.design.terms import Part, term_width
from pyport.rbase.releases import Release

Values: TypeAlias = Mapping[str, NDArray[Any]]
"""Arrays of one length: for each column its numbers, or its level codes with -1 for NA."""


def length(values: Values) -> int:
    return len(next(iter(values.values())))


def take(values: Values, positions: slice | NDArray[np.intp]) -> Values:
    return {name: column[positions] for name, column in values.items()}


def read_values(table: pd.DataFrame, columns: Collection[Column], unseen: Unseen) -> Values:
    return column_values(table, list(columns), unseen)


@dataclass(frozen=True)
class FeatureLayout:
    """Where a model's encoding puts each column, and what xgboost sees there."""

    encoding: Encoding
    release: Release
    starts: tuple[int, ...]
    """Each term's first feature, and then the number of features."""

    @classmethod
    def of(cls, model: Model) -> Self:
        assert model.encoding is not None
        ends = np.cumsum([term_width(term) for term in model.encoding.terms]).tolist()
        return cls(model.encoding, model.release, (0, *ends))

    def matrix(self, values: Values) -> csr_array:
        return self._assembled(self.encoding, values)

    def _assembled(self, encoding: Encoding, values: Values) -> csr_array:
        return as_seen(matrix_of(encoding, values, length(values)), encoding, self.release)

    def features(self, names: Collection[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The features made of these columns alone, and those that mix them with others."""
        own, mixed = [np.arange(0)], [np.arange(0)]
        for start, stop in itertools.pairwise(self.starts):
            among = [name in names for name in self.encoding.sources[start]] if stop > start else []
            if any(among):
                (own if all(among) else mixed).append(np.arange(start, stop))
        return np.concatenate(own), np.concatenate(mixed)

    def own_matrix(self, values: Values) -> csr_array:
        """The matrix of a few columns: the features made of them alone, in their usual places."""
        own = self._assembled(restricted(self.encoding, values), values)
        places = self.features(values)[0][own.indices]
        return csr_array((own.data, places, own.indptr), shape=(length(values), self.starts[-1]))

    def part(self, feature: int) -> tuple[Part, int] | None:
        """The coded column behind a feature, and the feature's place in it. A product has none."""
        position = int(np.searchsorted(self.starts, feature, side="right")) - 1
        term = self.encoding.terms[position]
        return (term[0], feature - self.starts[position]) if len(term) == 1 else None
