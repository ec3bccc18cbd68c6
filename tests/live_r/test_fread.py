"""`fread` against data.table's: the same names, types and bits."""

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import pyport
from pyport.errors import InputError, NotPortedError
from pyport.reading import fread
from tests.live_r.readers import from_python, from_r

pytestmark = pytest.mark.filterwarnings("ignore::pyport.errors.PyportWarning")

FAMILIES = [
    ["1", "-0", "+7", "007", " 3 ", '"4"', "2147483647", "-999"],
    ["1", "2147483648", "-9223372036854775807", "9223372036854775808", "123456789012345678"],
    ["1", "1.5", ".5", "1.", "-1e-3", "1E400", "1e999", "Inf", "-inf", "NaN", "#N/A", '"2.5"'],
    ["1", "1,5", "-0,25"],
    ["TRUE", "FALSE", '"TRUE"'],
    ["True", "False", "true", "T"],
    ["2020-01-02", "2020-1-2", "1969-12-31", "2021-02-29"],
    ["2020-01-02", "2020-01-02 03:04:05", "2020-01-02T03:04:05.5Z", "2020-01-02 03:04:05-03:30"],
    ["2020-01-02T03:04:05+01", "2020-01-02T03:04:05-0330", "2020-01-02 03:04"],
    ["a", "é", " b c ", '"d,e"', '"f""g"', 'h"i', '" j "', '"k\nl"', '"NA"', "?", "1", "."],
]


@st.composite
def texts(draw):
    separator, height = draw(st.sampled_from(",,;\t| ")), draw(st.integers(1, 5))
    columns = []
    for family in draw(st.lists(st.sampled_from(FAMILIES), min_size=1, max_size=4)):
        cells = [x for x in [*family, "NA", "", '""'] if separator not in x or x[0] == '"']
        cells = st.sampled_from([x for x in cells if x or separator != " "])
        name = draw(st.sampled_from(["a", "b", '"c d"', "1st", "NA", "2", '""']))
        columns.append([name, *draw(st.lists(cells, min_size=height, max_size=height))])
    ending = draw(st.sampled_from(["\n", "\r\n"]))
    lines = map(separator.join, zip(*columns, strict=True))
    return ending.join(lines) + ending * draw(st.integers(0, 2))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fread") / "table.csv"


def assert_agree(r, path, in_r="", **arguments):
    found = from_python(fread(path, **arguments))
    assert found == from_r(r, f"data.table::fread(path{in_r and ', '}{in_r})", path=path)


@given(text=texts(), na=st.sampled_from([["NA"], ["NA"], [""], ["", "NA", "?", "-999"]]))
def test_generated_text(r32, path, text, na):
    path.write_bytes(text.encode())
    try:
        found = from_python(fread(path, na_strings=na))
    except InputError:
        reject()
    assert found == from_r(r32, "data.table::fread(path, na.strings = na)", path=path, na=na)


def test_bundled_table(r):
    assert_agree(r, pyport.AMES, "stringsAsFactors = TRUE", strings_as_factors=True)


def test_the_last_bit_of_many_numbers(r, path):
    rng = np.random.default_rng(1)
    rows = zip(rng.normal(size=20_000), rng.integers(-325, 305, 20_000), strict=True)
    path.write_text(
        "a,b,c,d\n" + "".join(f"{x:.17g},{x:.6f},{x:.22f},{x:.15f}e{e}\n" for x, e in rows)
    )
    assert_agree(r, path)


TEXT = "id,lot area,when,grade\n1,1.5,2020-01-02,b\n2,NA,,B\n3000000000,2,2020-03-04,\n"


@pytest.mark.parametrize(
    ("text", "in_r", "arguments"),
    [
        (TEXT, "header = FALSE", {"header": False}),
        (TEXT, "skip = 1, nrows = 1", {"skip": 1, "nrows": 1}),
        (TEXT, "nrows = 2, check.names = TRUE", {"nrows": 2, "check_names": True}),
        (TEXT, 'select = c("grade", "id", "no")', {"select": ["grade", "id", "no"]}),
        (TEXT, 'drop = 1:2, col.names = c("a", "b")', {"drop": [1, 2], "col_names": ["a", "b"]}),
        (TEXT, 'integer64 = "double"', {"integer64": "double"}),
        (TEXT, 'colClasses = "character"', {"col_classes": "character"}),
        (TEXT, 'colClasses = c(id = "factor")', {"col_classes": {"id": "factor"}}),
        (
            TEXT,
            'colClasses = c("numeric", NA, "Date", "NULL")',
            {"col_classes": ["numeric", None, "Date", "NULL"]},
        ),
        (TEXT + "4\n\n5,1\n\n", "fill = TRUE", {"fill": True}),
        ("a,b\n1,x\n2\n", "fill = TRUE", {"fill": True}),
        (TEXT + "\n4,1,,a\n", "blank.lines.skip = TRUE", {"blank_lines_skip": True}),
        ("Sales\nof 2020\n" + TEXT, "", {}),
        ("\ufeff" + TEXT.replace("\n", "\r"), "", {}),
        ("a;b\n1,5;2\n", 'sep = ";", dec = "."', {"sep": ";", "dec": "."}),
        ('a,b\n"x,1\ny",2\n', 'quote = ""', {"quote": ""}),
        ("  a   b \n 1  2\n3 4  \n", "", {}),
        ("a,b\n", "", {}),
    ],
)
def test_an_argument_means_what_it_does_in_r(r, path, text, in_r, arguments):
    path.write_bytes(text.encode())
    assert_agree(r, path, in_r, **arguments)


@pytest.mark.parametrize(
    ("text", "arguments", "error", "message"),
    [
        (TEXT + "4\n", {}, InputError, "line 5 has too few"),
        (TEXT + "4,1,,a,b\n", {}, InputError, "line 5 has too many"),
        (TEXT + "\n4,1,,a\n", {}, InputError, "line 5 is blank"),
        (TEXT + '4,1,,"a\n', {}, NotPortedError, "line 5 has improper quotes"),
        (TEXT, {"key": "id"}, NotPortedError, "argument key"),
        (TEXT, {"col_classes": "integer"}, NotPortedError, "'id' is integer64"),
        (" \n", {}, InputError, "is empty"),
    ],
)
def test_refusals(path, text, arguments, error, message):
    path.write_text(text)
    with pytest.raises(error, match=message):
        fread(path, **arguments)
