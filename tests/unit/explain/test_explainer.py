"""The explainer's options, limits and batches. Its numbers are checked in tests/properties."""

import numpy as np
import pandas as pd
import pytest

import pyport
from pyport.explain import Explainer, leading, predictors, shap, shap_values, shortcut, sweep
from pyport.explain.forest import Forest
from tests.bits import assert_same_bits
from tests.tables import houses


def trained(table, target="price", rounds=15, **params):
    data = pyport.xgb_dmatrix(pyport.sparse_model_matrix(table, target=target), table[target])
    return pyport.xgb_train({"max_depth": 4} | params, data, rounds, rng=pyport.set_seed(1))


@pytest.fixture(scope="module")
def table():
    return houses(200)


@pytest.fixture(scope="module")
def model(table):
    return trained(table)


@pytest.fixture(scope="module")
def explainer(model, table):
    return Explainer(model, table)


def test_columns_come_in_order_of_their_summed_gain(model, explainer):
    gains = pyport.xgb_importance(model).set_index("Feature")["Gain"]
    assert explainer.importance["district"] == pytest.approx(gains.filter(like="district").sum())
    assert explainer.importance.is_monotonic_decreasing
    assert tuple(explainer.partial_dependence()["feature"].unique()) == explainer.columns


def test_a_sparse_zero_is_missing(explainer):
    zero, missing, tiny = explainer.partial_dependence("basement", grid=[0, None, 1e-9])[
        "prediction"
    ]
    assert zero == missing != tiny


def test_the_three_kinds_of_grid(explainer, table):
    grid = {"area": "quantile", "cellar": ["Gd", "Ex"], "fireplaces": ["2", "1"]}
    curves = explainer.partial_dependence([*grid, "quality"], grid=grid, points=3)
    assert curves.groupby("feature")["value"].agg(list).to_dict() == {
        "area": [table.area.min(), table.area.median(), table.area.max()],
        "cellar": ["Gd", "Ex"],
        "fireplaces": [2, 1],
        "quality": np.linspace(table.quality.min(), table.quality.max(), 3).tolist(),
    }


def test_a_column_without_values_is_left_out_unless_named(model, table):
    explainer = Explainer(model, table.assign(frontage=np.nan))
    assert "frontage" not in set(explainer.partial_dependence()["feature"])
    with pytest.raises(pyport.InputError, match="missing in every row"):
        explainer.partial_dependence("frontage")


def test_a_weight_counts_as_repeating_its_row(model, table):
    times = np.arange(len(table)) % 3 + 1
    weighted = Explainer(model, table.assign(n=times), weights="n").partial_dependence()
    repeated = Explainer(model, table.loc[table.index.repeat(times)]).partial_dependence()
    pd.testing.assert_frame_equal(weighted, repeated, rtol=1e-12)


def test_a_sample_keeps_its_rows_weights_and_the_whole_tables_grid(model, table, explainer):
    sampled = Explainer(model, table, weights="area", sample=20, rng=pyport.set_seed(3))
    assert sampled.rows.tolist() == sorted(pyport.set_seed(3).sample(200, 20) - 1)
    grid = explainer.partial_dependence("area")["value"]
    alone = Explainer(model, table.iloc[sampled.rows], weights="area")
    assert sampled.partial_dependence("area").equals(alone.partial_dependence("area", grid=grid))
    assert sampled.individual("area")["row"].unique().tolist() == sampled.rows.tolist()


def test_centred_curves_start_at_zero(explainer):
    plain = explainer.individual("area")["prediction"].to_numpy().reshape(200, 31)
    centred = explainer.individual("area", centred=True)["prediction"].to_numpy()
    assert_same_bits(centred.reshape(200, 31), plain - plain[:, :1])


def test_scales_are_named(table):
    model = trained(table, "air", 2, objective="binary:logistic")
    assert Explainer(model, table).scale == "probability of Y"
    assert Explainer(model, table, scale="margin").scale == "log-odds of Y"


def test_margins_need_no_prediction(explainer, monkeypatch):
    monkeypatch.delattr(predictors.ModelPredictor, "_predict")
    monkeypatch.delattr(predictors, "Sweep")
    assert len(explainer.partial_dependence()) > 100
    assert len(explainer.pair("area", "district")) > 100


