"""The engines, and the draws of two C++ libraries."""

import numpy as np
import pytest

import pyport
from pyport.core.growth import SHUFFLES
from pyport.core.random import Engine
from pyport.rbase.random import twister_state
from tests.bits import assert_same_bits


# From `std::mt19937 g(1)`: `std::shuffle` of 0 to n - 1, `std::uniform_int_distribution<size_t>`
# below n, and then `g()`. Compiled with GCC 12's libstdc++ and with LLVM 22's libc++.
@pytest.mark.parametrize(
    ("library", "n", "head", "below", "next_word"),
    [
        ("gcc11", 1, [0], 0, 4282876139),
        ("gcc11", 2, [1, 0], 1, 3093770124),
        ("gcc11", 9, [1, 0, 6, 3, 8], 0, 550290313),
        ("gcc11", 10, [9, 0, 2, 5, 7], 1, 1298508491),
        ("gcc11", 5000, [1033, 1358, 397, 4952, 4345], 4623, 4217623041),
        ("gcc11", 70000, [7199, 23693, 65840, 9893, 62829], 38318, 3947185163),
        ("llvm", 1, [0], 0, 1791095845),
        ("llvm", 2, [1, 0], 1, 3093770124),
        ("llvm", 9, [5, 4, 6, 3, 0], 0, 396591248),
        ("llvm", 10, [5, 9, 1, 4, 7], 7, 1484172013),
        ("llvm", 5000, [235, 3981, 907, 2766, 2899], 1398, 3297803316),
        ("llvm", 70000, [5192, 50058, 21442, 20612, 49104], 60564, 2712013774),
    ],
)
def test_shuffles(library, n, head, below, next_word):
    engine, items = Engine.standard(1), np.arange(n, dtype=np.int32)
    engine.shuffle(items, SHUFFLES.index(library))
    assert items[:5].tolist() == head
    assert engine.below(n, SHUFFLES.index(library)) == below
    assert engine.words(1)[0] == next_word


@pytest.mark.parametrize("skipped", [0, 1, 623, 624, 2000])
def test_a_borrowed_twister_draws_as_rs_uniforms_do(skipped):
    rng, borrowed = pyport.set_seed(7), Engine()
    borrowed.twister = twister_state(rng)
    supplied = Engine.from_uniforms(rng.runif)
    for engine in (borrowed, supplied):
        engine.skip(skipped)
    assert_same_bits(borrowed.words(1500), supplied.words(1500))
    assert_same_bits(borrowed.twister, twister_state(rng))
