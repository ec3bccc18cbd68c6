"""Every way in which a table may have become a booster's matrix, and the choice among them.

Names do not show whether the matrix was dense, where a factor's codes started, which reader gave
the table, or whether NA stood in a matrix of integers. The splits often do, and else the target.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from pyport.boosting import Model
from pyport.design import Encoding
from pyport.design.steps import Score
from pyport.design.terms import Term, term_width
from pyport.errors import InputError
from pyport.importing.fit import clearly_less, margins_of, sample, target_loss
from pyport.importing.layouts import Layout, categorical, layouts
from pyport.importing.script import Script
from pyport.importing.splits import Flags, Splits, Survey
from pyport.importing.tables import Table
from pyport.importing.terms import counted_from_zero
from pyport.wording import counted, option

DENSE_ENCODERS = ("model.matrix", "data.matrix")


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model with one possible encoding.

    Attributes:
        misfit: How many of the signs in its names and splits speak against it.
        idle: The splits that divide none of the table's rows.
        is_second: Whether the splits lean to the other of dense and sparse.
    """

    model: Model
    encoding: Encoding
    table: Table
    layout: Layout
    survey: Survey
    misfit: int
    is_second: bool
    idle: Flags

    def ordered(self, splits: Splits) -> list[str]:
        """The factors for which the order of the levels changes scores."""
        scored = {s.name: s.source for s in self.encoding.steps if isinstance(s, Score)}
        names = [
            scored.get(part.column.name, part.column.name)
            for term, features in _spans(self.encoding)
            for part in term
            if part.coding in ("code", "polynomial") or part.column.name in scored
            if splits.used[features].any()
        ]
        return [name for name in dict.fromkeys(names) if self.table.kinds[name] != "logical"]

    def difference(self, other: "Candidate") -> tuple[str, str]:
        """What the other takes the script to have done instead, and the option that says so."""
        if other.layout.options not in ("", self.layout.options):
            return "built another matrix", other.layout.options
        if other.encoding.dense != self.encoding.dense:
            if other.encoding.dense:
                return "built a dense matrix", option("encoder", "model.matrix")
            return "built a sparse matrix", option("encoder", "sparse.model.matrix")
        if other.table.reader == "base" and self.table.reader != "base":
            return "read the table with read.csv", option("reader", "base")
        if other.table.reader != self.table.reader:
            return "read the table with readr", option("reader", "readr")
        if other.encoding.integer:
            return "built a matrix of integers", option("reader", "base")
        return "built a matrix of doubles", option("reader", "readr")


def candidates(
    model: Model, tables: Iterable[Table], script: Script, splits: Splits
) -> list[Candidate]:
    """The likeliest first."""
    found: list[Candidate] = []
    refusals = []
    for table in tables:
        try:
            for layout in layouts(model, table, script, splits):
                found += list(_variants(model, table, layout, script, splits))
        except InputError as error:
            refusals.append(error)
    if not found:
        raise refusals[0]
    return sorted(found, key=lambda c: (c.misfit, c.is_second, c.idle.sum()))


def choose(found: list[Candidate], target: str | None) -> tuple[Candidate, list[str]]:
    """The candidate that the evidence favours, and a guess for each that it does not rule out."""
    rivals = [candidate for candidate in found if candidate.misfit == found[0].misfit]
    if len(rivals) == 1:
        return rivals[0], []
    rivals = [c for c in rivals if len(c.table.rows) == len(rivals[0].table.rows)]
    margins, losses = {}, {}
    for candidate in rivals:
        rows = sample(candidate.model, candidate.table.rows)
        margins[candidate] = own = margins_of(candidate.model, rows)
        if target in rows.columns and (loss := target_loss(candidate.model, own, rows[target])):
            losses[candidate] = loss(own)

    def fits_better(one: Candidate, other: Candidate) -> bool:
        return {one, other} <= losses.keys() and clearly_less(losses[one], losses[other])

    def idles_less(one: Candidate, other: Candidate) -> bool:
        return one.is_second == other.is_second and not one.idle.any() and bool(other.idle.any())

    best = rivals[0]
    for rival in rivals[1:]:
        # Where the splits favour neither, even a slightly better fit is the better guess.
        is_open = rival.is_second == best.is_second and not idles_less(best, rival)
        leans = {rival, best} <= losses.keys() and losses[rival].sum() < losses[best].sum()
        best = rival if fits_better(rival, best) or (is_open and leans) else best
    guesses: dict[str, str] = {}
    for rival in rivals:
        changed = int((margins[rival] != margins[best]).any(axis=1).sum())
        if changed and not (idles_less(best, rival) or fits_better(best, rival)):
            deed, remedy = best.difference(rival)
            guesses.setdefault(
                deed,
                f"the file does not show whether the script {deed}, which would change "
                f"{changed:,} of {counted(len(margins[best]), 'score')}; if it did, give {remedy}",
            )
    return best, list(guesses.values())


