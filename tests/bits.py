"""Equality as the tests mean it."""

import numpy as np
import pandas as pd


def assert_same_bits(actual, expected):
    """Same shape and values; 0 and -0 differ, and every NaN is the same missing value."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.shape == expected.shape
    np.testing.assert_array_equal(actual, expected)
    if actual.dtype.kind == "f":
        present = ~np.isnan(actual)
        np.testing.assert_array_equal(np.signbit(actual[present]), np.signbit(expected[present]))


def read_exactly(path, **options):
    """A CSV file with its doubles' own bits, which pandas 3.0's parser does not give."""
    table, text = pd.read_csv(path, **options), pd.read_csv(path, dtype=object, **options)
    for name in table.select_dtypes(float):
        table[name] = text[name].map(float)
    return table
