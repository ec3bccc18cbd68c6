"""Chosen tables against live R: the bundled one, R's quirks, and what generated tables found."""

import random
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from pyport import AMES
from pyport.design import (
    EncodeOptions,
    as_factor,
    data_matrix,
    model_matrix,
    sparse_model_matrix,
)
from pyport.errors import RError
from pyport.rbase.collation import sort_text
from pyport.rbase.polynomials import MAX_LEVELS, contr_poly
from pyport.reading import read_table
from tests.bits import assert_same_bits
from tests.strategies.matrices import (
    R_ENTRIES,
    assert_equals_r,
    assert_same_entries,
    encode_in_r,
    encode_quietly,
)
from tests.strategies.tables import R_TABLE, for_r

pytestmark = pytest.mark.filterwarnings("ignore:na.omit drops")

TABLE = pd.DataFrame(
    {
        "y": [1, 2, 3, 4, 5, 6, np.nan, 8],
        "l": pd.array([True, False, None, True, True, False, False, True], "boolean"),
        "x": [1, 0, np.nan, 2, -0.0, 3, -1, np.nan],
        "z": [0, 1, 2, np.nan, -1, 5, 1e-50, 0],
        "w": [2, 0, 0, 0, np.nan, -4, 0, 1],
        "g": ["a", "B", "É", None, "a", "B", "only here", "a"],
        "f": pd.Categorical(["v", "u", "v", "u", "u", "v", "v", None], ["v", "unused", "u"]),
        "o": pd.Categorical([1, 2, 3, 2, None, 1, 3, 2], ordered=True).rename_categories(str),
        "m": pd.array([False, True, True, False, True, True, None, False], "boolean"),
    }
)


@pytest.fixture(scope="module", autouse=True)
def _reference(r):
    r.source("encoding.R")


def call_in_r(r, call, table=TABLE):
    """The matrix from a call as a user writes it, with the table as `d`."""
    return r.eval(f"d <- {R_TABLE}; x <- {call}; {R_ENTRIES}", columns=for_r(table))


@pytest.mark.parametrize(
    "encoder", ["one-hot", "sparse.model.matrix", "model.matrix", "data.matrix"]
)
def test_ames(r, encoder):
    table, options = read_table(AMES), EncodeOptions(encoder=encoder, na_action="pass")
    expected = encode_in_r(r, table, options, "SalePrice")
    assert_equals_r(encode_quietly(table, options, "SalePrice"), expected)


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ .",
        "y ~ . - 1",
        "y ~ . - x - z",  # a removed column still drops its incomplete rows
        "y ~ x:z + x:g + g:w",  # zeros are dropped from the first product only
        "y ~ x:z:w + x:z:g + g:x:z + g:x:f",
        "y ~ x:g + l:g - 1",  # the two functions choose different factors to code in full
        "y ~ o * g * m",
        "y ~ 0 + o + x",
        "y ~ z + .:w - o:w",  # the dot keeps the table's order, not the model frame's
        "y ~ x + 1 * g",  # R loses g
        "y ~ -x:g + z - (0 + w)",
        "y ~ 1",
    ],
)
def test_formula_as_users_call_it(r, formula):
    for call, port in (
        ("Matrix::sparse.model.matrix", sparse_model_matrix),
        ("model.matrix", model_matrix),
    ):
        complete = TABLE.assign(x=TABLE["x"].fillna(7), z=TABLE["z"].fillna(0))
        for table in (complete, pd.concat([TABLE, TABLE.ffill().iloc[:5]])):
            assert_equals_r(port(table, formula), call_in_r(r, f"{call}({formula}, d)", table))
        for options in ({"na_action": "pass"}, {"encoder": "one-hot"}):
            options = EncodeOptions(**{"encoder": call.split("::")[-1], **options}, formula=formula)
            assert_equals_r(encode_quietly(TABLE, options), encode_in_r(r, TABLE, options))


@pytest.mark.parametrize(
    "table",
    [
        pytest.param(TABLE[["y", "g"]], id="one factor and nothing else"),
        pytest.param(TABLE[["y", "x"]], id="no factor"),
        pytest.param(TABLE[["y", "l", "m", "g"]], id="logicals first"),
        pytest.param(TABLE[["g", "l", "y"]], id="logical after a factor"),
        pytest.param(TABLE[["y", "l"]].iloc[[2, 2]], id="logical that is all NA"),
        pytest.param(pd.DataFrame({"y": 1, "a": ["b1", "c"], "ab": ["1", "2"]}), id="names repeat"),
    ],
)
def test_one_hot(r, table):
    expected = encode_in_r(r, table, EncodeOptions())
    assert_equals_r(sparse_model_matrix(table, target="y"), expected)


