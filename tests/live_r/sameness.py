"""Holding a function to live R, and the awkward vectors to do it with."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

import pyport
from pyport import rbase
from pyport.errors import InputError, RError, muted_warnings
from tests.bits import assert_same_bits

AWKWARD = [0, 0.5, 2.5, 0.15, 0.575, -1.005, 2.675, 1e5, 123456.789, 1e-7, np.nan]
number = st.sampled_from(AWKWARD) | st.integers(-(10**7), 10**7).map(lambda n: n / 1000)
numbers = st.lists(number, max_size=12).map(lambda x: np.array(x, float))
wild = st.lists(number | st.floats(1e-200, 1e200) | st.just(np.inf), max_size=12).map(np.array)
texts = st.lists(st.sampled_from(["a", "B", "b", "_x", "10", "9", "é", "", None]), max_size=12)
texts = texts.map(lambda x: pd.Series(x, dtype="str"))
vectors = numbers | texts | texts.map(rbase.factor)
flags = st.booleans()

# A value as its class, its levels, and its text or numbers; then the stream's place.
DESCRIBE = """
decode <- function(v) if (is.list(v)) factor(v$text, v$levels) else replace(v, is.na(v), NA)
for (name in vectors) if (length(get(name))) assign(name, decode(get(name)))
describe <- function(v) if (is.data.frame(v)) c(list(names(v)), unname(lapply(v, describe))) else
  list(as.character(levels(v)), if (is.character(v)) as.vector(v) else as.numeric(v))
set.seed(1)
list(describe(suppressWarnings(%s)), .Random.seed)
"""


def for_r(value):
    if not isinstance(value, pd.Series):
        return value
    text = [None if pd.isna(cell) else cell for cell in value]
    return (
        {"text": text, "levels": list(value.cat.categories)} if value.dtype == "category" else text
    )


def described(value):
    if isinstance(value, pd.DataFrame):
        return [list(value), *(described(column) for _, column in value.items())]
    value = pd.Series(value if pd.api.types.is_list_like(value) else [value])
    levels = list(value.cat.categories) if value.dtype == "category" else []
    if value.dtype == "str":
        return [levels, for_r(value)]
    return [levels, rbase.as_numeric(value).to_numpy()]


def plain(value):
    """Zero's sign is left out, since it depends on how a sort leaves 0 and -0."""
    if isinstance(value, np.ndarray):
        return [each.hex() for each in np.where(np.isnan(value), np.nan, value).__add__(0).tolist()]
    return list(map(plain, value)) if isinstance(value, list) else value


def same_as(r):
    def check(code, compute, **variables):
        """The same value and the same draws, or an error on both sides."""
        rng, sent = pyport.set_seed(1), {name: for_r(v) for name, v in variables.items()}
        try:
            expected, state = r.eval(DESCRIBE % code, vectors=list(sent), **sent)
        except RError:
            with pytest.raises(InputError), muted_warnings():
                compute(rng)
            return
        with muted_warnings():
            assert plain(described(compute(rng))) == plain(expected)
        assert_same_bits(rng.random_seed, state)

    return check
