"""The exact method's bounded search, against the plain scan and against the xgboost library."""

import dataclasses
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from pyport.core.exact import ExactGrower
from pyport.core.growth import Growth, find_leaves
from pyport.core.matrix import CoreMatrix
from pyport.core.random import Engine
from tests.bits import assert_same_bits
from tests.strategies.growth import awkward_gradients, awkward_matrix

many = settings(max_examples=settings().max_examples * 8)
seeds = st.integers(0, 2**32 - 1)
shares = st.sampled_from([1, 1, 0.8, 0.5, 0.1])


@st.composite
def problems(draw):
    """A matrix, its gradients, and parameters that sample nothing."""
    rng = np.random.default_rng(draw(seeds))
    n_rows, n_columns = rng.choice([1, 5, 40, 300, 2500]), rng.integers(1, 14)
    matrix = awkward_matrix(rng, n_rows, n_columns)
    groups = [np.flatnonzero(rng.random(n_columns) < 0.5).tolist() for _ in range(3)]
    growth = Growth(
        max_depth=int(rng.choice([1, 3, 6, 25])),
        gamma=rng.choice([0, 0, 2]),
        reg_lambda=rng.choice([1, 1, 0, 2.0**-20, 32]),
        reg_alpha=rng.choice([0, 0, 0.5]),
        min_child_weight=rng.choice([1, 1, 0, 2.0**-10, 8]),
        max_delta_step=rng.choice([0, 0, 0.75]),
        monotone=rng.integers(-1, 2, n_columns).tolist() if rng.random() < 0.25 else None,
        interactions=groups if rng.random() < 0.2 else None,
    )
    return matrix, awkward_gradients(rng, matrix), growth


def grow(matrix, gradients, growth, n_threads=1, **options):
    grower, engine = ExactGrower(matrix, growth, **options), Engine.standard(1)
    grower.n_threads = n_threads
    leaves = np.empty(len(gradients), np.int32)
    trees = [grower.grow(gradients, engine, leaves) for _ in range(2)]
    return trees[-1], leaves, engine.twister


def assert_same_growth(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        assert ours.tobytes() == theirs.tobytes()


@many
@given(
    problems(),
    st.sampled_from([None, 0, 5, 10_000]),
    st.fixed_dictionaries(
        {
            "scoring": st.sampled_from(["single", "double", "from_weight"]),
            **dict.fromkeys(["subsample", "colsample_bytree", "colsample_bylevel"], shares),
        }
    ),
)
def test_the_bound_never_hides_the_best_split(problem, most_bins, changes):
    matrix, gradients, growth = problem
    growth = dataclasses.replace(growth, **changes)
    nodes, leaves, _ = bounded = grow(matrix, gradients, growth, most_bins=most_bins)
    assert_same_growth(bounded, grow(matrix, gradients, growth, confirms_all=True))
    walked = np.empty_like(leaves)
    find_leaves(nodes, CoreMatrix(matrix), walked)
    assert_same_bits(leaves, walked)


@given(seeds, st.sampled_from([0, 10_000]), st.sampled_from([(300, 0), (0, 1e16)]))
def test_the_bound_allows_for_rounding_where_that_picks_the_split(seed, most_bins, sizes):
    """A common offset rounds the scores, and huge gradients that cancel round the sums."""
    rng, (offset, huge) = np.random.default_rng(seed), sizes
    pairs = rng.integers(6, size=(30, 40)).repeat(2, axis=0)
    gradient = rng.normal(size=60) + offset + huge * np.tile([1, -1], 30) * (np.arange(60) < 8)
    gradients = np.column_stack([gradient, np.ones(60)]).astype(np.float32)
    problem = sparse.csr_array(pairs + 1.0), gradients, Growth(reg_lambda=0)
    assert_same_growth(grow(*problem, most_bins=most_bins), grow(*problem, confirms_all=True))


@many
@given(problems())
def test_every_node_is_the_librarys(problem):
    import xgboost as xgb

    matrix, gradients, growth = problem
    names = ["max_depth", "gamma", "reg_lambda", "reg_alpha", "min_child_weight", "max_delta_step"]
    params = {name: getattr(growth, name) for name in names} | {"tree_method": "exact"}
    if growth.monotone:
        params["monotone_constraints"] = tuple(growth.monotone)
    if growth.interactions:
        params["interaction_constraints"] = json.dumps(growth.interactions)
    rows = xgb.DMatrix(matrix, nthread=1)
    booster = xgb.Booster(params | {"nthread": 1, "base_score": 0}, [rows])
    booster.boost(rows, 0, grad=gradients[:, 0], hess=gradients[:, 1])
    model = json.loads(booster.save_raw("json"))
    (tree,) = model["learner"]["gradient_booster"]["model"]["trees"]

    nodes = grow(matrix, gradients, growth)[0]
    assert nodes["left"].tolist() == tree["left_children"]
    kept = ~nodes["pruned"]
    for ours, theirs in [
        ("column", "split_indices"),
        ("default_left", "default_left"),
        ("value", "split_conditions"),
        ("gain", "loss_changes"),
        ("cover", "sum_hessian"),
        ("weight", "base_weights"),
    ]:
        np.testing.assert_array_equal(
            nodes[ours][kept], np.array(tree[theirs], nodes[ours].dtype)[kept]
        )


@pytest.mark.parametrize("n_threads", [2, 5, 1000])
def test_threads_change_no_bit(n_threads):
    rng = np.random.default_rng(3)
    matrix = awkward_matrix(rng, 40_000, 30)
    gradients = (rng.normal(size=(40_000, 2)) ** [3, 8]).astype(np.float32)
    growth = Growth(subsample=0.9, max_depth=4)
    alone = grow(matrix, gradients, growth)
    assert len(alone[0]) > 9
    assert_same_growth(grow(matrix, gradients, growth, n_threads), alone)


@given(st.integers(1, 300), st.sampled_from(["gcc11", "gcc7", "llvm"]), shares, shares)
def test_skipping_a_tree_draws_what_growing_it_does(n_columns, shuffle, rows, columns):
    matrix = sparse.csr_array(np.ones((700, n_columns)))
    growth = Growth(subsample=rows, colsample_bytree=columns, shuffle=shuffle)
    grower, engine = ExactGrower(matrix, growth), Engine.standard(1)
    grower.skip(engine, first=True)
    grower.skip(engine)
    assert_same_bits(engine.twister, grow(matrix, np.ones((700, 2), np.float32), growth)[2])
