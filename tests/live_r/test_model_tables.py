"""What R makes of a trained model: its tables, its clusters and its predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import sparse

import pyport
from pyport.rbase.numbers import parse_doubles
from pyport.rbase.printing import as_character
from tests.bits import assert_same_bits
from tests.live_r.boosting import assert_same_columns, assert_training_as_r, for_r, start
from tests.samples import dataset

PRUNED = {"eta": 0.5, "gamma": 25, "subsample": 0.6, "tree_method": "exact"}


def test_tree_table(r):
    model = assert_training_as_r(r, start(r, 2), PRUNED, dataset(), nrounds=25)
    expected = r.eval(
        """nodes <- xgb.model.dt.tree(model = model, use_int_id = TRUE)
        lapply(nodes, function(column) if (is.integer(column)) as.numeric(column) else column)"""
    )
    table = pyport.xgb_model_dt_tree(model).drop(columns="Depth")
    assert_same_columns(table.astype(dict.fromkeys(["Yes", "No", "Missing"], float)), expected)


def test_leaf_depths_leave_out_trees_without_a_split(r):
    model = assert_training_as_r(r, start(r, 2), PRUNED, dataset(), nrounds=25)
    expected = r.eval(
        """leaves <- as.data.frame(xgb.plot.deepness(model, plot = FALSE))
        leaves$Node <- as.integer(sub(".*-", "", leaves$ID))
        as.list(leaves[order(leaves$Tree, leaves$Node), columns])""",
        columns=["Tree", "Node", "Depth", "Cover", "Weight"],
    )
    assert_same_columns(pyport.leaf_depths(model), expected)
    assert 0 < len(set(expected["Tree"])) < 25


@given(
    st.integers(0, 2**32),
    st.integers(1, 40),
    st.sampled_from([None, 3, 20]),
    st.sampled_from([(1, 2), (1, 10), (3, 4)]),
    st.booleans(),
)
def test_importance_clusters(r, seed, n, top_n, n_clusters, repeats):
    generator = np.random.default_rng(seed)
    gains = generator.lognormal(sigma=2, size=n)
    names = [f"x{number}" for number in range(n)]
    if repeats:
        gains, names = generator.choice(gains, n), generator.choice(names, n).tolist()
    expected = r.eval(
        """importance <- data.table::data.table(Feature = names, Gain = gains)
        bars <- xgboost::xgb.ggplot.importance(importance, top_n, n_clusters = n_clusters)$data
        list(Feature = bars$Feature, Importance = bars$Importance,
             Cluster = as.integer(bars$Cluster))""",
        names=names,
        gains=gains,
        top_n=top_n,
        n_clusters=n_clusters,
    )
    importance = pd.DataFrame({"Feature": names, "Gain": gains})
    bars = pyport.importance_clusters(
        importance, top_n=top_n, n_clusters=n_clusters, r_xgboost=r.r_xgboost
    )
    assert_same_columns(bars, expected)


@given(st.lists(st.floats(width=32), min_size=1, max_size=200))
def test_numbers_are_read_as_in_r(r, singles):
    texts = [f"{x:.9g}" for x in singles] + [f"{x / 7:.17f}" for x in singles]
    assert_same_bits(parse_doubles(texts), r.eval("as.numeric(texts)", texts=texts))


@given(st.floats(1e-12, 1e9))
@example(1e-4)
@example(-0.0)  # a class label, whose spelling orders the strata
@example(0.001)
@example(100000.0)
@example(0.1 + 0.2)
def test_parameters_are_spelt_as_in_r(r, number):
    assert [as_character(number)] == r.eval("as.character(number)", number=number)


@pytest.mark.parametrize("r_xgboost", ["3.2", "1.7"])
def test_r_opens_a_saved_model(r32, tmp_path, r_xgboost):
    data = dataset()
    model = pyport.xgb_train(
        {"eta": 0.9},
        data.take(range(200)),
        50,
        rng=start(r32, 1),
        r_xgboost=r_xgboost,
        evals={"test": data.take(range(200, 300))},
        early_stopping_rounds=3,
    )
    pyport.xgb_save(model, tmp_path / "model.ubj")
    in_r = r32.eval("predict_in_r(xgb.load(path), d)", path=tmp_path / "model.ubj", d=for_r(data))
    assert_same_bits(model.predict(data), in_r)


def test_a_dense_copy_gives_r_s_answer_and_a_warning(r):
    data = dataset()
    model = assert_training_as_r(r, start(r, 1), {}, data, nrounds=10)
    dense = data.matrix.toarray()
    with pytest.warns(pyport.PyportWarning, match="trained on a sparse matrix"):
        predictions = model.predict(dense)
    in_r = r.eval("predict(model, matrix(x, 300))", x=dense)
    assert_same_bits(predictions, in_r)
    assert (predictions != model.predict(data)).any()


def test_trailing_empty_rows_are_scored(r):
    data = dataset()
    model = assert_training_as_r(r, start(r, 1), {}, data, nrounds=10)
    tail = sparse.csr_array(np.array([[np.nan] * 12, [0] * 12]))
    batch = pyport.xgb_dmatrix(
        sparse.vstack([data.matrix[:2], tail]), np.zeros(4), feature_names=data.feature_names
    )
    predictions = model.predict(batch)
    assert_same_bits(predictions, r.eval("predict_in_r(model, d)", d=for_r(batch)))
    assert_same_bits(predictions, [model.predict(batch.take([row]))[0] for row in range(4)])


def test_an_offset_replaces_the_intercept(r):
    data = dataset("counts", offset=True)
    model = assert_training_as_r(r, start(r, 1), {"objective": "count:poisson"}, data, nrounds=10)
    scored = {}
    for exposure in (1, 2):
        offsets = np.full(len(data), np.log(exposure))
        scored[exposure] = model.predict(data.matrix, base_margin=offsets)
        in_r = r.eval("predict_in_r(model, d)", d=for_r(replace(data, base_margin=offsets)))
        assert_same_bits(scored[exposure], in_r)
    assert scored[2] == pytest.approx(2 * scored[1], rel=1e-5)
    with pytest.raises(pyport.InputError, match="trained with an offset"):
        model.predict(data.matrix)


def test_dates_as_numbers_meet_in_single_precision(r):
    """20180131 has no float32 of its own: it becomes 20180132, and R splits between the two."""
    days = np.repeat([20180130.0, 20180131.0], 10)
    data = pyport.xgb_dmatrix(days[:, None], days - 20180130, feature_names=["day"])
    model = assert_training_as_r(r, start(r, 1), {}, data, nrounds=3)
    assert pyport.xgb_model_dt_tree(model)["Split"][0] == 20180132
    assert len(set(model.predict(data))) == 2


@pytest.mark.parametrize(
    "options", ["predleaf", "predcontrib", "predcontrib approxcontrib", "predinteraction"]
)
def test_leaves_and_contributions(r, options):
    data = dataset()
    model = assert_training_as_r(r, start(r, 2), PRUNED, data, nrounds=6)
    flags = ", ".join(f"{name} = TRUE" for name in options.split())
    rows = data.matrix.toarray()[:20]
    in_r = r.eval(
        f"""rows <- matrix(x, 20, dimnames = list(NULL, names))
        as.numeric(aperm(predict(model, rows, {flags})))""",
        x=rows,
        names=list(data.feature_names),
    )
    batch = pyport.xgb_dmatrix(rows, feature_names=data.feature_names)
    found = model.predict(batch, **dict.fromkeys(options.split(), True))
    assert found.ndim == 2 + (options == "predinteraction")
    assert_same_bits(found.ravel(), in_r)
