"""The core's 80-bit arithmetic against the processor's own, which only an x86-64 has."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pyport.core import extended
from tests.bits import assert_same_bits

pytestmark = pytest.mark.skipif(np.finfo(np.longdouble).nmant != 63, reason="there is no x87")

LONG = np.longdouble
vectors = st.lists(st.floats() | st.floats(-9, 9) | st.integers(-(2**62), 2**62), max_size=40)


def long_sum(values):
    return np.cumsum([0, *values], dtype=LONG)[-1]


def assert_summaries_as_x87(x):
    with np.errstate(all="ignore"):
        n, first = LONG(len(x)), long_sum(x) / len(x)
        mean = first + long_sum(x - first) / n if np.isfinite(first) else first
        variance = long_sum((x - LONG(float(mean))) ** 2) / max(n - 1, 0)
        expected = np.array([long_sum(x), first, mean, variance]).astype(float)
    functions = extended.row_sums, extended.row_first_means, extended.row_means
    assert_same_bits([summary(x) for summary in (*functions, extended.row_variances)], expected)


@given(vectors)
@example([1e308, 1e308, -1e308])
@example([5e-324, 0])
@example([1, 2**-64, 2**-64])
@example([1, 2**-53, 2**-64])
@example([np.inf, -np.inf])
def test_summaries(x):
    assert_summaries_as_x87(np.array(x, float))


def test_summaries_of_long_vectors():
    rng = np.random.default_rng(1)
    for _ in range(60):
        assert_summaries_as_x87(rng.normal(rng.normal(), 10.0 ** rng.integers(-3, 4), 3000))


def long_digits(digits, radix):
    value = LONG(0)
    for digit in digits:
        value = radix * value + int(digit, radix)
    return value


@given(st.text("0123456789", min_size=1, max_size=45), st.integers(-27, 27))
@example("18446744073709551617", 0)
@example("9007199254740993", 0)
def test_decimals_whose_power_of_ten_is_exact(digits, exponent):
    value, power = long_digits(digits, 10), long_digits("1" + "0" * abs(exponent), 10)
    expected = float(value / power if exponent < 0 else value * power)
    assert_same_bits(extended.read_digits(digits, 10, exponent), expected)
    field = f"-{digits[:-1]},{digits[-1]}e{exponent + 1:+03}"
    assert_same_bits(extended.read_decimals(np.array([field, ""], "S"), ","), [-expected, np.nan])


@given(st.text("0123456789abcdef", min_size=1, max_size=25), st.integers(-1200, 1100))
def test_hexadecimals(digits, exponent):
    expected = float(np.ldexp(long_digits(digits, 16), exponent))
    assert_same_bits(extended.read_digits(digits, 16, exponent), expected)
