"""Models of caret, tidymodels and mlr3, imported whole, against what R's `predict` gives."""

import contextlib
import functools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pyport
from pyport.boosting.model_file import model_bytes, model_from_bytes
from pyport.errors import NotPortedError, muted_warnings
from pyport.importing.whole import whole_model
from pyport.rds import read_rds, to_numpy, to_pandas
from tests.bits import assert_same_bits
from tests.command import exit_code

CARET = [
    *("two_classes", "three_classes", "terms", "contrasts", "standardized", "xy", "matrix"),
    *("box_cox", "integers", "recipe", "blank_level"),
]
OTHERS = [
    *("parsnip_formula", "parsnip_second_event", "parsnip_dart", "parsnip_bundle"),
    "parsnip_integers",
    *("workflow_formula", "workflow_variables", "workflow_two_formulas"),
    *("recipe_levels", "recipe_novel_allowed", "recipe_numbers", "recipe_integers"),
    *("recipe_dates", "recipe_mutate", "recipe_bundle", "recipe_naomit", "recipe_sparse"),
    *("recipe_sparse_lost", "recipe_sparse_blueprint", "recipe_sparse_chosen"),
    *("recipe_all_integers", "recipe_timestamps", "recipe_functions"),
    *("mlr3_two_classes", "mlr3_positive", "mlr3_three_classes", "mlr3_linear"),
]
CASES = [("1.7", f"caret_{name}") for name in CARET]
CASES += [(release, name) for release in ("1.7", "3.2") for name in OTHERS]
# The columns for whose unseen levels R's own steps give NA.
LOSSES = {
    "workflow_formula": ["city", "home"],
    "recipe_levels": ["home"],
    "recipe_novel_allowed": ["city"],
    "recipe_integers": ["home"],
    "recipe_mutate": ["city", "home"],
    "recipe_sparse": ["city", "home"],
}


@pytest.fixture(scope="module")
def written(request, tmp_path_factory):
    """The folder in which R has saved a case."""

    @functools.cache
    def session(release):
        r = request.getfixturevalue(f"r{release.replace('.', '')}_packages")
        path = Path(__file__).with_name("whole_models.R")
        r.eval('whole <<- new.env(); source(path, whole, encoding = "UTF-8"); NULL', path=path)
        return r

    @functools.cache
    def write(release, name):
        folder = tmp_path_factory.mktemp(name)
        session(release).eval("whole$write_case(name, folder); NULL", name=name, folder=folder)
        return folder

    return write


def opened(folder):
    """The model after a trip through its file, R's new rows, and R's answers for them."""
    model = model_from_bytes(model_bytes(whole_model(read_rds(folder / "model.rds"))), "model")
    expected = read_rds(folder / "expected.rds")
    return model, to_pandas(expected["rows"]), expected


@pytest.mark.parametrize(("release", "name"), CASES)
def test_raw_rows_get_what_r_predicts(written, release, name):
    model, rows, expected = opened(written(release, name))
    scores = to_pandas(expected["scores"])
    with (
        pytest.warns(pyport.PyportWarning) if name in LOSSES else contextlib.nullcontext([]) as seen
    ):
        table = model.predict_table(rows)
    assert [str(warning.message).split("'")[1] for warning in seen] == LOSSES.get(name, [])
    assert_same_bits(table.to_numpy().squeeze(), scores.to_numpy())
    assert list(table) == list(getattr(scores, "columns", ["prediction"]))
    with muted_warnings():
        if expected.get("matrix"):
            # Adding zero, as R's side did, forgets the sign of a zero that a sparse matrix drops.
            matrix = model.encoding.encode(rows).toarray()
            assert_same_bits(matrix + 0, to_numpy(expected["matrix"]))
            assert model.encoding.dense != expected["sparse"].item()
        if expected.get("classes"):
            assert model.predict_class(rows).tolist() == expected["classes"].tolist()
        one_by_one = [model.predict(record) for record in rows[:12].to_dict("records")]
        assert_same_bits(np.concatenate(one_by_one), scores.to_numpy()[:12])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("caret_pca", "preProcess method 'pca' is not ported"),
        ("caret_poly", r"poly\(\) in 'poly\(age, 2\)' is not ported"),
        ("caret_bounds", "predictionBounds is not ported"),
        ("caret_lm", "method 'lm' is not ported"),
        ("parsnip_lm", "linear_reg with the engine 'lm' is not ported"),
        ("parsnip_codes", "'home' is converted to numbers from a type"),
        ("recipe_number_and_factor", "factor of 'age', which is also used as a number"),
        ("recipe_local_time", "'at' is a timestamp in Europe/Oslo"),
        ("recipe_pca", "step_pca is not ported"),
        ("recipe_whole_column", r"mean\(\) in 'z' is not ported"),
        ("recipe_naming", "naming function is not ported"),
        ("mlr3_rounds", "iterationrange is not ported"),
        ("mlr3_featureless", "LearnerRegrFeatureless is not ported"),
    ],
)
def test_what_is_not_ported_is_refused_by_name(written, name, message):
    with pytest.raises(NotPortedError, match=message):
        whole_model(read_rds(written("1.7", name) / "model.rds"))


