"""Large files are read in blocks, which the small files compared with R never cross."""

from unittest import mock

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyport.errors import InputError
from pyport.reading import ReadOptions, fields, r_arguments, read_table
from tests.strategies.csv_text import csv_texts


@pytest.mark.filterwarnings("ignore::pyport.errors.PyportWarning")
@pytest.mark.parametrize("reader", ["readr", "base"])
@given(
    text=csv_texts(),
    block_bytes=st.integers(1, 60),
    ragged=st.sampled_from(["keep", "trim", "drop"]),
)
def test_block_size_changes_nothing(tmp_path_factory, reader, text, block_bytes, ragged):
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    path.write_bytes(text.encode())
    options = ReadOptions(reader=reader, ragged=ragged)

    def outcome():
        try:
            return read_table(path, options), r_arguments(path, options)["cut_from"]
        except InputError:
            return pd.DataFrame(), None

    table, cuts = outcome()
    with mock.patch.object(fields, "BLOCK_BYTES", block_bytes):
        in_blocks, cuts_in_blocks = outcome()
    pd.testing.assert_frame_equal(in_blocks, table, check_exact=True)
    assert cuts_in_blocks == cuts
