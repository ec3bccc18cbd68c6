"""What holds of every encoding, whichever the table, formula and encoder."""

from unittest.mock import patch

import numpy as np
from hypothesis import given, reject
from hypothesis import strategies as st

from pyport.design import EncodeOptions, Encoding, assembly, formula_response
from pyport.errors import InputError
from tests.strategies.matrices import assert_same_entries, encode_quietly
from tests.strategies.tables import right_sides, tables


@st.composite
def encoded_tables(draw):
    table = draw(tables(min_rows=1, max_columns=4))
    encoder = draw(
        st.sampled_from(["one-hot", "sparse.model.matrix", "model.matrix", "data.matrix"])
    )
    formulas = right_sides([name for name in table.columns if name != "y"]).map("~ {}".format)
    formula = None if encoder == "data.matrix" else draw(st.none() | formulas)
    try:
        return table, encode_quietly(table, EncodeOptions(encoder=encoder, formula=formula))
    except InputError:
        reject()


@given(encoded_tables(), st.data())
def test_a_stored_encoding_gives_any_rows_their_training_values(case, data):
    table, fitted = case
    encoding = Encoding.from_json(fitted.encoding.to_json())
    assert encoding == fitted.encoding
    picks = data.draw(st.lists(st.integers(0, len(fitted.rows) - 1), min_size=1))
    columns = data.draw(st.permutations(list(table.columns)))
    assert_same_entries(
        encoding.encode(table.iloc[fitted.rows[picks]][columns]), fitted.matrix[picks]
    )


@given(encoded_tables())
def test_the_matrix_is_well_formed_and_the_same_in_small_batches(case):
    table, fitted = case
    matrix, encoding = fitted.matrix, fitted.encoding
    matrix.check_format(full_check=True)
    assert matrix.has_canonical_format
    assert matrix.shape[1] == len(encoding.feature_names) == len(encoding.sources)
    assert matrix.nnz == np.prod(matrix.shape) or not encoding.dense
    with patch.multiple(assembly, _BATCH_ENTRIES=5, _BATCH_ENTRIES_PER_TERM=0):
        assert_same_entries(encoding.encode(table)[fitted.rows], matrix)


@given(st.text("y~.+-*:()01 `%^{}[]'\"\\\n", max_size=10))
def test_any_text_is_a_formula_or_is_refused_in_one_line(text):
    try:
        response = formula_response("y ~ " + text)
    except InputError as error:
        response = "y" if "\n" not in str(error) else None
    assert response == "y"