def test_an_untrained_workflow_is_refused(written):
    with pytest.raises(pyport.InputError, match="has not been trained"):
        whole_model(read_rds(written("1.7", "workflow_untrained") / "model.rds"))


def test_a_level_on_which_r_fails_is_an_error_or_missing_on_request(written):
    model, rows, _ = opened(written("1.7", "caret_two_classes"))
    record = rows.iloc[0].to_dict()
    with pytest.raises(pyport.InputError, match="'city' has the unseen level 'Lima'"):
        model.predict(record | {"city": "Lima"})
    with pytest.warns(pyport.PyportWarning, match="treated as missing"):
        lenient = model.predict(record | {"city": "Lima"}, unseen="missing")
    assert_same_bits(lenient, model.predict(record | {"city": None}))


@pytest.mark.parametrize("name", ["caret_standardized", "recipe_dates", "recipe_levels"])
@pytest.mark.parametrize("scale", ["response", "margin"])
def test_curves_are_the_mean_prediction_with_a_raw_column_held(written, name, scale):
    model, rows, _ = opened(written("1.7", name))
    with muted_warnings():
        explainer = pyport.Explainer(model, rows, scale=scale)
        curves = explainer.partial_dependence(points=3)
        assert set(curves["feature"]) == set(model.encoding.kinds) <= set(rows)
        for column, value, mean in curves.to_numpy():
            held = rows.assign(**{column: value})
            scores = model.predict(held, output_margin=scale == "margin")
            if scores.ndim == 2:
                assert explainer.scale == "probability of yes"
                scores = scores[:, model.levels.index("yes")]
            # The shortcut sums leaves in double precision, and predict in single.
            assert mean == pytest.approx(scores.mean(), abs=1e-5)
        assert explainer.observed("city").isna().sum() >= rows["city"].isna().sum()


def test_shap_values_are_summed_to_the_raw_columns(written):
    model, rows, _ = opened(written("3.2", "recipe_dates"))
    values = pyport.shap_values(model, rows, by_column=True)
    assert list(values)[:-1] == list(model.encoding.kinds)
    assert values["day"].abs().sum() > 0
    np.testing.assert_allclose(values.sum(axis=1), model.predict(rows), rtol=1e-5)


@pytest.mark.filterwarnings("ignore:.*unseen level")
@pytest.mark.parametrize("name", ["caret_two_classes", "caret_blank_level", "recipe_mutate"])
def test_the_commands_import_a_model_and_score_and_explain_a_file(written, name, tmp_path):
    folder = written("1.7", name)
    _, rows, expected = opened(folder)
    model, data, out = (tmp_path / name for name in ("model.ubj", "rows.csv", "scores.csv"))
    rows.to_csv(data, index=False, na_rep="NA")
    assert exit_code("import", folder / "model.rds", "--out", model) == 0
    assert exit_code("predict", model, data, "--out", out) == 0
    scores, in_r = (
        pd.read_csv(out, dtype=str).astype(object).map(float),
        to_pandas(expected["scores"]),
    )
    assert list(scores) == list(getattr(in_r, "columns", ["prediction"]))
    assert_same_bits(scores.squeeze(), in_r)
    if name == "recipe_mutate":
        assert exit_code("explain", model, data, "--shap", "--out", tmp_path / "explained") == 0
