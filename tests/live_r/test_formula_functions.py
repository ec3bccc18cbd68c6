"""Functions and nesting in formulas, against R's matrices of the training rows and of new ones."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyport.design import EncodeOptions, Encoding, model_matrix
from pyport.errors import InputError, NotPortedError
from tests.strategies.matrices import R_ENTRIES, assert_equals_r, encode_in_r, encode_quietly
from tests.strategies.tables import R_TABLE, for_r

pytestmark = pytest.mark.filterwarnings("ignore::pyport.errors.PyportWarning")

FORMULAS = [
    "log(a) + log(b+1,base=2) + log10(abs(b)) + sqrt(b)",
    "I(a^2) + I(-a^2/(b - 1e5)*0.50) + I(n*n*100000) + I(flag+1)",
    "I(b>0) * a + is.na(gaps) + I(n %in% c(1,3) & !flag) + ifelse(a > 2, a, 0) - 1",
    "poly(a, 3) + poly(log(a), degree=2) + poly(b, 2, raw=T) + poly(n, 1) + gaps",
    "scale(gaps) + scale(a, center=FALSE) + scale(n, center=2, scale=3):f + log(b)",
    "factor(n) * f + as.factor(flag) + factor(f) - 1",
    ". + factor(n) + log(n + 1)",
]


def table(seed, rows=40):
    rng = np.random.default_rng(seed)
    columns = {
        "y": rng.normal(size=rows),
        "a": rng.gamma(3, size=rows),
        "b": rng.normal(1, 1, rows),
    }
    columns["gaps"] = np.where(np.arange(rows) % 7, rng.normal(size=rows), np.nan)
    columns["n"] = pd.array(np.arange(rows) % 4, dtype="Int32")
    return pd.DataFrame(columns).assign(flag=rng.random(rows) < 0.5, f=rng.choice([*"uvw"], rows))


@pytest.fixture(scope="module", autouse=True)
def _reference(r):
    r.source("encoding.R")


@pytest.mark.parametrize("encoder", ["model.matrix", "sparse.model.matrix"])
@pytest.mark.parametrize("formula", FORMULAS)
def test_training_rows(r, formula, encoder):
    options = EncodeOptions(encoder=encoder, formula="y ~ " + formula)
    assert_equals_r(encode_quietly(table(1), options), encode_in_r(r, table(1), options))


@pytest.mark.parametrize("formula", FORMULAS)
def test_new_rows_get_what_training_learnt(r, formula):
    fitted = model_matrix(table(1, 203), formula := "y ~ " + formula)
    encoding = Encoding.from_json(fitted.encoding.to_json())
    code = f"""read <- function(columns) {R_TABLE}
        frame <- model.frame(as.formula(formula), read(old), na.action = na.pass)
        terms <- terms(frame); levels <- .getXlevels(terms, frame)
        x <- model.matrix(terms, model.frame(terms, read(new), na.action = na.pass, xlev = levels))
        {R_ENTRIES}"""
    expected = r.eval(code, formula=formula, old=for_r(table(1, 203)), new=for_r(table(2)))
    assert_equals_r(type(fitted)(encoding.encode(table(2)), encoding, fitted.rows), expected)


OPERANDS = st.recursive(
    st.sampled_from(["a", "b", "f", "flag", "log(a)"]),
    lambda inner: (
        st.tuples(inner, st.sampled_from([" + ", ":", " * ", " / ", " %in% "]), inner).map("".join)
        | st.tuples(inner, st.sampled_from(["", "^2", "^3"])).map(lambda x: "({}){}".format(*x))
    ),
    max_leaves=5,
)


@given(formula=OPERANDS)
def test_powers_and_nesting(r, formula):
    options = EncodeOptions(encoder="model.matrix", formula="y ~ " + formula)
    assert_equals_r(encode_quietly(table(1, 9), options), encode_in_r(r, table(1, 9), options))


@pytest.mark.parametrize(
    ("formula", "error", "message"),
    [
        ("system(a)", NotPortedError, "system"),
        ("I(a - mean(a))", NotPortedError, "mean"),
        ("log(f)", NotPortedError, "text in 'f'"),
        ("poly(a, 2):f", NotPortedError, "poly in an interaction"),
        ("poly(a, b)", NotPortedError, "poly"),
        ("poly(gaps, 2)", InputError, "none missing"),
        ("log(y)", InputError, "right side"),
        ("log(n)", InputError, "-inf"),
    ],
)
def test_refusals(formula, error, message):
    with pytest.raises(error, match=message):
        model_matrix(table(1), "y ~ " + formula)


def test_a_number_that_factor_never_saw_is_an_error():
    encoding = model_matrix(table(1), "y ~ factor(n)").encoding
    with pytest.raises(InputError, match="unseen level '9'"):
        encoding.encode({"n": 9})


def test_integers_overflow_to_na(r):
    frame = pd.DataFrame({"n": pd.array([3, 50_000], dtype="Int32")})
    found = model_matrix(frame, "~ I(n * n) + I(n^2)", na_action="pass")
    code = """table <- data.frame(n = c(3L, 50000L))
              frame <- model.frame(~ I(n * n) + I(n^2), table, na.action = na.pass)
              c(model.matrix(terms(frame), frame))"""
    np.testing.assert_array_equal(found.matrix.toarray().ravel("F"), r.eval(code))
