"""Generated seeds, parameters and tables, through folds and short trainings."""

import re
import warnings

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import pyport
from pyport.rbase.random import INTEGER_MAX
from tests.live_r.boosting import assert_cv_as_r, assert_training_as_r, start
from tests.samples import FAMILIES, dataset, objective_params
from tests.strategies.tables import tables

# A training costs far more than a table does.
some = settings(max_examples=max(25, settings().max_examples // 12))

seeds = st.integers(-INTEGER_MAX, INTEGER_MAX)
shares = st.floats(0.3, 1) | st.sampled_from([0.5, 0.8, 1])
tree_params = st.fixed_dictionaries(
    {"max_depth": st.integers(1, 6), "subsample": shares},
    optional={
        "eta": st.floats(1e-5, 0.8),
        "gamma": st.floats(1e-6, 3) | st.just(0),
        "lambda": st.floats(1e-3, 10),
        "alpha": st.floats(1e-6, 2),
        "min_child_weight": st.floats(1e-3, 4),
        "max_delta_step": st.floats(0.1, 2),
        "base_score": st.floats(0.05, 0.95),
        "colsample_bytree": shares,
        "tree_method": st.sampled_from(["exact", "hist"]),
    },
)
finer_sampling = st.just({}) | st.fixed_dictionaries(
    {}, optional={"colsample_bylevel": shares, "colsample_bynode": shares}
)
cv_arguments = st.fixed_dictionaries(
    {"nfold": st.integers(2, 6)},
    optional={"stratified": st.booleans(), "early_stopping_rounds": st.integers(1, 3)},
)


def assert_script_as_r(r, seed, params, data, arguments):
    if r.r_xgboost == "3.2" and params.get("tree_method") == "exact":
        params.pop("colsample_bynode", None)  # which that version refuses, in R too
    rng = start(r, seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "no tree has a split|R's stratified folds")
        assert_cv_as_r(r, rng, params, data, nrounds=5, **arguments)
        assert_training_as_r(r, rng, params, data, nrounds=5)


@some
@given(
    seeds,
    st.sampled_from(list(FAMILIES)),
    tree_params,
    finer_sampling,
    st.fixed_dictionaries(
        {"n_rows": st.integers(60, 700), "n_columns": st.integers(1, 20)},
        optional={"weight": st.booleans(), "offset": st.booleans(), "dense": st.booleans()},
    ),
    cv_arguments,
)
def test_objectives_and_parameters(r, seed, objective, params, finer, shape, arguments):
    if objective.startswith("multi:"):
        shape.pop("offset", None)
    data = dataset(FAMILIES[objective], seed=abs(seed), **shape)
    assert_script_as_r(r, seed, params | finer | objective_params(objective), data, arguments)


@some
@given(
    seeds, tables(min_rows=12, max_rows=30, target=None), tree_params, finer_sampling, cv_arguments
)
def test_awkward_tables(r, seed, table, params, finer, arguments):
    design = pyport.sparse_model_matrix(table)
    assume(design.matrix.nnz and np.nanmax(np.abs(design.matrix.data), initial=0) < 1e37)
    # R xgboost 3.2 garbles a control character in a name; docs/parity.md lists that.
    assume(not re.search(r"[\x01-\x08\x0b\x0c\x0e-\x1f]", "".join(design.encoding.feature_names)))
    label = np.round(pyport.set_seed(seed).rnorm(len(table), sd=100), seed % 3 - 2)
    assert_script_as_r(r, seed, params | finer, pyport.xgb_dmatrix(design, label), arguments)
