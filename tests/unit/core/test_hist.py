"""The histogram method at sizes that the generated tables do not reach."""

import dataclasses
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest

from pyport.core.growth import Growth
from pyport.core.hist import HistGrower, HistRules
from pyport.core.random import Engine
from tests.bits import assert_same_bits
from tests.hist_oracle import COLUMNS, WEIGHTS, Case, gradients, table


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize(("n_rows", "max_bin"), [(3_000, 8), (60_000, 256), (70_000, 70_000)])
@pytest.mark.parametrize("kind", ["normal", "rounded", "runs"])
def test_every_edge_is_the_librarys(rng, kind, n_rows, max_bin, weights):
    matrix = table(rng, n_rows, [kind])
    # A tree for a rising gradient splits at every edge, until it is out of depth.
    ranks = matrix.data.argsort(kind="stable").argsort()
    pairs = np.column_stack([ranks, np.ones(n_rows)]).astype(np.float32)
    growth = Growth(eta=1, reg_lambda=0, max_depth=10, max_bin=max_bin)
    (tree,) = Case(matrix, [pairs], growth, WEIGHTS[weights](rng, n_rows)).check()
    assert len(tree) >= 15


@pytest.mark.parametrize("missing", [0, 0.3])
def test_threads_change_no_bit(rng, missing):
    matrix = table(rng, 20_000, [kind for kind in COLUMNS if kind != "absent"] * 6, missing)
    growth = Growth(subsample=0.75, colsample_bytree=0.75, colsample_bynode=0.75, max_depth=8)
    case = Case(matrix, gradients(rng, 20_000, "wide", n_trees=2), growth)
    expected = case.check()
    for n_threads in (2, 3, 7):
        trees, _ = case.in_core(n_threads)
        assert [tree.tobytes() for tree in trees] == [tree.tobytes() for tree in expected]


@pytest.mark.parametrize("changes", [{}, {"gamma": 0.75}, {"max_leaves": 1500}])
@pytest.mark.parametrize("cache_size", [65_536, 1_000])
def test_a_level_of_several_batches(rng, changes, cache_size):
    matrix = table(rng, 12_000, ["normal"] * 4)
    signal = 30 * matrix.toarray().sum(axis=1) + rng.normal(size=12_000) * rng.lognormal(
        0, 1, 12_000
    )
    pairs = np.column_stack([signal / 40, rng.lognormal(0, 0.2, 12_000)]).astype(np.float32)
    growth = Growth(eta=1, reg_lambda=0, max_depth=14, colsample_bynode=0.75, **changes)
    (tree,) = Case(matrix, [pairs], growth, cache_size=cache_size).check()
    assert len(tree) > 1_000


@pytest.mark.parametrize("rules", [HistRules(), HistRules(False, True), HistRules(False, False)])
@pytest.mark.parametrize("feature_weights", [None, [1, 2, 3, 4, 5]])
def test_skipping_draws_what_growing_does(rng, rules, feature_weights):
    matrix = table(rng, 50, ["normal"] * 5)
    growth = Growth(subsample=0.5, colsample_bytree=0.5, feature_weights=feature_weights)
    grower, grown, skipped = HistGrower(matrix, growth, rules), *map(Engine.standard, (3, 3))
    assert grower.can_skip
    for number, pairs in enumerate(gradients(rng, 50, "squares")):
        grower.grow(pairs, grown, np.empty(50, np.int32))
        grower.skip(skipped, first=number == 0)
        assert_same_bits(skipped.twister, grown.twister)
    by_node = HistGrower(matrix, dataclasses.replace(growth, colsample_bynode=0.5), rules)
    assert by_node.can_skip == (rules.own_generators and feature_weights is None)


WIDE_TABLE = """
    import re, resource
    import numpy as np
    from scipy.sparse import csr_array
    from pyport.core.growth import Growth
    from pyport.core.hist import HistGrower, HistRules
    from pyport.core.random import Engine

    n, rng = 100_000, np.random.default_rng(1)
    columns = rng.integers(0, 50_000, (n, 5)) + np.arange(5) * 50_000
    matrix = csr_array((rng.random(5 * n), columns.ravel(), np.arange(n + 1) * 5), (n, 250_000))
    pairs = np.column_stack([rng.normal(size=n), np.ones(n)]).astype(np.float32)
    leaves = np.empty(n, np.int32)
    mapped = int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
    for megabytes in (8, 14, 20, 28, 36, 44, 52, 60, 100):
        resource.setrlimit(resource.RLIMIT_AS, (mapped + megabytes * 2**20, -1))
        grower = HistGrower(matrix, Growth(max_depth=12), HistRules())
        try:
            print(len(grower.grow(pairs, Engine.standard(1), leaves)))
        except MemoryError:
            print("MemoryError")
        del grower
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the size of the process from /proc")
def test_a_wide_table_takes_little_memory_and_too_little_is_an_error():
    """As a dense table, this one would take 100 GB."""
    command = [sys.executable, "-c", textwrap.dedent(WIDE_TABLE)]
    environment = os.environ | {"LD_PRELOAD": ""}  # a sanitizer's allocator keeps what is freed
    outcomes = subprocess.check_output(command, text=True, env=environment).split()
    assert outcomes[0] == "MemoryError"
    assert set(outcomes) == {"MemoryError", outcomes[-1]}
    assert int(outcomes[-1]) > 20
