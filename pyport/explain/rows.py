"""A table's rows as an encoding reads them. Only this module knows how matrices are assembled."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pyport.design import Column, Encoding, Unseen
from pyport.design.assembly import assemble
from pyport.design.inputs import column_values
from pyport.design.terms import Part, term_width

Values: TypeAlias = Mapping[str, NDArray[Any]]
"""Arrays of one length: for each column its numbers, or its level codes with -1 for NA."""


def length(values: Values) -> int:
    return len(next(iter(values.values())))


def take(values: Values, positions: slice | NDArray[np.intp]) -> Values:
    return {name: column[positions] for name, column in values.items()}


def read_values(table: pd.DataFrame, columns: Collection[Column], unseen: Unseen) -> Values:
    return column_values(table, list(columns), unseen)


@dataclass(frozen=True)
class Layout:
    """Where an encoding puts each column."""

    encoding: Encoding
    starts: tuple[int, ...]
    """Each term's first feature, and then the number of features."""

    @classmethod
    def of(cls, encoding: Encoding) -> Self:
        return cls(encoding, (0, *np.cumsum([term_width(t) for t in encoding.terms]).tolist()))

    def matrix(self, values: Values) -> csr_array:
        return assemble(self.encoding.terms, values, length(values), dense=self.encoding.dense)

    def features(self, names: Collection[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The features made of these columns alone, and those that mix them with others."""
        own, mixed = [np.arange(0)], [np.arange(0)]
        for term, start, stop in zip(
            self.encoding.terms, self.starts, self.starts[1:], strict=False
        ):
            among = [part.column.name in names for part in term]
            if any(among):
                (own if all(among) else mixed).append(np.arange(start, stop))
        return np.concatenate(own), np.concatenate(mixed)

    def own_matrix(self, values: Values) -> csr_array:
        """The matrix of a few columns: the features made of them alone, in their usual places."""
        terms = [t for t in self.encoding.terms if t and all(p.column.name in values for p in t)]
        own = assemble(terms, values, length(values), dense=self.encoding.dense)
        places = self.features(values)[0][own.indices]
        return csr_array((own.data, places, own.indptr), shape=(length(values), self.starts[-1]))

    def part(self, feature: int) -> tuple[Part, int] | None:
        """The coded column behind a feature, and the feature's place in it. A product has none."""
        position = int(np.searchsorted(self.starts, feature, side="right")) - 1
        term = self.encoding.terms[position]
        return (term[0], feature - self.starts[position]) if len(term) == 1 else None