def test_batch_sizes_change_nothing(model, table, monkeypatch):
    linear = trained(table, booster="gblinear", max_depth=None)

    def results():
        for one in (model, linear):
            explainer = Explainer(one, table, weights="area")
            yield explainer.partial_dependence(["area", "district"], points=5)
            yield explainer.individual("cellar")
            yield leading.leading_curve(one, pyport.xgb_importance(one), table, data)
            yield shap_values(one, table, by_column=True)

    data = pyport.xgb_dmatrix(model.encoding.encode(table), table.price)
    whole = list(results())
    monkeypatch.setattr(shortcut, "_NODES_AT_ONCE", 40)
    monkeypatch.setattr(shortcut, "_FLAGS_AT_ONCE", 100)
    monkeypatch.setattr("pyport.explain.routes._POINTS_AT_ONCE", 4)
    monkeypatch.setattr(sweep, "_LEAVES_AT_ONCE", 512 * 198)  # which leaves a last batch of one
    monkeypatch.setattr(predictors, "_CELLS_AT_ONCE", 20 * 150)
    monkeypatch.setattr(leading, "_PREDICTIONS_AT_ONCE", 500)
    monkeypatch.setattr(shap, "_VALUES_AT_ONCE", 3000)
    for batched, expected in zip(results(), whole, strict=True):
        pd.testing.assert_frame_equal(batched, expected, rtol=1e-12)


@pytest.mark.filterwarnings("ignore:R xgboost 1.7 takes NA")
def test_an_integer_na_is_a_number_to_1_7(table):
    table = table[["cellar", "quality", "price"]]
    data = pyport.xgb_dmatrix(pyport.data_matrix(table, target="price"), table.price)
    model = pyport.xgb_train({}, data, 5, rng=pyport.set_seed(1), r_xgboost="1.7")
    curve = Explainer(model, table).partial_dependence("quality", grid=[None, 9])
    expected = [model.predict(table.assign(quality=value)).mean() for value in (np.nan, 9)]
    np.testing.assert_allclose(curve["prediction"], expected, rtol=1e-5)


def test_dart_counts_an_offset_once(table):
    design, offsets = pyport.data_matrix(table, target="price"), table.area.to_numpy()
    data = pyport.xgb_dmatrix(design, table.price, base_margin=offsets)
    model = pyport.xgb_train({"booster": "dart"}, data, 3, rng=pyport.set_seed(1))
    curves = Explainer(model, table, base_margin=offsets).individual("air", grid=["Y"])
    unchanged = (table.air == "Y").to_numpy()
    assert_same_bits(curves["prediction"][unchanged], model.predict(data)[unchanged])


def test_depths_agree_with_rs_table(table):
    model = trained(table, tree_method="exact", gamma=2e9)  # pruning leaves unused nodes behind
    leaves = pyport.leaf_depths(model).groupby("Depth")["Cover"]
    profile = Forest.of(model).depth_profile().set_index("Depth")
    assert profile["Leaves"].to_dict() == leaves.size().to_dict()
    assert profile["Cover"].to_dict() == leaves.mean().to_dict()


def test_a_function_gives_the_models_curves(model, table, explainer):
    curves = Explainer(model.predict, table).partial_dependence(explainer.columns, points=4)
    pd.testing.assert_frame_equal(curves, explainer.partial_dependence(points=4), rtol=1e-5)


def test_a_function_gets_its_own_names_and_types_in_bounded_batches(monkeypatch):
    monkeypatch.setattr(predictors, "_CELLS_AT_ONCE", 20 * 4)
    table = pd.DataFrame(
        {
            "a b": [1.0, 2.0, 6.0] * 3,
            7: pd.Categorical([10, 20, 10] * 3),
            "flag": [True, False, True] * 3,
            "text": ["x", "y", "x"] * 3,
            "when": pd.date_range("2020-01-01", periods=9, tz="Europe/Paris", unit="us"),
        }
    )
    before = table.copy()

    def function(rows):
        assert len(rows) <= 5
        assert rows.dtypes.equals(table.dtypes)
        return pd.DataFrame({"low": rows["a b"] * rows[7].astype(int), "high": rows["flag"]})

    curves = Explainer(function, table).partial_dependence(points=2).set_index("feature")
    assert curves.loc["7", "low"].tolist() == [30, 60]
    assert curves.loc["flag", "high"].tolist() == [0, 1]
    assert table.equals(before)


