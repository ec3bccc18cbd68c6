"""One loaded model, from a record to a named class, and inside scikit-learn."""

import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.inspection import permutation_importance
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import pyport
from tests.bits import assert_same_bits

RNG = np.random.default_rng(1)
ROWS = pd.DataFrame(
    {"gain": RNG.normal(size=200), "noise": RNG.normal(size=200), "city": ["Oslo", "Rome"] * 100}
)
SIGNAL = ROWS["gain"] + (ROWS["city"] == "Oslo") + RNG.normal(size=200) / 3


def fit(label, **params):
    data = pyport.xgb_dmatrix(pyport.model_matrix(ROWS), label)
    return pyport.xgb_train({"max_depth": 2, **params}, data, 8, rng=pyport.set_seed(1))


def classifier(*names, whole=False):
    """The classes are in this order, which need not be the sorted one."""
    label = pd.Series(pd.qcut(SIGNAL, len(names), names))
    several = {"objective": "multi:softprob", "num_class": len(names)}
    model = fit(label, **(several if len(names) > 2 else {"objective": "binary:logistic"}))
    return replace(model, levels=names[::-1] if whole else None), label.astype(object)


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("names", [("no", "yes"), ("yes", "no"), ("poor", "fair", "good")])
def test_scikit_learn_scores_the_right_class_whatever_their_order(names, whole):
    model, label = classifier(*names, whole=whole)
    assert is_classifier(model)
    assert model.classes_.tolist() == sorted(names)
    assert (model.classes_[model.predict_proba(ROWS).argmax(axis=1)] == label).mean() > 0.8
    assert model.score(ROWS, label) == metrics.accuracy_score(label, model.predict_class(ROWS))
    scoring = "roc_auc" if len(names) == 2 else "roc_auc_ovr"
    assert metrics.get_scorer(scoring)(model, ROWS, label) > 0.9
    for scorer in (None, scoring):
        found = permutation_importance(
            model, ROWS, label, scoring=scorer, n_repeats=1, random_state=1
        )
        assert found.importances_mean.argsort().tolist() == [1, 2, 0]


def test_a_bare_classifier_keeps_its_one_column_and_a_whole_one_has_two():
    bare, _ = classifier("no", "yes")
    whole, chance = replace(bare, levels=("yes", "no")), bare.predict(ROWS)
    assert chance.shape == (200,)
    assert list(bare.predict_table(ROWS)) == ["prediction"]
    assert_same_bits(whole.predict_table(ROWS)[["yes", "no"]], np.c_[chance, 1 - chance])
    assert_same_bits(*(model.predict(ROWS, output_margin=True) for model in (bare, whole)))


@pytest.mark.parametrize(
    ("names", "typed"), [(("2", "10"), [2, 10]), (("TRUE", "FALSE"), [False, True])]
)
def test_classes_have_the_type_that_pandas_would_give_them(names, typed):
    model, label = classifier(*names, whole=True)
    assert repr(model.classes_.tolist()) == repr(typed)
    label = label.map(lambda name: name == "TRUE" if name.isalpha() else int(name))
    assert model.score(ROWS, label) > 0.8
    assert metrics.get_scorer("roc_auc")(model, ROWS, label) > 0.9


def test_labels_that_are_not_the_models_classes_are_refused():
    model, label = classifier("no", "yes")
    with pytest.raises(pyport.InputError, match="y has the class '0'; the model's are no, yes"):
        model.score(ROWS, (label == "yes").astype(int))


def test_a_pipeline_leaves_the_model_as_it_is():
    model, label = classifier("yes", "no", whole=True)
    pipeline = make_pipeline(
        FunctionTransformer(lambda rows: rows.rename(columns=str.lower)), model
    )
    shouted, expected = ROWS.rename(columns=str.upper), model.predict_proba(ROWS)
    assert_same_bits(pipeline.predict_proba(shouted), expected)
    assert_same_bits(clone(pipeline).fit(shouted[:5], label[:5]).predict_proba(shouted), expected)
    with pytest.raises(AttributeError):
        model.levels = None
    assert pipeline.classes_.tolist() == ["no", "yes"]
    assert_same_bits(pickle.loads(pickle.dumps(model)).predict_proba(ROWS), expected)


def test_a_regression_has_no_classes():
    model, weights = fit(SIGNAL), np.arange(200)
    assert is_regressor(model)
    assert not hasattr(model, "classes_")
    expected = metrics.r2_score(SIGNAL, model.predict(ROWS), sample_weight=weights)
    assert model.score(ROWS, SIGNAL, weights) == pytest.approx(expected)
    with pytest.raises(pyport.InputError, match="reg:squarederror model gives no probabilities"):
        model.predict_proba(ROWS)


def test_a_record_in_any_form_gets_its_rows_score():
    model, record = fit(SIGNAL), ROWS.iloc[7].to_dict()
    for form in (record, ROWS.iloc[7], ROWS[7:8], pl.DataFrame([record])):
        assert_same_bits(model.predict(form), model.predict(ROWS)[7:8])


def test_a_record_brings_its_own_offset():
    model = replace(fit(SIGNAL), uses_offset=True, offset_column="start")
    rows = ROWS.assign(start=ROWS["noise"])
    assert_same_bits(model.predict(rows.iloc[7].to_dict()), model.predict(rows)[7:8])


def test_serving_imports_no_scikit_learn(tmp_path):
    pyport.xgb_save(classifier("yes", "no", whole=True)[0], tmp_path / "model.ubj")
    code = (
        "import sys, pyport; model = pyport.xgb_load(sys.argv[1]);"
        "record = {'gain': 2, 'noise': 0, 'city': 'Oslo'}; model.predict_proba(record);"
        "print(model.levels, model.predict_class(record), 'sklearn' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True)
    assert done.stdout == "('no', 'yes') ['no'] False\n", done.stderr


def test_a_stored_whole_model_still_gives_rs_scores():
    """Its recipe has every kind of frozen step, and the last two columns are R's."""
    folder = Path(__file__).with_name("model_format_2")
    model, rows = pyport.xgb_load(folder), pd.read_csv(folder / "rows.csv")
    assert model.levels == ("yes", "no")
    assert_same_bits(model.predict(rows), rows[["yes", "no"]])
