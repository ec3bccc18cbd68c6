"""Every way of computing a curve against its definition: set the column, predict, average."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import pyport
from pyport.design import EncodeOptions, encode_table
from pyport.explain import Explainer, shap_values
from pyport.explain.leading import leading_curve
from pyport.rbase import summaries
from tests.bits import assert_same_bits

pytestmark = pytest.mark.filterwarnings("ignore::pyport.PyportWarning")

COLUMNS = ("x", "count", "colour", "size", "flag", "day")
ENCODINGS = [
    *(
        EncodeOptions(encoder=encoder, formula=formula, na_action="pass")
        for encoder in ("one-hot", "sparse.model.matrix", "model.matrix")
        for formula in (None, "~ .", "~ . + x:count", "~ colour * flag + x * count + size + day")
    ),
    EncodeOptions(encoder="data.matrix"),
]
OBJECTIVES = [
    {"objective": "reg:squarederror"},
    {"objective": "binary:logistic"},
    {"objective": "count:poisson"},
    {"objective": "reg:gamma"},
    {"objective": "reg:tweedie"},
    {"objective": "multi:softprob", "num_class": 3},
    {"objective": "multi:softmax", "num_class": 3},
]
ONLY_IN_32 = [
    {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.5, 0.9]},
    {"objective": "reg:absoluteerror"},
    {"objective": "multi:softprob", "num_class": 3, "num_parallel_tree": 2},
    {"booster": "dart", "rate_drop": 0.3},
    {"tree_method": "exact", "gamma": 5},
    {"grow_policy": "lossguide", "max_leaves": 9},
]


def mixed_table(generator, n):
    table = pd.DataFrame(
        {
            "x": generator.normal(size=n).round(2),
            "count": generator.integers(-1, 3, n).astype(float),
            "colour": pd.Categorical(generator.choice(["red", "green", "blue", "grey"], n)),
            "size": pd.Categorical(generator.choice(list("SML"), n), list("SML"), ordered=True),
            "flag": pd.array(generator.random(n) < 0.4, dtype="boolean"),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(generator.integers(0, 31, n), "D"),
        }
    )
    signal = table.x * table["count"] + (table.colour == "red") - table["size"].cat.codes / 2
    signal += table.flag.astype(float) + table.day.dt.day / 20 + generator.normal(size=n) / 3
    return table.mask(generator.random(table.shape) < 0.08), signal.to_numpy()


@st.composite
def cases(draw):
    generator = np.random.default_rng(draw(st.integers(0, 2**32)))
    n = draw(st.sampled_from([20, 64, 65, 130]))
    table, signal = mixed_table(generator, n)
    version = draw(st.sampled_from(["3.2", "1.7"]))
    params = draw(st.sampled_from(OBJECTIVES + ONLY_IN_32 * (version == "3.2")))
    if draw(st.integers(0, 9)) == 9 and params in OBJECTIVES:
        params = params | {"booster": "gblinear"}
    else:
        params = params | {"max_depth": draw(st.integers(1, 7)), "subsample": 0.8}
    objective = params.get("objective", "")
    label = np.digitize(signal, [0, 1.5]) if "num_class" in params else np.exp(signal / 3)
    label = signal > 0.7 if objective == "binary:logistic" else label
    single = "num_class" not in params and "quantile" not in objective
    offsets = generator.normal(size=n) / 3 if single and draw(st.booleans()) else None
    design = encode_table(table, draw(st.sampled_from(ENCODINGS)))
    data = pyport.xgb_dmatrix(design, label, base_margin=offsets)
    stopping = {}
    if draw(st.booleans()):
        held_out = pyport.xgb_dmatrix(design, generator.permutation(label), base_margin=offsets)
        stopping = {"evals": {"test": held_out}, "early_stopping_rounds": 2}
    with warnings.catch_warnings(action="ignore"):
        model = pyport.xgb_train(
            params,
            data,
            draw(st.integers(1, 8)),
            rng=pyport.set_seed(1),
            r_xgboost=version,
            **stopping,
        )
    weights = generator.integers(0, 5, n) + generator.random(n) if draw(st.booleans()) else None
    return model, table, data, weights


def predicted(model, table, offsets, held, scale="response"):
    """By row and output, with the columns of `held` set in the table itself."""
    table = table.copy()
    for name, value in held.items():
        if isinstance(value, pd.Timestamp):  # as R's number, which may hold part of a day
            value = (value - pd.Timestamp(0)) / pd.Timedelta(days=1)
        table[name] = value
    rows = table
    if offsets is not None:  # in a DMatrix, as R's loop passes them
        rows = pyport.xgb_dmatrix(model.encoding.encode(table), np.zeros(len(table)))
    result = model.predict(rows, base_margin=offsets, output_margin=scale == "margin")
    result = result.reshape(len(table), -1)
    if model.objective == "multi:softmax" and scale == "response":
        return 1.0 * (result == np.arange(3))
    return result


def assert_means(actual, predictions, weights):
    """Relative to the predictions' size, since their mean can be as near to zero as it likes."""
    expected = np.average(predictions, axis=1, weights=weights)
    assert actual.shape == expected.shape
    assert np.abs(actual - expected).max() <= 1e-5 * np.abs(predictions).mean()


