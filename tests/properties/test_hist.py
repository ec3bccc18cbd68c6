"""The core's histogram method against the xgboost library's, on generated tables and parameters."""

import numpy as np
from hypothesis import event, given, settings
from hypothesis import strategies as st

from pyport.core.growth import Growth
from tests.hist_oracle import COLUMNS, GRADIENTS, WEIGHTS, Case, gradients, table
from tests.strategies.growth import awkward_gradients, awkward_matrix

# Binary fractions, which xgboost's parser reads exactly.
shares = st.sampled_from([1, 1, 0.75, 0.5, 0.125])


@st.composite
def growths(draw, n_columns):
    def by_column(values):
        return draw(st.none() | st.lists(values, min_size=n_columns, max_size=n_columns))

    groups = st.lists(st.lists(st.integers(0, n_columns - 1), min_size=1, max_size=4), max_size=3)
    max_depth = draw(st.sampled_from([6, 1, 3, 12, 0]))
    return Growth(
        eta=draw(st.sampled_from([0.375, 1])),
        gamma=draw(st.sampled_from([0, 0, 0.5, 2])),
        reg_lambda=draw(st.sampled_from([1, 0, 7.5])),
        reg_alpha=draw(st.sampled_from([0, 0, 0.25])),
        min_child_weight=draw(st.sampled_from([1, 0, 3])),
        max_delta_step=draw(st.sampled_from([0, 0, 0.75])),
        subsample=draw(shares),
        colsample_bytree=draw(shares),
        colsample_bylevel=draw(shares),
        colsample_bynode=draw(shares),
        max_depth=max_depth,
        max_leaves=draw(st.sampled_from([0, 0, 0, 1, 2, 5, 31] if max_depth else [7, 1000])),
        max_bin=draw(st.sampled_from([256, 2, 3, 16, 1000])),
        lossguide=draw(st.booleans()),
        monotone=by_column(st.integers(-1, 1)),
        feature_weights=by_column(st.sampled_from([1.0, 0.25, 3.0])),
        interactions=draw(st.none() | groups),
    )


@st.composite
def cases(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows = draw(st.sampled_from([300, 60, 1500]) | st.integers(1, 40))
    kinds = draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=12))
    if draw(st.booleans()):
        matrix = table(rng, n_rows, kinds, missing=draw(st.sampled_from([0, 0, 0.1, 0.6, 0.93])))
        pairs = gradients(rng, n_rows, draw(st.sampled_from(list(GRADIENTS))))
    else:
        matrix = awkward_matrix(rng, n_rows, len(kinds))
        pairs = [awkward_gradients(rng, matrix) for _ in range(3)]
    return Case(
        matrix,
        pairs,
        draw(growths(len(kinds))),
        WEIGHTS[draw(st.sampled_from(list(WEIGHTS)))](rng, n_rows),
        seed=draw(st.integers(0, 2**31 - 1)),
        cache_size=draw(st.sampled_from([65_536, 65_536, 1, 8])),
    )


@settings(max_examples=4 * settings.default.max_examples)
@given(cases())
def test_every_node_and_margin_is_the_librarys(case):
    trees = case.check()
    event("some tree splits" if any(len(tree) > 1 for tree in trees) else "no tree splits")
