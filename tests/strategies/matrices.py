"""Encode a table in live R, and compare the port's matrix with it."""

import warnings
from dataclasses import asdict

import numpy as np
from scipy.sparse import csc_array

from pyport.design import encode_table
from pyport.errors import PyportWarning
from tests.bits import assert_same_bits
from tests.strategies.tables import R_TABLE, for_r

# R code that describes the matrix `x`, with every cell of a dense one as an entry.
R_ENTRIES = """if (is.matrix(x)) {
  list(names = as.character(colnames(x)), dim = dim(x), x = as.double(x),
       i = c(row(x)) - 1L, p = 0:ncol(x) * nrow(x))
} else {
  list(names = as.character(colnames(x)), dim = dim(x), x = x@x, i = x@i, p = x@p)
}"""


def encode_in_r(r, table, options, target="y"):
    """R's matrix as `R_ENTRIES` describes it, and `rows`. `encoding.R` must be sourced."""
    code = f"""result <- encode_input({R_TABLE}, target, options); x <- result$matrix
               c({R_ENTRIES}, list(rows = result$rows))"""
    return r.eval(code, columns=for_r(table), target=target, options=asdict(options))


def encode_quietly(table, options, target="y"):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PyportWarning)
        return encode_table(table, options, target=target)


def assert_same_entries(actual, expected):
    assert actual.shape == expected.shape
    np.testing.assert_array_equal(actual.indptr, expected.indptr)
    np.testing.assert_array_equal(actual.indices, expected.indices)
    assert_same_bits(actual.data, expected.data)


def assert_equals_r(actual, expected):
    """The same names, the same stored entries and, if R gave them, the same rows."""
    assert list(actual.encoding.feature_names) == expected["names"]
    matrix = csc_array((expected["x"], expected["i"], expected["p"]), shape=tuple(expected["dim"]))
    assert_same_entries(actual.matrix, matrix.tocsr())
    if "rows" in expected:
        np.testing.assert_array_equal(actual.rows + 1, expected["rows"])
