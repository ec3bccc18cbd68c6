"""Hypothesis strategies for tables and formulas, and the way to hand a table to R."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

KINDS = ("numeric", "text", "logical", "factor", "ordered", "date", "datetime", "time")

# Names that `data.frame` leaves alone. With some levels they collide: a + b1, and ab + 1.
NAMES = ("a", "ab", "B", "x1", "X1st", "a.b", "a_b", "if.", "é", "価格", ".z", "T", "c")
LEVELS = (
    *("a", "A", "b", "B", "b1", "1", "9", "10", "ab", "a b", "a-b", "a_b", "_x", "-x", "$"),
    *("<5", "[0,5)", "a:b", "é", "É", "e\u0301", "f", "ä", "z", "ß", "ss", "Ω", "я", "価", "😀"),
    *("NA", "None", "TRUE", "", " ", " a", "a\u200b", "a\nb", '"', "'", "`", "\\", "=1"),
)

_numbers = st.one_of(
    st.sampled_from([0.0, 0.0, -0.0, 1.0, -1.0, 0.1, 1e-50, 5e-324, 20180131.0]),
    st.integers(-5, 5).map(float),
    st.floats(-1e6, 1e6),
)
_levels = st.one_of(
    st.sampled_from(LEVELS),
    st.text(st.characters(min_codepoint=1, max_codepoint=0x52F), min_size=1, max_size=3),
)


@st.composite
def columns(draw, rows, kind, *, missing=True):
    """A column of one of `KINDS`. Text has at least two levels, since R fails on fewer."""

    def cells(values):
        return draw(st.lists(values, min_size=rows, max_size=rows))

    gaps = np.zeros(rows, bool)
    if missing and draw(st.booleans()):
        gaps[list(draw(st.sets(st.integers(0, rows - 1), max_size=max(rows // 3, 1))))] = True
    if kind == "numeric":
        series = pd.Series(cells(_numbers), dtype=float)
    elif kind == "logical":
        series = pd.Series(cells(st.booleans()), dtype="boolean")
    elif kind == "date":
        series = pd.Series(np.array(cells(st.integers(-2, 20_000)), "datetime64[D]"))
    elif kind == "datetime":
        seconds = np.array(cells(st.integers(-2, 2 * 10**9)), "datetime64[s]")
        series = pd.Series(seconds).dt.tz_localize("UTC")
    elif kind == "time":
        series = pd.Series(np.array(cells(st.integers(0, 86_399)), "timedelta64[s]"))
    else:
        levels = draw(st.lists(_levels, min_size=2, max_size=6, unique=True))
        values = cells(st.sampled_from(levels))
        if kind == "text":
            values[:2], gaps[:2] = levels[:2][:rows], False
            series = pd.Series(values, dtype="str")
        else:
            series = pd.Series(pd.Categorical(values, levels, ordered=kind == "ordered"))
    return series.mask(gaps)


@st.composite
def tables(draw, *, min_rows=2, max_rows=12, max_columns=5, kinds=KINDS, missing=True, target="y"):
    """A table of predictors, with a complete numeric `target` among them unless that is `None`."""
    rows = draw(st.integers(min_rows, max_rows))
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=max_columns, unique=True))
    table = pd.DataFrame(
        {name: draw(columns(rows, draw(st.sampled_from(kinds)), missing=missing)) for name in names}
    )
    if target is not None:
        labels = draw(st.lists(st.integers(-400, 400), min_size=rows, max_size=rows))
        table.insert(draw(st.integers(0, len(names))), target, np.array(labels) / 8)
    return table


def right_sides(names):
    """The right side of a formula over `names`, in all of the syntax that pyport supports."""
    name = st.sampled_from(names)
    operand = st.one_of(name, name, name, st.just("."), name.map("`{}`".format))
    compound = st.recursive(
        operand,
        lambda inner: st.one_of(
            st.tuples(inner, st.sampled_from([":", " * ", " + "]), inner).map("".join),
            st.tuples(inner, st.sampled_from([" + ", " - "]), inner)
            .map("".join)
            .map("({})".format),
        ),
        max_leaves=4,
    )
    later = st.one_of(
        compound.map(" + {}".format),
        compound.map(" + {}".format),
        compound.map("-{}".format),
        st.sampled_from([" - 1", "-1", " + 0", " + 1", " - 0", " + -1"]),
    )
    first = st.sampled_from(["", "", "", "0 + ", "-1 + ", "+"])
    return st.tuples(first, compound, st.lists(later, max_size=3).map("".join)).map("".join)


# R code for the data frame that `for_r(table)` describes, when that is passed as `columns`.
R_TABLE = """list2DF(lapply(columns, function(column) {
  values <- replace(column$values, is.na(column$values), NA)
  switch(column$kind,
    logical = as.logical(values),
    factor = factor(values, column$levels, ordered = column$ordered),
    date = .Date(values),
    datetime = .POSIXct(values, "UTC"),
    time = hms::new_hms(values),
    values)
}))"""


def for_r(table):
    """A table of the dtypes that `tables` makes, as values that `RSession.eval` can send."""
    return {name: _column_for_r(series) for name, series in table.items()}


def _column_for_r(series):
    if series.dtype == "category" or series.dtype == "str":
        values = [None if pd.isna(value) else value for value in series]
        if series.dtype == "str":
            return {"kind": "text", "values": values}
        levels, ordered = list(series.cat.categories), series.cat.ordered
        return {"kind": "factor", "values": values, "levels": levels, "ordered": ordered}
    if series.dtype.kind == "m":
        kind, series = "time", series.dt.total_seconds()
    elif series.dtype.kind == "M":
        kind, unit = ("datetime", "1s") if series.dt.tz else ("date", "1D")
        series = (series - pd.Timestamp(0, unit="s", tz=series.dt.tz)) / pd.Timedelta(unit)
    else:
        kind = "logical" if series.dtype.kind == "b" else "numeric"
    return {"kind": kind, "values": series.to_numpy(float, na_value=np.nan)}