def test_shap_values_are_summed_to_columns(model, table):
    values, summed = shap_values(model, table), shap_values(model, table, by_column=True)
    np.testing.assert_allclose(summed["district"], values.filter(like="district").sum(axis=1))
    assert_same_bits(summed.iloc[:, -1], values["(Intercept)"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scale": "odds"}, "unknown scale"),
        ({"sample": 0}, "1 or more"),
        ({"weights": [1, 2]}, "2 values for 200 rows"),
        ({"weights": -np.ones(200)}, "not negative"),
        ({"weights": "frontage"}, "missing or infinite"),
        ({"weights": "district"}, "holds text"),
        ({"base_margin": np.ones((200, 2))}, "offset needs 1"),
    ],
)
def test_bad_options(model, table, options, message):
    with pytest.raises(pyport.InputError, match=message):
        Explainer(model, table, **options)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda e: e.partial_dependence("aera"), "model has no column 'aera'; did you mean 'area'"),
        (lambda e: e.partial_dependence("area", points=10**12), "2 to 10,000 points"),
        (lambda e: e.partial_dependence("area", grid=range(10**12)), "give 1 to 10,000"),
        (lambda e: e.partial_dependence("area", grid="even"), "unknown grid"),
        (lambda e: e.partial_dependence("area", grid=["big"]), "does not fit"),
        (lambda e: e.partial_dependence("area", grid=[np.inf]), "does not fit"),
        (lambda e: e.partial_dependence("air", grid=["Maybe"]), "not a level of 'air'"),
        (lambda e: e.pair("area", "area"), "two columns"),
        (lambda e: e.pair("area", "quality", points=10_000), "limit is 100,000"),
    ],
)
def test_bad_requests(explainer, ask, message):
    with pytest.raises(pyport.InputError, match=message):
        ask(explainer)


@pytest.mark.parametrize(
    ("function", "message"),
    [(lambda rows: [1.0], "returned shape"), (lambda rows: rows.air, "numbers"), ("x", "a str")],
)
def test_bad_functions(table, function, message):
    with pytest.raises(pyport.InputError, match=message):
        Explainer(function, table)


def test_too_much_work_is_refused_before_it_starts():
    explainer = Explainer(lambda rows: rows.x, pd.DataFrame({"x": np.arange(20_000.0)}))
    with pytest.raises(pyport.InputError, match="100,000,000 predictions"):
        explainer.partial_dependence(points=10_000)
    with pytest.raises(pyport.InputError, match="individual curves would hold"):
        explainer.individual("x", points=1000)


def test_a_factor_of_50_000_levels_needs_a_prediction_only_for_those_in_use():
    ids = np.append(np.arange(50_000), np.arange(3000) % 3)
    table = pd.DataFrame({"id": [f"n{n:05}" for n in ids], "price": np.where(ids < 3, ids + 1, 0)})
    model = trained(table, rounds=2)
    explainer = Explainer(model, table)
    curve = explainer.partial_dependence()
    assert len(curve) == 50_000
    assert len(explainer._predictor.routed({"id": np.arange(50_000)})) == 4
    np.testing.assert_allclose(curve["prediction"], model.predict(table)[:50_000], rtol=1e-5)
    with pytest.raises(pyport.InputError, match="sum to the table's columns"):
        shap_values(model, table)


def test_the_leading_curve_keeps_to_common_levels_where_each_costs_a_prediction(table, monkeypatch):
    monkeypatch.setattr(leading, "MAX_PREDICTED_LEVELS", 2)
    table = table[["cellar", "price"]]
    with pytest.warns(pyport.PyportWarning, match="2 commonest of the"):
        run = pyport.run(table, target="price", nrounds=2, params={"booster": "gblinear"})
    assert set(run.partial_dependence["value"]) == set(table.cellar.value_counts().index[:2])