scales = st.sampled_from(["response", "margin"])


@given(cases(), scales, st.sampled_from(["r", "quantile"]))
def test_all_curves_are_mean_predictions(case, scale, grid):
    model, table, data, weights = case
    explainer = Explainer(model, table, scale=scale, weights=weights, base_margin=data.base_margin)
    curves = explainer.partial_dependence(grid=grid, points=4)
    assert set(curves["feature"]) == set(COLUMNS)
    predictions = [
        predicted(model, table, data.base_margin, {name: value}, scale)
        for name, value in zip(curves["feature"], curves["value"], strict=True)
    ]
    assert_means(curves.iloc[:, 2:].to_numpy(), np.array(predictions), weights)


@given(cases(), scales, st.permutations(COLUMNS))
def test_a_pair_is_a_mean_prediction(case, scale, names):
    model, table, data, weights = case
    explainer = Explainer(model, table, scale=scale, weights=weights, base_margin=data.base_margin)
    grid = {"count": [0, 2, None], "colour": ["red", None, "blue"]}
    pair = explainer.pair(*names[:2], grid=grid, points=3)
    predictions = [
        predicted(model, table, data.base_margin, {names[0]: first, names[1]: second}, scale)
        for first, second in zip(pair["value"], pair["value2"], strict=True)
    ]
    assert_means(pair.iloc[:, 4:].to_numpy(), np.array(predictions), weights)


@given(cases(), scales, st.sampled_from(COLUMNS))
def test_individual_curves_have_the_bits_of_prediction(case, scale, name):
    model, table, data, _ = case
    explainer = Explainer(model, table, scale=scale, base_margin=data.base_margin)
    for value, curves in explainer.individual(name, points=7).groupby("value"):
        expected = predicted(model, table, data.base_margin, {name: value}, scale)
        assert_same_bits(curves.iloc[:, 3:], expected)


@given(cases())
def test_the_leading_curve_has_the_bits_of_the_loop(case):
    model, table, data, _ = case
    curve = leading_curve(model, pyport.xgb_importance(model), table, data)
    assume(len(curve))
    for name, value, *means in curve.itertuples(index=False):
        expected = predicted(model, table, data.base_margin, {name: value})
        assert_same_bits(means, [summaries.mean(output) for output in expected.T])


@given(cases())
def test_shap_values_by_column_add_up_to_the_margin(case):
    model, table, data, _ = case
    values = shap_values(model, table, by_column=True, base_margin=data.base_margin)
    margins = predicted(model, table, data.base_margin, {}, "margin").T.ravel()
    assert list(values.columns[:-1]) == list(COLUMNS)
    assert np.abs(values.sum(axis=1) - margins).max() <= 1e-5 * values.abs().sum(axis=1).max()