def with_codes(encoding: Encoding, model: Model, splits: Splits) -> Encoding:
    """With each factor's codes from 1, as `data.matrix` has them, or from 0 if the splits say so.

    A split below 1 needs a code of 0, and one above the last but one needs codes from 1. A factor
    whose splits show neither follows the others.
    """
    coded = _coded(encoding)
    counts = np.zeros(len(model.feature_names))
    for feature, (_, count) in coded.items():
        counts[feature] = count
    from_zero, from_one = splits.between(0, 1), splits.between(counts - 1, counts)
    by_sets = categorical(model)
    others = [feature for feature in coded if feature not in by_sets]
    mostly_zero = from_zero[others].sum() > from_one[others].sum()
    names = [
        name
        for k, (name, _) in coded.items()
        if k in by_sets or from_zero[k] or (mostly_zero and not from_one[k])
    ]
    return counted_from_zero(encoding, names)


def _coded(encoding: Encoding) -> dict[int, tuple[str, int]]:
    """The features that are the codes of text, with its column and its number of levels."""
    coded = {}
    for term, features in _spans(encoding):
        for part in term:
            if part.coding == "code" and part.column.kind == "text":
                coded[features.start] = part.column.name, len(part.column.codes)
    return coded


def _spans(encoding: Encoding) -> Iterator[tuple[Term, slice]]:
    start = 0
    for term in encoding.terms:
        yield term, slice(start, start := start + term_width(term))


def as_sparse(encoding: Encoding) -> Encoding:
    """A sparse matrix stores no FALSE, though it stores any factor's code."""
    logicals = [column.name for column in encoding.columns if column.kind == "logical"]
    return replace(counted_from_zero(encoding, logicals), dense=False, integer=False)


def _variants(
    model: Model, table: Table, layout: Layout, script: Script, splits: Splits
) -> Iterator[Candidate]:
    coded = with_codes(layout.encoding, model, splits)
    sparse = as_sparse(coded)
    survey = Survey.of(sparse.encode(table.rows), sparse.sources, table.rows)
    dense, sure = splits.storage(survey)
    storages = [dense, not dense]
    if model.ensemble.feature_types:  # which only a data frame gives
        storages = [True]
    elif script.encoder is not None:
        storages = [script.encoder in DENSE_ENCODERS]
    encodings = [sparse] if False in storages else []
    if True in storages:
        integers = _may_be_integer(layout.encoding, table, survey, splits)
        if math.isnan(model.release.integer_na) or not survey.has_na.any():
            integers = integers[:1]
        encodings += [replace(coded, dense=True, integer=integer) for integer in integers]
    for encoding in encodings:
        is_second = encoding.dense != storages[0]
        na = model.release.integer_na if encoding.integer else math.nan
        yield Candidate(
            replace(
                model,
                feature_names=encoding.feature_names,
                encoding=encoding,
                zeros_stored=_zeros_stored(encoding, survey),
            ),
            encoding,
            table,
            layout,
            survey,
            layout.misfit + (is_second and sure),
            is_second,
            splits.idle(survey, dense=encoding.dense, na=na),
        )


def _may_be_integer(encoding: Encoding, table: Table, survey: Survey, splits: Splits) -> list[bool]:
    """Whether R's matrix was of type integer: the likelier answer, and the other if it can be."""
    parts = [part for term in encoding.terms for part in term]
    plain = len(parts) == len(encoding.terms) and all(p.coding in ("value", "code") for p in parts)
    if not (plain and survey.is_whole.all()):
        return [False]
    if splits.saw_integer_na:
        return [True]
    typed = all(c.levels or table.rows[c.name].dtype.kind in "iu" for c in encoding.columns)
    return [True, False] if typed else [False]


def _zeros_stored(encoding: Encoding, survey: Survey) -> bool | None:
    if not survey.has_zero.any() or (survey.stores_zero.any() and not encoding.dense):
        return None
    return encoding.dense
