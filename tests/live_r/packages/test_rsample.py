"""rsample's splits against live R, with the stream's place afterwards."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyport
from pyport.errors import InputError, NotPortedError, RError
from pyport.packages import rsample

pytestmark = pytest.mark.filterwarnings("ignore::pyport.PyportWarning")

LEVELS = ["z", "B", "a", "10", "9", "unused"]
quick = settings(max_examples=40, deadline=None, derandomize=True)


@st.composite
def columns(draw):
    """A column in Python, the code that makes it in R, and what that code starts from."""
    random = np.random.default_rng(draw(st.integers(0, 999)))
    size = draw(st.sampled_from([130, 85, 45, 12, 3, 1, 0]))
    kind = draw(st.sampled_from(["numbers", "ties", "few", "one", "text", "factor", "logical"]))
    gaps = random.random(size) < draw(st.sampled_from([0, 0.1]))
    if kind in ("text", "factor"):
        text = random.choice(LEVELS[:5], size, p=[0.4, 0.3, 0.15, 0.1, 0.05])
        text = np.where(gaps, None, text).tolist()
        if kind == "text":
            return pd.Series(text, dtype="str"), "as.character(y)", text
        return pd.Categorical(text, LEVELS), "factor(as.character(y), all)", text
    if kind == "logical":
        return (y := random.random(size) < 0.3), "y", y
    y = {
        "numbers": random.normal(size=size),
        "ties": random.geometric(0.35, size),
        "few": random.choice([9, 10, -1, 0.5], size),
        "one": np.ones(size),
    }[kind]
    return (y := np.where(gaps, np.nan, y)), "replace(y, is.na(y), NA)", y


def check(r, call, column, function, **arguments):
    code = f"""
        d <- data.frame(y = {column[1]}); set.seed(5); s <- suppressWarnings(rsample::{call})
        s <- if (is.data.frame(s)) s$splits else list(s)
        stopifnot(nrow(d) > 0, length(s[[1]]$in_id) > 0)
        list(lapply(unname(s), function(x) list(x$in_id, rsample::complement(x))), .Random.seed)"""
    data, rng = pd.DataFrame({"y": column[0]}), pyport.set_seed(5)
    try:
        expected, state = r.eval(code, y=column[2], all=LEVELS)
    except RError:
        with pytest.raises(InputError):
            function(data, **arguments, rng=rng)
        return
    found = function(data, **arguments, rng=rng)
    found = found if isinstance(found, list) else [found]
    np.testing.assert_equal([[x.in_id, x.out_id] for x in found], expected)
    np.testing.assert_array_equal(rng.random_seed, state)


def strata_in_r(strata):
    return ", strata = y" if strata else ""


by = st.sampled_from(["y", "y", "y", None])


@quick
@given(columns(), st.sampled_from([0.1, 0.7, 0.75]), by, st.integers(1, 6), st.booleans())
def test_initial_split(r32_packages, column, prop, strata, breaks, pooled):
    pool = 0.35 if pooled else 0.1
    call = f"initial_split(d, {prop}, breaks = {breaks}, pool = {pool}{strata_in_r(strata)})"
    arguments = {"prop": prop, "strata": strata, "breaks": breaks, "pool": pool}
    check(r32_packages, call, column, rsample.initial_split, **arguments)


@quick
@given(columns(), st.integers(2, 10), st.integers(1, 2), by)
def test_vfold_cv(r32_packages, column, v, repeats, strata):
    call = f"vfold_cv(d, {v}, {repeats}{strata_in_r(strata)})"
    check(r32_packages, call, column, rsample.vfold_cv, v=v, repeats=repeats, strata=strata)


@quick
@given(columns(), by)
def test_bootstraps(r17_packages, column, strata):
    call = f"bootstraps(d, 3{strata_in_r(strata)})"
    check(r17_packages, call, column, rsample.bootstraps, times=3, strata=strata)


def test_the_apparent_sample_is_refused():
    with pytest.raises(NotPortedError, match="apparent"):
        rsample.bootstraps(pd.DataFrame({"y": [1, 2]}), apparent=True, rng=pyport.set_seed(1))
