"""What a script tells the readers of names, types and missing values, against live R."""

import warnings

import pandas as pd
import pytest

import pyport
from pyport.rbase.kinds import as_numeric

TEXT = """\
id,lot area,when,flag,grade,note
1,1.5,2020-01-02,T,b,?
2,?,2020-02-03,F,B,NA
3,NA,,?,a,
4,,2020-03-04,T,b,x
07,2.25,?,,NA,y
"""
DESCRIBE = """
table <- suppressWarnings(suppressMessages(data.frame(%s)))
unname(Map(function(name, x) list(
  name, class(x)[1], as.character(levels(x)), if (is.character(x)) x else as.numeric(x)
), names(table), table))
"""
CLASSES = {"f": "numeric", "i": "integer", "b": "logical", "M": "Date"}
ALL_NA = ["", "NA", "?"]

CALLS = [
    ('read.csv(path, na.strings = "?")', {"na_strings": "?"}),
    ("read.csv(path, na.strings = character())", {"na_strings": []}),
    (
        'read.csv(path, na.strings = c("", "NA", "?"), stringsAsFactors = TRUE)',
        {"na_strings": ALL_NA, "strings_as_factors": True},
    ),
    ("read.csv(path, header = FALSE)", {"header": False}),
    (
        "read.csv(path, header = FALSE, skip = 1, nrows = 1)",
        {"header": False, "skip": 1, "nrows": 1},
    ),
    ('read.csv(path, col.names = c("a b", letters[1:5]))', {"col_names": ["a b", *"abcde"]}),
    ('read.csv(path, colClasses = "character")', {"col_classes": "character"}),
    (
        'read.csv(path, colClasses = c(id = "factor", note = "NULL"))',
        {"col_classes": {"id": "factor", "note": "NULL"}},
    ),
    (
        """read.csv(path, na.strings = c("", "NA", "?"),
                    colClasses = c("numeric", "numeric", "Date", "logical", "factor", NA))""",
        {
            "na_strings": ALL_NA,
            "col_classes": ["numeric", "numeric", "Date", "logical", "factor", None],
        },
    ),
    ('readr::read_csv(path, na = "?")', {"na_strings": "?"}),
    ('readr::read_csv(path, na = c("?", "NA"))', {"na_strings": ["?", "NA"]}),
    ('readr::read_csv(path, na = c("?", ""))', {"na_strings": ["?", ""]}),
    ("readr::read_csv(path, col_names = FALSE)", {"col_names": False}),
    (
        "readr::read_csv(path, col_names = letters[1:6], skip = 1, n_max = 1)",
        {"col_names": list("abcdef"), "skip": 1, "n_max": 1},
    ),
    ('readr::read_csv(path, col_types = "idDlf_")', {"col_types": "idDlf_"}),
    ('readr::read_csv(path, col_types = "nic?-f")', {"col_types": "nic?-f"}),
    (
        'readr::read_csv(path, col_types = readr::cols(`lot area` = "d", .default = "c"))',
        {"col_types": {"lot area": "double", ".default": "c"}},
    ),
]


def described(column):
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.where(column.notna()) + 1
        return "factor", column.cat.categories.tolist(), str(as_numeric(codes).tolist())
    if column.dtype.kind == "O":
        return "character", [], str([None if pd.isna(cell) else cell for cell in column])
    return CLASSES[column.dtype.kind], [], str(as_numeric(column).tolist())


@pytest.mark.parametrize(("call", "arguments"), CALLS, ids=[call[5:45] for call, _ in CALLS])
def test_an_argument_means_what_it_does_in_r(r, tmp_path, call, arguments):
    (path := tmp_path / "table.csv").write_text(TEXT)
    read = pyport.read_csv if call.startswith("readr") else pyport.read_csv_base
    with warnings.catch_warnings(action="ignore", category=pyport.PyportWarning):
        table = read(path, **arguments)
    expected = [
        (name, r_class, levels, str(values if isinstance(values, list) else values.tolist()))
        for [name], [r_class], levels, values in r.eval(DESCRIBE % call, path=path)
    ]
    assert [(name, *described(column)) for name, column in table.items()] == expected
