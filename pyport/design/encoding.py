"""A frozen encoding: all that is needed to give new rows the training matrix's columns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import pandas as pd
from scipy.sparse import csr_array

from pyport.design import storage
from pyport.design.assembly import assemble
from pyport.design.inputs import column_values
from pyport.design.options import Unseen
from pyport.design.terms import Column, Term, term_names, term_width
from pyport.errors import check_choice
from pyport.rbase.kinds import Kind
from pyport.reading import Reader


@dataclass(frozen=True)
class Encoding:
    """How a table became a matrix. `encode_table` makes one, whichever the encoder.

    Attributes:
        columns: The input columns that it uses, in the training table's order.
        terms: The products of coded columns that give the features, in order.
        dense: Whether every cell is stored, so that xgboost sees a zero as a value.
        integer: Whether R's matrix is of type integer, as `data.matrix` makes it from factors,
            logicals and integer columns alone. R xgboost 1.7 reads its NA as -2147483648.
        reader: How the table was read, which decides what counts as a level or as missing.
    """

    columns: tuple[Column, ...] = field(repr=False)
    terms: tuple[Term, ...] = field(repr=False)
    dense: bool
    integer: bool = False
    reader: Reader = "readr"

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """R's column names for the matrix. They can repeat."""
        return tuple(name for term in self.terms for name in term_names(term))

    @cached_property
    def sources(self) -> tuple[tuple[str, ...], ...]:
        """For each feature, the input columns that it is computed from. An intercept has none."""
        sources: list[tuple[str, ...]] = []
        for term in self.terms:
            sources += [tuple(part.column.name for part in term)] * term_width(term)
        return tuple(sources)

    @property
    def kinds(self) -> dict[str, Kind]:
        """What each input column holds, so that `read_table` need not guess on new data."""
        return {column.name: column.kind for column in self.columns}

    def encode(self, table: pd.DataFrame, *, unseen: Unseen = "error") -> csr_array:
        """Encode every row of `table`, complete or not. Columns are found by name.

        A level that training did not have is an error, or NA if `unseen` is "missing".
        """
        check_choice("unseen", unseen, Unseen)
        values = column_values(table, self.columns, unseen)
        return assemble(self.terms, values, len(table), dense=self.dense)

    def to_json(self) -> str:
        """The encoding as versioned JSON, without loss."""
        return storage.dumps(self.columns, self.terms, self.dense, self.integer, self.reader)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Read what `to_json` wrote. Damaged text, or a newer format, is an `InputError`."""
        return cls(*storage.loads(text))
