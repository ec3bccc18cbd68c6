"""Bad input, and settings that would not be identical to R."""

import numpy as np
import pandas as pd
import pytest

import pyport
from tests.samples import dataset


def train(params, data=None, nrounds=2, **arguments):
    data = dataset() if data is None else data
    return pyport.xgb_train(params, data, nrounds, rng=pyport.set_seed(1), **arguments)


@pytest.mark.parametrize("r_xgboost", ["3.2", "1.7"])
@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"max_dept": 3}, "unknown parameter 'max_dept'; did you mean max_depth"),
        ({"subsample": 2}, "subsample"),
        ({"subsample": "half"}, "subsample"),
        ({"eta": float("nan")}, "must be finite"),
        ({"objective": "reg:squared"}, "reg:squared"),
        ({"objective": "binary:logistic"}, "between 0 and 1, but row 1 has"),
        ({"objective": "reg:gamma"}, "positive"),
        ({"objective": "multi:softprob"}, "class numbers"),
        ({"max_depth": 2.5}, "max_depth must be a whole number"),
        ({"max_depth": 0, "tree_method": "exact"}, "depth"),
        ({"num_parallel_tree": 0}, "num_parallel_tree"),
        ({"booster": "trees"}, "one of gbtree, dart, gblinear"),
        ({"monotone_constraints": "up"}, "must be like"),
        ({"monotone_constraints": [1] * 13}, "13 monotone_constraints for 12 columns"),
        ({"interaction_constraints": [["x0", "x1"]]}, "lists of columns"),
        ({"tree_method": "fast"}, "fast"),
        ({"monotone_constraints": {"x99": 1}}, "'x99', which is not a feature"),
        ({"monotone_constraints": [2]}, "-1, 0 or 1"),
    ],
)
def test_bad_parameters(params, message, r_xgboost):
    with pytest.raises(pyport.InputError, match=message) as refusal:
        train(params, r_xgboost=r_xgboost)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    "params",
    [
        {"tree_method": "approx"},
        {"updater": "grow_colmaker"},
        {"sampling_method": "gradient_based"},
        {"objective": "reg:quantileerror", "quantile_alpha": 0.9},
        {"eval_metric": "quantile"},
    ],
    ids=str,
)
def test_what_1_7_cannot_reproduce(params):
    with pytest.raises(pyport.NotPortedError, match=r"cannot be reproduced for R xgboost 1\.7"):
        train(params, r_xgboost="1.7")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"nrounds": 0}, "nrounds must be from 1"),
        ({"r_xgboost": "2.2"}, "is not ported; name a release from '0.90' to '3.2'"),
        ({"early_stopping_rounds": 3}, "needs an evaluation set"),
        ({"evals": {"test": dataset(n_columns=5)}}, "other columns"),
        ({"data": dataset(offset=True), "evals": {"test": dataset()}}, "needs one"),
        ({"objective": lambda margin, data: (margin[:5], margin)}, r"of shape \(300,\)"),
    ],
)
def test_bad_training_arguments(arguments, message):
    with pytest.raises(pyport.InputError, match=message):
        train({}, **arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "give nfold"),
        ({"nfold": 1}, "cannot make 1 folds"),
        ({"nfold": 301}, "cannot make 301 folds of 300 rows"),
        ({"folds": [range(1, 151), range(151, 301)]}, "subtract 1 from R's"),
        ({"folds": [range(5), []]}, "fold 2 must be a non-empty"),
        ({"nfold": 2, "metrics": "accuracy"}, "accuracy"),
        (
            {"nfold": 2, "custom_metric": lambda *_: ("m", 1), "early_stopping_rounds": 1},
            "needs maximize",
        ),
    ],
)
def test_bad_cv_arguments(arguments, message):
    with pytest.raises(pyport.InputError, match=message):
        pyport.xgb_cv({}, dataset(), 2, rng=pyport.set_seed(1), **arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"label": [1, np.nan, 3]}, "label is missing or infinite in 1 of 3 rows, first in row 2"),
        ({"label": ["a", None, "b"]}, "label is missing"),
        ({"label": [1, 2]}, "2 values for 3 rows"),
        ({"weight": [1, -1, 1]}, "must not be negative"),
        ({"base_margin": [0, 1e39, 0]}, "offset is missing or infinite"),
        ({"data": np.full((3, 1), 1e39)}, "infinite in single precision"),
        ({"data": pd.DataFrame({"a": ["x", "y", "z"]})}, "encode the table first"),
        ({"feature_names": ["a"]}, "1 feature names for 3 columns"),
    ],
)
def test_bad_data(arguments, message):
    with pytest.raises(pyport.InputError, match=message):
        pyport.xgb_dmatrix(**{"data": np.eye(3), "label": [1, 2, 3], **arguments})


def test_unbalanced_folds_are_reported():
    data = pyport.xgb_dmatrix(dataset().matrix, ["rare"] * 30 + ["usual"] * 270)
    with pytest.warns(pyport.PyportWarning, match=r"unbalanced: they hold .* rows of class rare"):
        cv = pyport.xgb_cv({"objective": "binary:logistic"}, data, 1, 3, rng=pyport.set_seed(2))
    assert [(rows < 30).sum() for rows in cv.folds] != [10, 10, 10]
