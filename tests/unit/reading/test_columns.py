"""Kinds, names and DataFrames."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

from pyport.errors import AssumptionWarning, InputError
from pyport.reading import as_numeric, column_kind, find_column, read_table
from tests.bits import assert_same_bits

KINDS = ["numeric", "logical", "text", "date", "datetime", "time"]


@pytest.mark.parametrize("reader", ["readr", "base"])
def test_kinds_replace_the_guess(read, reader):
    kinds = {"sex": "text", "grade": "text", "zip": "numeric", "pool": "logical", "gone": "date"}
    table, notes = read("sex,grade,zip,pool\nF,1,007,1\n", kinds, reader=reader)
    assert (table.iloc[0].tolist(), notes) == (["F", "1", 7.0, True], [])


@pytest.mark.parametrize("reader", ["readr", "base"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_column_without_values_takes_any_kind(read, reader, kind):
    column = read("a,b\n1,NA\n", {"b": kind}, reader=reader)[0]["b"]
    assert column_kind(column) == kind
    assert column.isna().all()
    frame = pd.DataFrame({"b": [np.nan]})
    assert column_kind(read_table(frame, kinds={"b": kind})["b"]) == kind


def test_thousands_are_read_as_in_training(read):
    assert read('a,b\n1,"1,234"\n', {"b": "numeric"})[0]["b"][0] == 1234


def test_a_value_of_another_kind_is_refused(read):
    with pytest.raises(InputError, match=r"'b' must be numeric.*'abc' in row 2"):
        read("a,b\n1,2\n3,abc\n", {"b": "numeric"})


def test_a_header_in_another_case_is_renamed(read):
    table, [note] = read("LOT_AREA,a,A\n1,2,3\n", {"Lot.Area": "text", "a": "numeric"})
    assert list(table) == ["Lot.Area", "a", "A"]
    assert table["Lot.Area"][0] == "1"
    assert "'LOT_AREA' for 'Lot.Area'" in note


def test_find_column(read):
    table, _ = read("a b,a.b,1st,Sale Price,id,ID\n1,2,3,4,5,6\n")
    for source in (table, read_table(table)):
        found = [find_column(source, name) for name in ("a.b", "a b", "1st", "ID")]
        assert found == ["a.b", "a.b.1", "X1st", "ID"]
    with pytest.warns(AssumptionWarning, match="Sale.Price"):
        assert find_column(table, "sale price") == "Sale.Price"
    with pytest.raises(InputError, match="'id' or 'ID'"):
        find_column(table, "Id")
    with pytest.raises(InputError, match=r"did you mean 'Sale\.Price'"):
        find_column(table, "SalePrize")


def test_a_data_frame_gets_names_and_an_index_in_a_copy():
    frame = pd.DataFrame([[1, " x", 3]], columns=["a b", "a b", 0], index=[7])
    before = frame.copy()
    table = read_table(frame)
    table.iloc[0, 0] = 5
    assert table.to_dict() == {"a.b": {0: 5}, "a.b.1": {0: " x"}, "X0": {0: 3}}
    pd.testing.assert_frame_equal(frame, before)
    assert frame.attrs == {}


def test_a_data_frame_is_converted_to_the_kinds_given():
    frame = pd.DataFrame({"a": [1.0, np.nan], "b": ["2020-01-02", None], "c": [True, False]})
    table = read_table(frame, kinds={"a": "text", "b": "date", "c": "numeric"})
    assert table.iloc[0].tolist() == ["1", pd.Timestamp("2020-01-02"), 1.0]
    assert table.iloc[1].isna().tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("values", "dtype", "kind", "number"),
    [
        ([3, None], "Int64", "numeric", 3),
        ([3, None], object, "numeric", 3),
        ([True, None], object, "logical", 1),
        ([True, None], "boolean", "logical", 1),
        ([None, None], object, "logical", np.nan),
        (["1969-12-31", None], "datetime64[ns]", "date", -1),
        ([dt.date(1970, 1, 3), None], object, "date", 2),
        (["1970-01-01 00:01:00.5", None], "datetime64[ns]", "datetime", 60.5),
        (["1970-01-01", None], "datetime64[us, Europe/Paris]", "datetime", -3600),
        ([dt.time(1, 2, 3), None], object, "time", 3723),
        ([dt.timedelta(days=1), None], "timedelta64[s]", "time", 86400),
    ],
)
def test_kind_and_number_of_a_pandas_column(values, dtype, kind, number):
    column = pd.Series(values, dtype=dtype)
    assert column_kind(column) == kind
    assert_same_bits(as_numeric(column), [number, np.nan])


@pytest.mark.parametrize("column", [pd.Series([1], dtype="category"), pd.Series(["a", 1])])
def test_text_has_no_number(column):
    with pytest.raises(InputError, match="holds text"):
        as_numeric(column)
