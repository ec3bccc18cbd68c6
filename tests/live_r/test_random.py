"""The random stream and the summaries against R."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pyport.errors import InputError, RError
from pyport.rbase import summaries
from pyport.rbase.generators import GENERATORS
from pyport.rbase.random import INTEGER_MAX, RandomStream, set_seed
from tests.bits import assert_same_bits

seeds = st.integers(-INTEGER_MAX, INTEGER_MAX)
kinds = st.sampled_from(["Rejection", "Rounding"])
numbers = st.lists(st.floats(-1e9, 1e9), min_size=2, max_size=40).map(np.array)


def assert_draws_as_r(r, seed, kind, draw, code, **variables):
    """The same values, and the stream left at the same place, under either generator."""
    for generator in GENERATORS:
        _assert_draws_as_r(r, seed, kind, generator, draw, code, **variables)


def _assert_draws_as_r(r, seed, kind, generator, draw, code, **variables):
    expected = r.eval(
        f"""suppressWarnings(set.seed(seed, generator, sample.kind = kind))
        value <- list(draws = as.numeric({code}), state = .Random.seed)
        RNGkind("default", sample.kind = "default")
        value""",
        seed=seed,
        kind=kind,
        generator=generator,
        **variables,
    )
    rng = set_seed(seed, sample_kind=kind, kind=generator)
    assert_same_bits(draw(rng).astype(float), expected["draws"])
    assert_same_bits(rng.random_seed, expected["state"])


@given(seeds, st.integers(0, 2000), st.floats(-1e6, 1e6), st.sampled_from([0, 1, 0.3, 1e4]))
def test_runif_and_rnorm(r, seed, n, a, b):
    assert_draws_as_r(
        r,
        seed,
        "Rejection",
        lambda rng: np.concatenate([rng.runif(n), rng.runif(n, a, a + b), rng.rnorm(n, a, b)]),
        "c(runif(n), runif(n, a, a + b), rnorm(n, a, b))",
        n=n,
        a=a,
        b=b,
    )


@given(
    seeds,
    kinds,
    st.integers(1, 3000) | st.sampled_from([2**15, 2**16, 2**16 + 1, 10**7 + 1, INTEGER_MAX]),
    st.floats(0, 3000),
    st.booleans(),
)
@example(1, "Rejection", 10**7 + 1, 20_000, False)  # has repeats to discard
@example(1, "Rounding", INTEGER_MAX, 1, False)  # xgb.train's seed
def test_sample(r, seed, kind, n, size, replace):
    size = size if replace else min(size, n)
    assert_draws_as_r(
        r,
        seed,
        kind,
        lambda rng: rng.sample(n, size, replace=replace),
        "sample(n, size, replace)",
        n=n,
        size=size,
        replace=replace,
    )


@pytest.mark.parametrize("n", [1, 2, 7, 200, 201, 700])
@given(
    seed=seeds,
    kind=kinds,
    size=st.sampled_from([1, 2, 150]),
    replace=st.booleans(),
    ties=st.booleans(),
)
def test_sample_with_prob(r, n, seed, kind, size, replace, ties):
    generator = np.random.default_rng(abs(seed))
    prob = generator.integers(1, 4, n) / 3 if ties else generator.uniform(0.5, 1, n)
    prob[300::5] = 0
    size = size if replace else min(size, n)
    assert_draws_as_r(
        r,
        seed,
        kind,
        lambda rng: rng.sample(n, size, replace=replace, prob=prob),
        "sample(n, size, replace, prob)",
        n=n,
        size=size,
        replace=replace,
        prob=prob,
    )


def test_stream_continues_from_random_seed(r):
    state, following = r.eval("set.seed(5); runif(700); list(.Random.seed, runif(5))")
    assert_same_bits(RandomStream.from_random_seed(state).runif(5), following)


@given(numbers)
def test_summaries(r, x):
    probs = np.linspace(0, 1, 7)
    expected = r.eval(
        "c(sum(x), mean(x), rowMeans(t(x)), sd(x), quantile(x, probs))", x=x, probs=probs
    )
    computed = [summaries.total(x), summaries.mean(x), summaries.row_means(x), summaries.row_sds(x)]
    # Adding 0 ignores the sign of a zero, which depends on how a sort leaves 0 and -0.
    assert_same_bits(np.r_[computed, summaries.quantile(x, probs)] + 0, expected + 0)


@given(st.floats(-1e6, 1e6, width=32), st.floats(0, 1e6, width=32))
@example(0, 15500)
@example(-31, 62)
def test_seq(r32, low, width):
    high = low + width
    expected = r32.eval("seq(low, high, by = (high - low) / 30)", low=low, high=high)
    assert_same_bits(summaries.seq(low, high, (high - low) / 30) + 0, expected + 0.0)


@given(seeds)
def test_streams_and_a_change_of_generator(r32, seed):
    def draw(rng):
        rng.rng_kind("L'Ecuyer-CMRG")
        stream = rng.next_rng_stream()
        resumed = RandomStream.from_random_seed(stream.random_seed)
        return np.append(stream.random_seed, resumed.next_rng_sub_stream().random_seed)

    code = """{
      RNGkind("L'Ecuyer-CMRG")
      stream <- parallel::nextRNGStream(.Random.seed)
      c(stream, parallel::nextRNGSubStream(stream))
    }"""
    assert_draws_as_r(r32, seed, "Rejection", draw, code)


def assert_as_r_or_both_refuse(r, compute, code, **variables):
    try:
        expected = r.eval(f"as.numeric({code})", **variables)
    except RError:
        with pytest.raises(InputError):
            compute()
    else:
        with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN
            expected = expected + 0.0
        assert_same_bits(compute() + 0.0, expected)


ends = st.sampled_from([0, 1, 10, -3.5, 0.1, 1 + 1e-15, 31, np.inf, np.nan])


@given(ends, ends, st.sampled_from([0, 1, -1, 0.1, -0.3, 7, -1e-12, np.nan]))
@example(10, 1, -1)
@example(1, 10, -1)
def test_seq_in_either_direction(r32, start, stop, by):
    assert_as_r_or_both_refuse(
        r32, lambda: summaries.seq(start, stop, by), "seq(a, b, by)", a=start, b=stop, by=by
    )


@given(
    st.lists(st.sampled_from([1.5, 2, -7, np.inf, np.nan]), max_size=5).map(np.array),
    st.sampled_from([0, 0.3, 1, 1.5, -0.1, np.nan]),
    st.booleans(),
)
def test_quantile_of_missing_values_and_of_nothing(r32, x, p, na_rm):
    assert_as_r_or_both_refuse(
        r32,
        lambda: summaries.quantile(x, [p], na_rm=na_rm),
        "quantile(x, p, na.rm = na_rm)",
        x=x,
        p=p,
        na_rm=na_rm,
    )


def test_the_mean_of_a_long_vector_needs_its_second_pass(r32):
    vectors = np.random.default_rng(1).normal(size=(60, 20_000))
    expected = r32.eval("apply(matrix(x, 60), 1, mean)", x=vectors)
    assert_same_bits([summaries.mean(vector) for vector in vectors], expected)
    assert (summaries.row_means(vectors) != expected).any()
