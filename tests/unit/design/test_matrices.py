import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from pyport.design import (
    EncodeOptions,
    as_factor,
    data_matrix,
    encode_table,
    model_matrix,
    sparse_model_matrix,
)
from pyport.errors import InputError, ParityWarning, PyportWarning
from tests.bits import assert_same_bits

NAN = np.nan


@pytest.fixture
def table():
    return pd.DataFrame({"y": [1, 2, 3], "g": ["b", "B", None], "x": [0.0, NAN, 2.5]})


def entries(matrix):
    return list(zip(*matrix.tocoo().coords, strict=True))


def test_one_hot_stores_na_and_leaves_out_zero(table):
    result = sparse_model_matrix(table, target="y")
    assert result.encoding.feature_names == ("gb", "gB", "x")
    assert entries(result.matrix) == [(0, 0), (1, 1), (1, 2), (2, 2)]
    assert_same_bits(result.matrix.data, [1, 1, NAN, 2.5])
    assert list(result.rows) == [0, 1, 2]


def test_dense_encoders_store_every_cell(table):
    dense = model_matrix(table, "y ~ .", na_action="pass")
    assert dense.encoding.feature_names == ("(Intercept)", "gB", "x")
    assert_same_bits(dense.matrix.data, [1, 0, 0, 1, 1, NAN, 1, NAN, 2.5])
    assert_same_bits(data_matrix(table, target="y").matrix.data, [1, 0, 2, NAN, NAN, 2.5])


def test_omitted_rows_are_reported_and_labels_stay_aligned():
    x = np.arange(1.0, 11)
    table = pd.DataFrame({"y": x * 10, "x": x, "g": list("ababababab")}, index=range(10, 0, -1))
    table.iloc[2, 1], table.iloc[7, 2] = NAN, None
    with pytest.warns(PyportWarning, match=r"drops 2 of 10 rows .* x \(1\), g \(1\); .*na_action="):
        omitted = sparse_model_matrix(table, "y ~ . - 1")
    assert list(omitted.rows) == [0, 1, 3, 4, 5, 6, 8, 9]
    assert_same_bits(omitted.matrix.toarray()[:, 0] * 10, table["y"].iloc[omitted.rows])
    assert len(sparse_model_matrix(table, "y ~ . - 1", na_action="pass").rows) == 10
    assert omitted.encoding.encode(table).shape == (10, 3)


def test_omitting_every_row_names_the_columns(table):
    with pytest.raises(InputError, match=r"drops 2 of 2 rows .* g \(1\), x \(1\)"):
        model_matrix(table.iloc[1:], "y ~ .")


@pytest.mark.parametrize(
    ("formula", "names"),
    [(None, ("onlya", "x")), ("~ . - 1", ("x",)), ("~ only:x", ("(Intercept)", "onlya:x"))],
)
def test_factors_of_one_level_or_none_work(formula, names):
    none = pd.Series([None, None], dtype="str")
    table = pd.DataFrame({"only": ["a", "a"], "none": none, "x": [1, 2]})
    assert sparse_model_matrix(table, formula, na_action="pass").encoding.feature_names == names


def test_number_times_ordered_factor_gives_the_products_and_a_warning():
    table = pd.DataFrame({"x": [1.0, 2, 3], "o": pd.Categorical(list("abc"), ordered=True)})
    with pytest.warns(ParityWarning, match="'x:o'"):
        sparse = sparse_model_matrix(table, "~ x * o")
    assert_same_bits(sparse.matrix.toarray(), model_matrix(table, "~ x * o").matrix.toarray())


@pytest.mark.parametrize(
    "dtype", ["int8", "uint64", "Int64", "float32", "Float64", "object", "Sparse[float]"]
)
def test_numbers_of_any_dtype(dtype):
    result = sparse_model_matrix(pd.DataFrame({"x": pd.Series([3, 0, 1]).astype(dtype)}))
    assert result.matrix.dtype == np.float64
    assert_same_bits(result.matrix.data, [3.0, 1.0])


@pytest.mark.parametrize("dtype", ["str", "string", "object"])
def test_text_of_any_dtype(dtype):
    result = data_matrix(pd.DataFrame({"g": pd.Series(["b", None, "a"], dtype=dtype)}))
    assert_same_bits(result.matrix.data, [2, NAN, 1])


