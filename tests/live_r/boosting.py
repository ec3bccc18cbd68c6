"""Make the same `xgb.cv` or `xgb.train` call in R and in the port, and demand the same bits."""

import dataclasses
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

import pyport
from pyport.boosting.dataset import ROW_FIELDS
from tests.bits import assert_same_bits


class Twin(NamedTuple):
    """A custom objective or metric, written once in each language."""

    python: object
    r: str


def start(r, seed):
    """`set.seed` on both sides."""
    r.eval(
        'if (!exists("cv_in_r")) source(path); set.seed(seed)',
        path=Path(__file__).with_suffix(".R"),
        seed=seed,
    )
    return pyport.set_seed(seed)


def for_r(data):
    entries = data.matrix.tocoo()
    info = {name: getattr(data, name) for name in ("group", *ROW_FIELDS, "feature_weights")}
    return {
        "row": entries.row + 1.0,
        "column": entries.col + 1.0,
        "value": entries.data,
        "shape": entries.shape,
        "names": data.feature_names,
        "dense": entries.nnz == np.prod(entries.shape),
        "info": {name: values * 1.0 for name, values in info.items() if values is not None},
    }


def afresh(data):
    """Like a new DMatrix, of which a booster has no margins left from its training."""
    return dataclasses.replace(data)


def _split_arguments(arguments):
    in_python = {k: v.python if isinstance(v, Twin) else v for k, v in arguments.items()}
    in_r = {k: v.r if isinstance(v, Twin) else v for k, v in arguments.items()}
    for name in {"folds", "train_folds"} & in_r.keys():
        in_r[name] = [(np.asarray(rows) + 1).astype(np.int32) for rows in in_r[name]]
    if "xgb_model" in in_r:
        in_r["xgb_model"] = True
    return in_python, in_r


def assert_same_columns(table, expected):
    assert list(table.columns) == list(expected)
    for name, column in expected.items():
        assert_same_bits(table[name].tolist(), column)


def assert_same_predictions(actual, expected):
    """R's matrices arrive flat, by column."""
    assert_same_bits(actual.ravel(order="F"), expected[: actual.size])


def assert_cv_as_r(r, rng, params, data, **arguments):
    in_python, in_r = _split_arguments({"prediction": True, **arguments})
    expected = r.eval("cv_in_r(p, d, a)", p=params, d=for_r(data), a=in_r)
    cv = pyport.xgb_cv(params, data, rng=rng, r_xgboost=r.r_xgboost, **in_python)
    assert [(rows + 1).tolist() for rows in cv.folds] == [f.tolist() for f in expected["folds"]]
    assert_same_columns(cv.evaluation_log, expected["log"])
    if "early_stopping_rounds" in arguments:
        assert cv.best_iteration == expected["best"][0]
    assert_same_predictions(cv.predictions, expected["predictions"])
    assert_same_bits(rng.random_seed, expected["stream"])
    return cv


def assert_training_as_r(r, rng, params, data, evals=None, **arguments):
    """R keeps its own result in the variable `model`."""
    in_python, in_r = _split_arguments(arguments)
    expected = r.eval(
        "train_in_r(p, d, e, a)",
        p=params,
        d=for_r(data),
        e={name: for_r(rows) for name, rows in (evals or {}).items()},
        a=in_r,
    )
    model = pyport.xgb_train(params, data, rng=rng, r_xgboost=r.r_xgboost, evals=evals, **in_python)
    if not model.is_linear:
        assert _nodes(model.booster.get_dump(with_stats=True)) == _nodes(expected["dump"])
    if evals:
        assert_same_columns(model.evaluation_log, expected["log"])
    assert model.best_iteration == (None if expected["best"] is None else expected["best"][0])
    assert_same_predictions(model.predict(afresh(data)), expected["predictions"])
    importance = pyport.xgb_importance(model)
    if expected["importance"] is None:
        assert importance.empty
    else:
        assert_same_columns(importance, expected["importance"])
    assert_same_bits(rng.random_seed, expected["stream"])
    return model


def _nodes(dump):
    """Every node's line, less its feature, which only R's dump names and importance compares."""
    lines = (line.strip() for text in dump for line in text.splitlines())
    return [re.sub(r"\[.*<", "[<", line) for line in lines if not line.startswith("booster")]
