"""A table from one of the readers, beside R's."""

import pandas as pd

from pyport.rbase.kinds import as_numeric, column_kind

DESCRIBE = """
table <- suppressWarnings(suppressMessages(%s))
kinds <- c(character = "text", factor = "factor", logical = "logical", integer = "Int32",
           integer64 = "Int64", numeric = "numeric", Date = "date", IDate = "date",
           POSIXct = "datetime", hms = "time")
unname(Map(function(name, x) list(
  name, kinds[class(x)[1]], as.character(levels(x)),
  if (inherits(x, c("character", "factor", "integer64"))) as.character(x) else as.numeric(x)
), names(table), table))
"""


def exact(values):
    return values if isinstance(values, list) else [number.hex() for number in values.tolist()]


def from_r(r, call, **variables):
    columns = r.eval(DESCRIBE % call, **variables)
    return [(name, kind, levels, exact(values)) for [name], [kind], levels, values in columns]


def from_python(table):
    return [(name, *_described(column)) for name, column in table.items()]


def _described(column):
    kind = str(column.dtype) if column.dtype.kind == "i" else column_kind(column)
    if kind not in ("text", "Int64"):
        return kind, [], exact(as_numeric(column))
    texts = [None if pd.isna(cell) else str(cell) for cell in column]
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "factor", column.cat.categories.tolist(), texts
    return kind, [], texts
