"""Generated tables and formulas, encoded by the port and by both versions of R."""

import warnings

import pandas as pd
import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

from pyport.design import EncodeOptions, as_factor, encode_table
from pyport.errors import InputError, ParityWarning, RError
from tests.strategies.matrices import assert_equals_r, encode_in_r, encode_quietly
from tests.strategies.tables import KINDS, R_TABLE, columns, for_r, right_sides, tables

ENCODERS = ["one-hot", "sparse.model.matrix", "model.matrix", "data.matrix"]
COSTLY = settings(max_examples=settings().max_examples // 2)


@pytest.fixture(scope="module", autouse=True)
def _reference(r):
    r.source("encoding.R")


def options(encoder, formulas):
    return st.builds(
        EncodeOptions,
        encoder=st.just(encoder),
        formula=formulas,
        na_action=st.sampled_from([None, "omit", "pass"]),
        collation=st.sampled_from(["icu", "bytes"]),
        strings_as_factors=st.sampled_from([True, True, False]),
    )


def compare(r, table, options):
    """The port equals R. Where either gives no matrix, the reason is a documented one."""
    try:
        actual = encode_quietly(table, options)
    except InputError as error:
        refusal = str(error)
        actual = None
    sparse_row = actual is not None and len(actual.rows) == 1 and not actual.encoding.dense
    if sparse_row and any(len(names) > 1 for names in actual.encoding.sources):
        event("one row with an interaction")
        # Matrix needs two rows for that: see test_one_row_of_crossed_factors.
        compare(r, pd.concat([table, table]), options)
        return
    try:
        expected = encode_in_r(r, table, options)
    except RError as error:
        failure = str(error)
        expected = None

    if actual is None:
        event("nothing to encode" if "3.4e+38" not in refusal else "beyond float32")
        if "3.4e+38" in refusal:
            assert expected is None or (abs(expected["x"]) > 3.4e38).any()
        else:
            assert "na.omit drops" in refusal or "no columns" in refusal
            assert expected is None or 0 in expected["dim"]
    elif expected is not None:
        event("compared")
        assert_equals_r(actual, expected)
    elif "number by an ordered factor" in failure:
        event("R fails: number times ordered factor")
        with warnings.catch_warnings(record=True, action="always") as caught:
            encode_table(table, options, target="y")
        assert ParityWarning in [warning.category for warning in caught]
    elif "contrasts" in failure and not options.strings_as_factors:
        event("R fails: one level")
        assert (table.iloc[actual.rows].select_dtypes("str").nunique() < 2).any()
    else:
        event("R fails: date in a product")
        assert any(name in failure for name in ("Date", "POSIXt", "difftime")), failure
        timed = {c.name for c in actual.encoding.columns if c.kind in ("date", "datetime", "time")}
        assert any(len(names) > 1 and timed & {*names} for names in actual.encoding.sources)


@pytest.mark.parametrize("encoder", ENCODERS)
@COSTLY
@given(table=tables(), data=st.data())
def test_whole_table(r, encoder, table, data):
    compare(r, table, data.draw(options(encoder, st.none())))


@pytest.mark.parametrize("encoder", ENCODERS[:3])
@COSTLY
@given(table=tables(max_columns=4, kinds=KINDS[:5] * 3 + KINDS), data=st.data())
def test_formula(r, encoder, table, data):
    names = [name for name in table.columns if name != "y"]
    formulas = st.tuples(st.sampled_from(["y ~ ", "~"]), right_sides(names)).map("".join)
    compare(r, table, data.draw(options(encoder, formulas)))


@COSTLY
@given(st.sampled_from(KINDS[:7]).flatmap(lambda kind: columns(8, kind)))
def test_factor(r, series):
    expected = r.eval(
        f"f <- factor({R_TABLE}$x); list(levels(f), ifelse(is.na(f), 0L, f), is.ordered(f))",
        columns=for_r(series.to_frame("x")),
    )
    actual = as_factor(series)
    assert list(actual.categories) == expected[0]
    assert list(actual.codes + 1) == list(expected[1])
    assert actual.ordered == expected[2][0]
