import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from pyport.design import ModelMatrixEncoder, sparse_model_matrix
from pyport.errors import InputError, PyportWarning
from tests.strategies.matrices import assert_same_entries

X = pd.DataFrame({"g": list("abB") * 4, "x": np.arange(12.0)})
Y = X["x"] * X["g"].map({"a": 1, "b": 2, "B": -1})


def test_gives_the_encoders_matrix_and_names():
    encoder = ModelMatrixEncoder()
    assert_same_entries(encoder.fit_transform(X), sparse_model_matrix(X).matrix)
    assert_same_entries(encoder.transform(X[["x", "g"]]), sparse_model_matrix(X).matrix)
    assert list(encoder.get_feature_names_out()) == ["ga", "gb", "gB", "x"]
    with pytest.raises(InputError, match="input_features"):
        encoder.get_feature_names_out(["other", "names"])


def test_clone_keeps_the_settings_and_forgets_the_fit():
    encoder = ModelMatrixEncoder(encoder="model.matrix", formula="~ g", unseen="missing").fit(X)
    assert clone(encoder).get_params() == encoder.get_params()
    with pytest.raises(NotFittedError):
        clone(encoder).transform(X)


def test_a_search_over_formulas_in_a_pipeline():
    pipeline = make_pipeline(ModelMatrixEncoder(encoder="model.matrix"), LinearRegression())
    grid = {"modelmatrixencoder__formula": ["y ~ g + x", "y ~ g * x"]}
    best = GridSearchCV(pipeline, grid, cv=2).fit(X, Y).best_estimator_
    assert list(best[:-1].get_feature_names_out()[-2:]) == ["gb:x", "gB:x"]
    assert best.score(X, Y) == pytest.approx(1)


def test_pandas_output_inside_a_column_transformer():
    columns = make_column_transformer((ModelMatrixEncoder(encoder="data.matrix"), ["g"]))
    result = columns.set_output(transform="pandas").fit_transform(X.tail(3))
    assert result["modelmatrixencoder__g"].to_dict() == {9: 1, 10: 2, 11: 3}


def test_incomplete_rows_are_kept_and_the_response_is_left_out():
    table = X.assign(y=Y, x=X["x"].mask(X["x"] > 9))
    encoder = ModelMatrixEncoder(encoder="sparse.model.matrix", formula="y ~ . - 1")
    assert encoder.fit_transform(table).shape == (12, 4)


def test_unseen_levels():
    new = X.head(1).assign(g="z")
    with pytest.raises(InputError, match="'z'"):
        ModelMatrixEncoder().fit(X).transform(new)
    with pytest.warns(PyportWarning, match="'z'"):
        assert ModelMatrixEncoder(unseen="missing").fit(X).transform(new).nnz == 0


def test_an_array_is_refused():
    with pytest.raises(InputError, match="give a pandas DataFrame"):
        ModelMatrixEncoder().fit(np.ones((2, 2)))