@pytest.mark.parametrize("levels", [127, 128, 129, 32_768, 32_769])
def test_level_counts_at_the_limits_of_narrow_codes(levels):
    table = pd.DataFrame({"x": 1.0, "g": [f"{level:05}" for level in range(levels)]})
    assert_same_bits(data_matrix(table).matrix.data[1::2], np.arange(1.0, levels + 1))
    assert sparse_model_matrix(table).matrix.indices[-1] == levels


def test_integer_matrix_is_recorded():
    table = pd.DataFrame({"n": pd.array([1, None], "Int32"), "g": ["a", "b"], "l": [True, False]})
    assert data_matrix(table).encoding.integer
    assert not data_matrix(table.astype({"n": float})).encoding.integer
    assert not model_matrix(table, na_action="pass").encoding.integer


def test_as_factor():
    assert list(as_factor(pd.Series([10, 9, 1e5, NAN])).categories) == ["9", "10", "1e+05"]
    assert list(as_factor(pd.Series([0.3, 0.1 + 0.2])).codes) == [0, 0]
    assert list(as_factor(pd.Series([True, False]))) == ["TRUE", "FALSE"]
    assert list(as_factor(pd.Series(["b", 1, "A"])).categories) == ["1", "A", "b"]
    ordered = as_factor(pd.Series(pd.Categorical(["a", "z"], ["z", "m", "a"], ordered=True)))
    assert (list(ordered.categories), ordered.ordered) == (["z", "a"], True)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"x": [1, np.inf]}, {}, "'x' has the value inf"),
        ({"x": [1, -1e39]}, {}, r"'x' has the value -1e\+39"),
        ({"x": [1e30, 1], "z": [1e30, 1]}, {"formula": "~ x:z"}, "'x:z' has the value 1e"),
        ({"x": [[1], [2]]}, {}, "'x' holds lists"),
        ({}, {}, "no columns"),
        ({"x": [1, 2]}, {"formula": "x ~ ."}, "target is 'y' but the formula's left side is 'x'"),
        ({"x": [1, 2]}, {"formula": "~ x * y"}, "target 'y' is on the formula's right side"),
        ({"x": [1, 2]}, {"formula": "~ . - nope"}, "no column 'nope'"),
        ({"x": [1, 2]}, {"formula": "~ x", "encoder": "data.matrix"}, "takes no formula"),
        ({"x": [1, 2]}, {"encoder": "onehot"}, "unknown encoder 'onehot'; use one of one-hot"),
        ({"x": [1, 2]}, {"na_action": "na.omit"}, "unknown na_action"),
        ({"x": [1, 2]}, {"collation": "C"}, "unknown collation"),
        (
            {"o": pd.Categorical([0, 1], range(96), ordered=True)},
            {"formula": "~ o", "encoder": "model.matrix"},
            "'o' has 96 levels",
        ),
        (
            {name: pd.Categorical([0, 1], range(1001)) for name in "ab"},
            {"formula": "~ a:b"},
            "limit is 1,000,000; leave out 'a:b'",
        ),
    ],
)
def test_bad_input_is_refused(columns, options, message):
    with pytest.raises(InputError, match=message):
        encode_table(pd.DataFrame({"y": [1, 2], **columns}), EncodeOptions(**options), target="y")


def test_the_largest_float32_is_accepted():
    largest = np.nextafter(2.0**128 - 2.0**103, 0)
    assert np.isfinite(data_matrix(pd.DataFrame({"x": [largest]})).matrix.data.astype("f4")).all()


@pytest.mark.parametrize("formula", [None, "~ .", "~ id * x"])
def test_a_factor_of_50_000_levels_stays_sparse(formula):
    table = pd.DataFrame({"id": [f"id{row}" for row in range(50_000)], "x": 1.0})
    sparse_model_matrix(table.head(), formula)  # so that imports are not measured
    tracemalloc.start()
    try:
        matrix = sparse_model_matrix(table, formula).matrix
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert matrix.shape[1] > 50_000
    assert peak < 50e6
    with pytest.raises(InputError, match=r"limit of 500,000,000 values; use a sparse encoder"):
        model_matrix(table, formula)


def test_import_loads_neither_sklearn_nor_formulaic():
    code = "import sys, pyport.design; print({'sklearn', 'formulaic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
