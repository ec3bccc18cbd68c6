import io
import os

import numpy as np
import pandas as pd
import pytest

import pyport
from pyport.files import csv_bytes, write_files
from tests.bits import assert_same_bits


def test_numbers_read_back_to_the_same_bits():
    doubles = np.random.default_rng(0).lognormal(sigma=30, size=500)
    table = pd.DataFrame({"double": doubles, "single": (1 / (1 + doubles)).astype(np.float32)})
    read = np.loadtxt(io.BytesIO(csv_bytes(table)), delimiter=",", skiprows=1)
    assert_same_bits(read, table.to_numpy(dtype=float))


def test_text_is_no_formula_to_a_spreadsheet():
    table = pd.DataFrame({"=name": ["=1+1", "@x", "plain", None], "n": [-1, 2, 3, 4]})
    assert csv_bytes(table) == b"'=name,n\n'=1+1,-1\n'@x,2\nplain,3\nNA,4\n"


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space"), pyport.InputError)],
)
def test_a_failed_write_leaves_every_earlier_file_whole(tmp_path, monkeypatch, failure, raised):
    paths = [tmp_path / "a", tmp_path / "b"]
    write_files(dict.fromkeys(paths, b"old"))
    outcomes = iter([None, failure])

    def fail_on_the_second(_):
        if outcome := next(outcomes):
            raise outcome

    monkeypatch.setattr(os, "fsync", fail_on_the_second)
    with pytest.raises(raised):
        write_files(dict.fromkeys(paths, b"new"))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(paths, b"old")
