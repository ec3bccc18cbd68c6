"""What a call gave xgboost, on each side: the matrix column by column, and its vectors."""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from pyport.boosting import Dataset
from pyport.boosting.matrices import default_names
from pyport.stages.differences import ABSENT, Difference
from pyport.verify.port.causes import Cause, extent, sample_rows
from pyport.verify.port.traps import COLUMN_ORDER, ENCODING, SPARSE_ZEROS
from pyport.verify.port.values import Column
from pyport.verify.source import name_key
from pyport.wording import listed

ROWS = ""
"""As a suspect: the choice of rows, and no column."""


class Mismatch(NamedTuple):
    difference: Difference
    cause: Cause
    suspects: Sequence[str] | None


class Seen:
    """A dataset as xgboost sees it: in single precision, and with NA as no entry at all."""

    def __init__(self, data: Dataset) -> None:
        matrix = sparse.csc_array(data.matrix).astype(np.float32)
        known = ~np.isnan(matrix.data)
        starts = np.append(0, np.cumsum(known))[matrix.indptr]
        # Adding zero drops the sign of a zero, which no split can see.
        entries = (matrix.data[known] + np.float32(0), matrix.indices[known], starts)
        self.matrix = sparse.csc_array(entries, matrix.shape).sorted_indices()
        self.rows, self.width = map(int, matrix.shape)
        self.names = data.feature_names
        self.is_named = self.names != default_names(self.width)
        vectors = {"label": data.label, "weight": data.weight, "base_margin": data.base_margin}
        self.vectors = {
            name: np.ravel(values).astype(np.float32) + np.float32(0)
            for name, values in vectors.items()
            if values is not None and (name != "weight" or (values != 1).any())
        }

    @cached_property
    def marks(self) -> list[bytes]:
        """A hash of each column."""
        matrix = self.matrix
        return [
            hashlib.sha1(
                matrix.indices[start:end].astype(np.int64).tobytes()
                + matrix.data[start:end].tobytes()
            ).digest()
            for start, end in itertools.pairwise(matrix.indptr)
        ]

    def digest(self, vectors: Sequence[str]) -> bytes:
        held = (
            name.encode() + self.vectors[name].tobytes() for name in vectors if name in self.vectors
        )
        return hashlib.sha256(b"".join([str(self.rows).encode(), *self.marks, *held])).digest()

    def has_rows_of(self, other: "Seen") -> bool:
        """Whether the labels, or a good share of the columns, show the rows to be the same."""
        if self.rows != other.rows:
            return False
        labels = [each.vectors.get("label", ()) for each in (self, other)]
        if len(np.unique(labels[0])) > 1 and np.array_equal(labels[0], labels[1]):
            return True
        return 2 * len(set(self.marks).intersection(other.marks)) >= len(set(self.marks))

    def column(self, position: int) -> Column:
        values = np.full(self.rows, np.nan, np.float32)
        entries = slice(*self.matrix.indptr[position : position + 2])
        values[self.matrix.indices[entries]] = self.matrix.data[entries]
        return _shortest(self.names[position], values)

    def vector(self, name: str) -> Column:
        default = np.full(self.rows, 1 if name == "weight" else np.nan, np.float32)
        return _shortest(name, self.vectors.get(name, default))


def _shortest(name: str, values: np.ndarray) -> Column:
    """With the fewest digits that tell single-precision numbers apart."""
    return Column(name, pd.Series(values.astype(str).astype(np.float64)))


def other_data(r: Seen, python: Seen, vectors: Sequence[str], what: str) -> Mismatch | None:
    """The first way in which two datasets differ, with every column that does as a suspect."""
    if r.rows != python.rows:
        summary = f"{what} has {r.rows:,} rows in R and {python.rows:,} in Python"
        sizes = Difference("size", "rows", str(r.rows), str(python.rows), 1, 1)
        return Mismatch(sizes, Cause(summary), [ROWS])
    if r.width != python.width:
        return _other_columns(r, python, what)
    unequal = [at for at in range(r.width) if r.marks[at] != python.marks[at]]
    if unequal and sorted(r.marks) == sorted(python.marks):
        at, name = unequal[0], r.names[unequal[0]]
        there = next(other for other in unequal if python.marks[other] == r.marks[at])
        summary = f"`{name}` is column {at + 1} of {what} in R and column {there + 1} in Python"
        names = repr(name), repr(python.names[at])
        order = Difference("features", f"column {at + 1}", *names, len(unequal), r.width)
        suspects = [r.names[at] for at in unequal]
        return Mismatch(order, Cause(summary, name, trap=str(COLUMN_ORDER)), suspects)
    others = [
        name
        for name in vectors
        if not np.array_equal(r.vectors.get(name, ()), python.vectors.get(name, ()))
    ]
    if not (unequal or others):
        return None
    suspects = [*(r.names[at] for at in unequal), *others]
    ours, theirs = next(_pairs(r, python, unequal, others))
    flags = ours.unequal(theirs) if len(ours) == len(theirs) else np.ones(1, bool)
    zeros = unequal and not (ours.cells.fillna(0) != theirs.cells.fillna(0)).any()
    more = f", as do {listed(suspects[1:], 3)}" if suspects[1:] else ""
    cause = Cause(
        f"`{ours.name}` of {what} {extent(ours, theirs, flags)}{more}",
        ours.name,
        rows=sample_rows(ours, theirs, flags),
        trap=str(SPARSE_ZEROS) if zeros else None,
    )
    row = int(flags.argmax())
    place, shown = f"row {row + 1}, {ours.name}", (ours.shown(row), theirs.shown(row))
    difference = Difference("column", place, *shown, int(flags.sum()), len(flags))
    return Mismatch(difference, cause, suspects if r.is_named or not unequal else None)


def _pairs(
    r: Seen, python: Seen, positions: Sequence[int], vectors: Sequence[str]
) -> Iterator[tuple[Column, Column]]:
    yield from ((r.column(at), python.column(at)) for at in positions)
    yield from ((r.vector(name), python.vector(name)) for name in vectors)


def _other_columns(r: Seen, python: Seen, what: str) -> Mismatch:
    def only(one: Seen, other: Seen) -> list[str]:
        keys, marks = set(map(name_key, other.names)), set(other.marks)
        pairs = zip(one.names, one.marks, strict=True)
        by_name = one.is_named and other.is_named
        return [n for n, mark in pairs if not (name_key(n) in keys if by_name else mark in marks)]

    sides = {"R": only(r, python), "Python": only(python, r)}
    summary = f"{what} has {r.width:,} columns in R and {python.width:,} in Python"
    for side, names in sides.items():
        summary += f"; only {side} has {listed([f'`{n}`' for n in names], 3)}" if names else ""
    suspects = [name for names in sides.values() for name in names]
    firsts = [repr(names[0]) if names else ABSENT for names in sides.values()]
    difference = Difference("features", "columns", firsts[0], firsts[1], len(suspects), r.width)
    trap = str(ENCODING) if len(suspects) > 1 else None
    return Mismatch(difference, Cause(summary, next(iter(suspects), None), trap=trap), suspects)