def test_one_row_of_crossed_factors(r):
    """Matrix drops a dimension of a single row. The port gives what R gives it beside another."""
    row, call = TABLE.iloc[[1]], "Matrix::sparse.model.matrix(~ f:o + l:m, d)"
    with pytest.raises(RError, match="Dimnames"):
        call_in_r(r, call, row)
    twice = sparse_model_matrix(TABLE.iloc[[1, 1]], "~ f:o + l:m")
    assert_equals_r(twice, call_in_r(r, call, TABLE.iloc[[1, 1]]))
    assert_same_entries(sparse_model_matrix(row, "~ f:o + l:m").matrix, twice.matrix[[0]])


@pytest.mark.parametrize("columns", [["l", "g", "o"], ["g", "x"]])
def test_data_matrix_and_its_type(r, columns):
    actual = data_matrix(TABLE[columns])
    assert_equals_r(actual, call_in_r(r, "data.matrix(d)", TABLE[columns]))
    integer = r.eval(f"is.integer(data.matrix({R_TABLE}))", columns=for_r(TABLE[columns]))
    assert actual.encoding.integer == integer[0]


@pytest.mark.parametrize(
    ("collation", "locale", "levels"), [("icu", "root", "aBÉf"), ("bytes", "ASCII", "BafÉ")]
)
def test_level_order_under_two_locales(r, collation, locale, levels):
    try:
        expected = r.eval(
            "icuSetCollate(locale = locale); levels(factor(x))", locale=locale, x=list("fÉBa")
        )
    finally:
        r.eval('icuSetCollate(locale = "root")')
    actual = as_factor(pd.Series(list("fÉBa")), collation=collation)
    assert list(actual.categories) == expected == list(levels)


def test_collation_of_many_texts(r):
    alphabet = [chr(code) for code in (*range(1, 0x180), *range(0x300, 0x460), 0x200B, 0x20AC)]
    choose = random.Random(1).choices
    texts = ["".join(choose(letters, k=3)) for letters in [alphabet, alphabet[:127]] * 5000]
    texts = list(dict.fromkeys(texts))
    assert sort_text(texts) == r.eval("levels(factor(x))", x=texts)


def test_numbers_as_levels(r):
    numbers = [1e5, 123456, 1e15, 1e-4, 0.00012, 1 / 3, 0.1 + 0.2, 0.3, -0.0, -np.inf, 5e-324]
    assert list(as_factor(pd.Series(numbers)).categories) == r.eval("levels(factor(x))", x=numbers)


@pytest.mark.parametrize("levels", [*range(2, 25), 32, 33, 48, MAX_LEVELS])
def test_polynomial_contrasts(r, levels):
    assert_same_bits(contr_poly(levels).ravel(order="F"), r.eval("contr.poly(n)", n=levels))


@pytest.mark.parametrize("strings_as_factors", [True, False])
def test_the_reference_keeps_levels_in_a_modified_copy(r, strings_as_factors):
    options = EncodeOptions(
        encoder="model.matrix", formula="y ~ g + z", strings_as_factors=strings_as_factors
    )
    fitted = encode_quietly(TABLE, options)
    expected = r.eval(
        f"""copy <- training_factors({R_TABLE}, "y", options); copy$g[] <- "B"
            x <- encode_rows(copy, "y", options); {R_ENTRIES}""",
        columns=for_r(TABLE),
        options=asdict(options),
    )
    assert ("gonly here" in expected["names"]) == strings_as_factors
    assert_same_bits(
        fitted.encoding.encode(TABLE.assign(g="B")).toarray().ravel("F"), expected["x"]
    )


@pytest.mark.parametrize(
    "formula", ["~ stop('ran')", "~ x + (stop)('ran')", "stop('ran')", "~ x; stop('ran')", "~ pi"]
)
def test_the_reference_evaluates_no_code(r, formula):
    with pytest.raises(RError, match=r"not supported in a formula|not a formula|not of length one"):
        encode_in_r(r, TABLE, EncodeOptions(formula=formula))


@pytest.mark.parametrize("formula", ["~ x * o", "~ o * x", "~ o * g * x"])
def test_the_reference_refuses_what_would_corrupt_r(r, formula):
    with pytest.raises(RError, match="number by an ordered factor"):
        encode_in_r(r, TABLE, EncodeOptions(encoder="sparse.model.matrix", formula=formula))
