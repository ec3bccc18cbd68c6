"""dplyr against live R: the ported functions, and the plain pandas calls that the docs give."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyport import PyportWarning, rbase
from pyport.errors import InputError, NotPortedError
from pyport.packages import dplyr
from tests.live_r.sameness import flags, same_as, vectors

RANKS = ["row_number", "min_rank", "dense_rank", "percent_rank", "cume_dist"]
JOINS = [f"{kind}_join" for kind in ("inner", "left", "right", "full", "semi", "anti")]
fewer = settings(max_examples=settings().max_examples // 2)


def of(values, n):
    return st.lists(st.sampled_from(values), min_size=n, max_size=n)


def numbers(n):
    return of([1, 2, 2.5, -np.inf, np.nan], n).map(lambda x: np.array(x, float))


def texts(n):
    return of(["a", "B", "é", "_", None], n).map(lambda x: pd.Series(x, dtype="str"))


def factors(n):
    levels = st.permutations(["a", "B", "é", "unused"])
    return st.builds(lambda x, kept: rbase.factor(x.where(x != "_"), kept), texts(n), levels)


def column(n):
    return numbers(n) | texts(n) | factors(n)


def above(x, limit):
    return pd.Series(x, dtype="Float64") > limit


@pytest.fixture(scope="module")
def same(r):
    return same_as(r)


@given(vectors, st.integers(0, 14))
def test_ranks_and_ntile(same, x, n):
    code = "data.frame(lapply(setNames(nm = names), function(f) getExportedValue('dplyr', f)(x)))"
    ranks = {name: getattr(dplyr, name)(x) for name in RANKS}
    same(code, lambda _: pd.DataFrame(ranks), x=x, names=RANKS)
    same("dplyr::ntile(x, n)", lambda _: dplyr.ntile(x, n), x=x, n=n)


@given(st.data(), st.integers(0, 6), st.sampled_from([numbers, texts, factors, column]))
def test_if_else_and_case_when(same, data, n, kind):
    x = data.draw(numbers(n))
    a, b, c = (data.draw(kind(n) | kind(1)) for _ in range(3))
    given = {"x": x, "a": a, "b": b, "c": c}
    same("dplyr::if_else(x > 1, a, b)", lambda _: dplyr.if_else(above(x, 1), a, b), **given)
    same(
        "dplyr::if_else(x > 1, NA, b, c)", lambda _: dplyr.if_else(above(x, 1), None, b, c), **given
    )
    cases = (above(x, 2), a), (above(x, 1), b)
    code = "dplyr::case_when(x > 2 ~ a, x > 1 ~ b, %s)"
    same(code % "TRUE ~ c", lambda _: dplyr.case_when(*cases, (True, c)), **given)
    same(code % ".default = NA", lambda _: dplyr.case_when(*cases, default=np.nan), **given)


@given(
    st.integers(0, 6).flatmap(column),
    st.sampled_from([(7.0, 1.0, 0.0), ("B", "z", "q")]),
    flags,
    flags,
)
def test_recode(same, x, new, default, missing):
    old = [1, 2.5] if isinstance(x, np.ndarray) else ["a", "é"]
    more = {name: new[2] for name, on in (("default", default), ("missing", missing)) if on}
    arguments = dict(zip(map(str, old), new, strict=False)) | {f".{k}": v for k, v in more.items()}
    code = f"dplyr::recode(x, {', '.join(f'`{k}` = {v!r}' for k, v in arguments.items())})"
    same(code, lambda _: dplyr.recode(x, dict(zip(old, new, strict=False)), **more), x=x)


@given(texts(5) | factors(5))
def test_recode_to_na(same, x):
    same("dplyr::recode(x, a = NA_character_)", lambda _: dplyr.recode(x, {"a": None}), x=x)


def test_recode_says_what_it_loses_and_does_not_guess_at_integers():
    with pytest.warns(PyportWarning, match="recode makes NA of 1 values in 'grade'"):
        dplyr.recode(pd.Series(["a", "b"], name="grade"), {"a": 1})
    with pytest.raises(NotPortedError, match="1L"):
        dplyr.recode([1, 2], {1: 10})
    assert dplyr.recode([1, 2], {1: 10}, default=[1, 2]).tolist() == [10, 2]


def test_a_series_keeps_its_index_and_its_dates():
    days = pd.Series(pd.to_datetime(["2020-01-02", "2020-01-01"]), [7, 3])
    chosen = dplyr.if_else(days > "2020-01-01", days, None)
    pd.testing.assert_series_equal(chosen, days.where([True, False]))
    assert dplyr.ntile(days, 2).to_dict() == {7: 2, 3: 1}


@fewer
@given(st.data(), st.integers(0, 7), flags, flags)
def test_pandas_arranges_and_groups_as_dplyr_does(same, data, n, up_a, up_b):
    given = {"a": data.draw(column(n)), "b": data.draw(column(n)), "row": np.arange(n) + 0.0}
    d, table = pd.DataFrame(given), "data.frame(a, b, row)"
    for keys, up in ((["a"], [up_a]), (["a", "b"], [up_a, up_b])):
        terms = ", ".join(k if u else f"desc({k})" for k, u in zip(keys, up, strict=True))
        arranged = d.sort_values(keys, ascending=up, kind="stable", ignore_index=True)
        same(f"dplyr::arrange({table}, {terms})", lambda _, found=arranged: found, **given)
        sizes = d.groupby(keys, dropna=False, observed=True).size().reset_index()
        groups = f"dplyr::group_by({table}, {', '.join(keys)})"
        code = f"dplyr::summarise({groups}, `0` = dplyr::n(), .groups = 'drop')"
        same(code, lambda _, found=sizes: found.rename(columns=str), **given)


@settings(max_examples=settings().max_examples * 2)
@given(
    st.data(),
    st.sampled_from(JOINS),
    st.sampled_from([{"k": "k"}, {"k": "k", "j": "j"}, {"k": "v"}, {"k": "v", "j": "j"}]),
    st.sampled_from([(numbers,), (texts, factors), (factors,), (numbers, texts)]),
    st.sampled_from(["na", "never"]),
)
def test_joins(same, data, join, by, kinds, na_matches):
    tables, given = [], {}
    for side in "xy":
        n = data.draw(st.integers(0, 6))
        key = st.one_of([kind(n) for kind in kinds])
        columns = {"j": data.draw(numbers(n)), "k": data.draw(key), "v": data.draw(key)}
        columns[data.draw(st.sampled_from(["row", "j.x", "j.y", "k.y"]))] = np.arange(n) + 0.0
        tables.append(pd.DataFrame(columns).set_axis(np.arange(n)[::-1]))
        given |= {f"{side}{k}": v for k, v in enumerate(columns.values())}
        given[f"{side}_names"] = list(columns)
    x, y = (f"setNames(data.frame({s}0, {s}1, {s}2, {s}3), {s}_names)" for s in "xy")
    same(
        f"dplyr::{join}({x}, {y}, setNames(right, left), na_matches = '{na_matches}')",
        lambda _: getattr(dplyr, join)(*tables, by, na_matches=na_matches),
        left=list(by),
        right=list(by.values()),
        **given,
    )


@pytest.mark.parametrize("suffix", [("", "_b"), ("_a", ""), ("", ""), ("_a", "_a")])
def test_suffixes(same, suffix):
    x, y = pd.DataFrame({"v": [5, 6], "k": [1, 2]}), pd.DataFrame({"k": [2, 3], "v": [7, 8]})
    tables = "data.frame(v = 5:6, k = 1:2), data.frame(k = 2:3, v = 7:8)"
    code = f"dplyr::full_join({tables}, 'k', suffix = s)"
    same(code, lambda _: dplyr.full_join(x, y, "k", suffix=suffix), s=suffix)


def test_a_join_keeps_long_keys_and_integers_whole():
    x = pd.DataFrame({"id": [2**60, 2**60 + 1]})
    joined = dplyr.left_join(x, x[1:].assign(n=2**60 + 3))
    assert joined["id"].equals(x["id"])
    assert joined["n"].tolist() == [pd.NA, 2**60 + 3]
    with pytest.raises(NotPortedError, match="left_join's argument keep"):
        dplyr.left_join(x, x, keep=True)
    with pytest.raises(InputError, match="y has no column 'ID'"):
        dplyr.left_join(x, x, {"id": "ID"})
