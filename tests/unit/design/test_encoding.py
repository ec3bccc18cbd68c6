import io
import json

import numpy as np
import pandas as pd
import pytest

from pyport.design import Column, Encoding, data_matrix, model_matrix, sparse_model_matrix
from pyport.errors import AssumptionWarning, InputError, PyportWarning
from pyport.reading import ReadOptions, read_table
from tests.bits import assert_same_bits
from tests.strategies.matrices import assert_same_entries


@pytest.fixture
def table():
    return pd.DataFrame({"colour": ["red", "green", "blue"], "size": [1.0, 2, 3], "y": [1, 2, 3]})


@pytest.fixture
def encoding(table):
    return sparse_model_matrix(table, target="y").encoding


def test_what_an_encoding_tells(table):
    encoding = sparse_model_matrix(table, "y ~ size * colour").encoding
    levels = ("blue", "green", "red")
    assert encoding.columns == (Column("colour", "text", levels), Column("size", "numeric"))
    assert encoding.kinds == {"colour": "text", "size": "numeric"}
    assert encoding.sources == ((), ("size",), *[("colour",)] * 2, *[("size", "colour")] * 2)


def test_one_row_gets_the_training_columns(table, encoding):
    assert_same_bits(encoding.encode(table.iloc[[1]]).toarray(), [[0.0, 1, 0, 2]])


def test_no_rows(table, encoding):
    assert encoding.encode(table.iloc[:0]).shape == (0, 4)
    assert encoding.encode(pd.DataFrame(columns=["colour", "size"], dtype="str")).shape == (0, 4)


def test_columns_are_found_by_name(table, encoding):
    shuffled = table.assign(extra="ignored")[["extra", "size", "colour"]]
    assert_same_entries(encoding.encode(shuffled), encoding.encode(table))
    with pytest.warns(AssumptionWarning, match="'Size' for 'size'"):
        respelt = encoding.encode(table.rename(columns={"size": "Size"}))
    assert_same_entries(respelt, encoding.encode(table))


@pytest.mark.parametrize("reader", ["readr", "base"])
def test_a_frame_with_the_files_own_names(tmp_path, reader):
    path = tmp_path / "table.csv"
    path.write_text(",1st,a b,a.b,if\n1,2,3,4,u\n5,6,7,8,v\n")
    fitted = sparse_model_matrix(read_table(path, ReadOptions(reader=reader)))
    assert_same_entries(fitted.encoding.encode(pd.read_csv(path)), fitted.matrix)


def test_a_missing_column_is_named(table, encoding):
    with pytest.raises(InputError, match="no column 'size'"):
        encoding.encode(table[["colour"]])


def test_an_unseen_level_is_an_error_or_missing(table, encoding):
    new = pd.DataFrame({"colour": ["pink", None], "size": 4})
    with pytest.raises(InputError, match=r"'colour' .* level 'pink' in 1 row; .*unseen=.missing"):
        encoding.encode(new)
    with pytest.warns(PyportWarning, match="'pink' in 1 row, treated as missing"):
        sparse = encoding.encode(new, unseen="missing")
    assert_same_entries(sparse[[0]], sparse[[1]])
    with pytest.warns(PyportWarning, match="'pink'"):
        dense = data_matrix(table, target="y").encoding.encode(new, unseen="missing")
    assert_same_bits(dense.data, [np.nan, 4, np.nan, 4])
    with pytest.raises(InputError, match="unknown unseen 'ignore'"):
        encoding.encode(new, unseen="ignore")


def test_a_categoricals_own_levels_do_not_matter(table, encoding):
    new = table.astype({"colour": pd.CategoricalDtype(["unused", "red", "blue", "green"])})
    assert_same_entries(encoding.encode(new), encoding.encode(table))


def test_levels_that_pandas_reads_as_other_types():
    train = pd.DataFrame({"n": ["100000", "7", "n/a"], "w": ["True", "False", "unsure"]})
    encoding = data_matrix(train.assign(flag=[True, False, True])).encoding
    new = pd.read_csv(io.StringIO("n,w,flag\n100000,True,T\n,False,F\n"))
    assert_same_bits(encoding.encode(new).toarray(), [[1, 2, 1], [np.nan, 1, 0]])
    assert_same_bits(encoding.encode(new.assign(flag=[0, 1])).toarray()[:, 2], [0.0, 1])


def test_an_empty_column_is_missing_whatever_its_type(encoding):
    for empty in ([None], [np.nan], pd.array([None], "boolean"), pd.array([None], "str")):
        row = encoding.encode(pd.DataFrame({"colour": empty, "size": empty}))
        assert list(row.indices) == [3]
        assert np.isnan(row.data).all()


def test_dates_keep_their_unit():
    noon = pd.to_datetime(["1970-01-02 12:00"])
    encoding = data_matrix(pd.DataFrame({"day": noon.normalize(), "instant": noon})).encoding
    for day in (noon.normalize(), ["1970-01-02"], [1]):
        new = pd.DataFrame({"day": day, "instant": noon.normalize()})
        assert_same_bits(encoding.encode(new).data, [1.0, 86_400])


@pytest.mark.parametrize(("size", "message"), [("large", "size.*'large'"), (np.inf, "'size'.*inf")])
def test_bad_numbers_are_refused(encoding, size, message):
    with pytest.raises(InputError, match=message):
        encoding.encode(pd.DataFrame({"colour": ["red"], "size": [size]}))


@pytest.fixture
def document(table):
    table = table.astype({"colour": pd.CategoricalDtype(ordered=True)})
    return json.loads(model_matrix(table, "y ~ .").encoding.to_json())


def test_stored_contrasts_are_used_rather_than_computed_again(table, document):
    document["columns"][0]["contrasts"][2] = [0.25, 0.5]
    row = Encoding.from_json(json.dumps(document)).encode(table.head(1))
    assert_same_bits(row.data, [1, 0.25, 0.5, 1])


def test_a_newer_format_is_refused(document):
    with pytest.raises(InputError, match=r"format version 3.*upgrade pyport"):
        Encoding.from_json(json.dumps(document | {"format": 3}))


@pytest.mark.parametrize(
    "text", ["", "{", "null", "[]", "{}", pytest.param("[" * 10**5, id="deep")]
)
def test_text_that_is_no_encoding_is_refused(text):
    with pytest.raises(InputError, match="damaged"):
        Encoding.from_json(text)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["format"], "1"),
        (["format"], 0),
        (["dense"], None),
        (["terms"], []),
        (["terms", 1], "colour"),
        (["terms", 1, 0, 0], "absent"),
        (["terms", 1, 0, 1], "helmert"),
        (["terms", 1, 0, 1], "value"),
        (["terms", 2, 0, 1], "indicators"),
        (["columns", 0, "levels"], "abc"),
        (["columns", 0, "levels"], ["a", "a", "b"]),
        (["columns", 0, "levels"], ["a", "b"]),
        (["columns", 0, "kind"], "logical"),
        (["columns", 0, "contrasts"], None),
        (["columns", 0, "contrasts", 1], [1.0]),
        (["columns", 0, "contrasts", 1, 0], np.nan),
        (["columns", 1, "kind"], "complex"),
        (["columns", 1, "name"], "colour"),
    ],
)
def test_an_inconsistent_encoding_is_refused(document, path, value):
    node = document
    for key in path[:-1]:
        node = node[key]
    node[path[-1]] = value
    with pytest.raises(InputError, match="damaged"):
        Encoding.from_json(json.dumps(document))
