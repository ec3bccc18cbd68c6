"""caret's splitters against live R, with the stream's place afterwards."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import pyport
from pyport.errors import InputError, NotPortedError, RError
from pyport.packages import caret

pytestmark = pytest.mark.filterwarnings("ignore::pyport.PyportWarning")

LEVELS = ["z", "B", "a", "10", "9"]
numbers = st.lists(st.integers(-3, 3).map(float) | st.floats(-2e3, 2e3, width=16), max_size=40)
texts = st.lists(st.sampled_from([*LEVELS[:4], None]), max_size=40)
factors = texts.map(lambda x: (pd.Categorical(x, LEVELS), "factor(as.character(y), all)", x))
used = factors.map(lambda x: (x[0].remove_unused_categories(), f"droplevels({x[1]})", x[2]))
# Each is the vector in Python, the code that makes it in R, and what that code starts from.
vectors = st.one_of(
    numbers.map(lambda x: (np.array(x), "y", np.array(x))),
    texts.map(lambda x: (pd.Series(x, dtype="str"), "y", x)),
    st.lists(st.booleans(), max_size=20).map(lambda x: (np.array(x, bool), "y", np.array(x, bool))),
    factors,
    used,
)
quick = settings(max_examples=80, deadline=None, derandomize=True)


def in_r(r, call, vector):
    """The result and the stream. Where R fails, pyport may refuse or work, but not crash."""
    code = f"y <- {vector[1]}; set.seed(5); list(suppressWarnings({call}), .Random.seed)"
    try:
        return r.eval(code, y=vector[2], all=LEVELS)
    except RError:
        return None


def check(r, call, vector, function, *arguments):
    expected, rng = in_r(r, call, vector), pyport.set_seed(5)
    try:
        found = function(vector[0], *arguments, rng=rng)
    except InputError:
        assert expected is None or not len(vector[0])
        return
    assume(expected is not None)
    np.testing.assert_equal(found, expected[0])
    np.testing.assert_array_equal(rng.random_seed, expected[1])


@quick
@given(vectors, st.sampled_from([0.1, 0.5, 0.7, 0.75, 1]), st.integers(1, 7))
def test_partitions(r17_packages, y, p, groups):
    call = f"unname(caret::createDataPartition(y, 2, {p}, TRUE, {groups}))"
    check(r17_packages, call, y, caret.create_data_partition, 2, p, True, groups)
    call = f"caret::createDataPartition(y, 1, {p})[[1]]"
    check(r17_packages, call, y, caret.create_data_partition, 1, p)


@quick
@given(vectors, st.integers(1, 12), st.booleans(), st.booleans())
def test_folds(r17_packages, y, k, listed, train):
    call = f"unname(caret::createFolds(y, {k}, {listed:d}, {train:d}))"
    check(r17_packages, call, y, caret.create_folds, k, listed, train)


@settings(quick, max_examples=25)
@given(vectors)
def test_repeats_and_bootstraps(r17_packages, y):
    assume(len(y[0]) > 1)
    call = "unname(caret::createMultiFolds(y, 3, 2))"
    check(r17_packages, call, y, caret.create_multi_folds, 3, 2)
    check(r17_packages, "unname(caret::createResample(y, 3))", y, caret.create_resample, 3)


@settings(quick, max_examples=50)
@given(factors | used, st.sampled_from(["up", "down"]))
def test_balancing(r17_packages, y, way):
    assume(y[0].notna().any())

    def rows(y, rng):
        x = pd.DataFrame({"row": np.arange(1, len(y) + 1)})
        return getattr(caret, f"{way}_sample")(x, y, rng=rng)["row"].to_numpy()

    check(r17_packages, f"caret::{way}Sample(data.frame(row = seq_along(y)), y)$row", y, rows)


def test_what_caret_would_leave_unsampled_is_refused():
    with pytest.raises(NotPortedError, match="not a factor"):
        caret.up_sample(pd.DataFrame({"a": [1, 2, 3]}), [0, 0, 1], rng=pyport.set_seed(1))
