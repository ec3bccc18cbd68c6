"""SHAP tables and partial dependence against R."""

import numpy as np
import pandas as pd
import pytest

import pyport
from pyport.explain import Explainer, shap_values
from pyport.explain.leading import leading_curve
from tests.bits import assert_same_bits
from tests.live_r.boosting import assert_training_as_r, for_r, start
from tests.samples import FAMILIES, dataset, objective_params

SAMPLING = {"max_depth": 5, "eta": 0.3, "subsample": 0.7, "colsample_bytree": 0.8}

# An array by row, class and feature in 3.2, and a list of each class's matrix in 1.7.
CONTRIBUTIONS = """
shap <- predict(model, as_dmatrix(data), predcontrib = TRUE)
if (length(dim(shap)) == 3) shap <- asplit(shap, 2)
if (is.list(shap)) shap <- do.call(rbind, shap)
list(values = shap, names = colnames(shap))
"""


def assert_shap_as_r(r, model, data):
    expected = r.eval(CONTRIBUTIONS, data=for_r(data))
    values = shap_values(model, data)
    assert list(values.columns) == expected["names"]
    assert_same_bits(values.to_numpy().ravel(order="F"), expected["values"])


@pytest.mark.parametrize(
    "objective", ["reg:squarederror", "binary:logistic", "count:poisson", "multi:softprob"]
)
@pytest.mark.parametrize("dense", [False, True])
def test_shap_table(r, objective, dense):
    data = dataset(FAMILIES[objective], dense=dense, offset=objective == "count:poisson")
    params = objective_params(objective) | SAMPLING
    assert_shap_as_r(r, assert_training_as_r(r, start(r, 11), params, data, nrounds=20), data)


def test_shap_table_stops_at_the_best_round(r):
    data, evals = dataset(), {"test": dataset(seed=1)}
    model = assert_training_as_r(
        r, start(r, 12), SAMPLING, data, evals, nrounds=50, early_stopping_rounds=3
    )
    assert model.best_iteration < model.booster.num_boosted_rounds()
    assert_shap_as_r(r, model, data)


def test_shap_table_of_the_linear_booster(r):
    data = dataset()
    model = assert_training_as_r(r, start(r, 13), {"booster": "gblinear"}, data, nrounds=5)
    assert_shap_as_r(r, model, data)


def test_correlated_binary_features_get_the_average_of_predictions(r):
    """Weighting a tree's branches by their cover, as scikit-learn can, gives another curve here."""
    generator = np.random.default_rng(13)
    a = generator.random(400) < 0.5
    table = pd.DataFrame({"a": 1.0 * a, "b": 1.0 * (a ^ (generator.random(400) < 0.1))})
    data = pyport.xgb_dmatrix(pyport.sparse_model_matrix(table), 10 * table.a * table.b + table.a)
    model = assert_training_as_r(r, start(r, 14), {"max_depth": 2}, data, nrounds=30)
    expected = r.eval(
        """
        table <- data.frame(a, b)
        grid <- seq(min(a), max(a), (max(a) - min(a)) / 30)
        list(grid = grid, means = sapply(grid, function(point) {
          table$a <- point
          mean(predict(model, Matrix::sparse.model.matrix(~ . - 1, table)))
        }))
        """,
        a=table.a.to_numpy(),
        b=table.b.to_numpy(),
    )
    exact = leading_curve(model, pyport.xgb_importance(model).loc[[0]], table, data)
    assert_same_bits(exact["value"], expected["grid"])
    assert_same_bits(exact["prediction"], expected["means"])
    curve = Explainer(model, table).partial_dependence("a")
    assert_same_bits(curve["value"], expected["grid"])
    np.testing.assert_allclose(curve["prediction"], expected["means"], rtol=0, atol=1e-5 * 6)
    # Among the rows that have a = 1 the mean is near 10, which is where covers would lead.
    assert curve["prediction"].iloc[-1] == pytest.approx(10 * table.b.mean() + 1, abs=0.01)


def test_sample_and_quantile_grid(r32):
    table = pd.DataFrame({"x": np.random.default_rng(0).lognormal(size=500)})
    explainer = Explainer(lambda rows: rows.x, table, sample=40, rng=pyport.set_seed(5))
    expected = r32.eval(
        "set.seed(5); "
        "list(rows = sort(sample(500, 40)), grid = quantile(x, seq(0, 1, length = 31)))",
        x=table.x.to_numpy(),
    )
    assert_same_bits(explainer.rows + 1, expected["rows"])
    assert_same_bits(explainer.partial_dependence(grid="quantile")["value"], expected["grid"])
