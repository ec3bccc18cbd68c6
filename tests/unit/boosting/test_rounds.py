"""Early stopping's ties, and what training on from a model refuses."""

import dataclasses
import json

import pytest

import pyport
from tests.bits import assert_same_bits
from tests.samples import dataset

DATA = dataset()


def train(params=None, data=DATA, nrounds=3, release="1.7", **arguments):
    rng = pyport.RSetup(release).set_seed(1)
    return pyport.xgb_train(params or {}, data, nrounds, rng=rng, **arguments)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_first_of_equal_rounds_is_the_best(sign):
    scores = iter([3, 2, 2, 2, 2, 1])
    model = train(
        nrounds=6,
        evals={"train": DATA},
        custom_metric=lambda *_: ("score", sign * next(scores)),
        early_stopping_rounds=3,
        maximize=sign < 0,
    )
    assert (model.best_iteration, len(model.evaluation_log)) == (2, 5)


def test_the_librarys_booster_has_the_parameters_that_the_core_trained_with():
    model = train({"max.depth": 2, "seed": 9, "base_score": 4.1}, release="3.2")
    config = json.loads(model.booster.save_config())["learner"]
    assert config["generic_param"]["seed"] == "9"
    assert config["gradient_booster"]["tree_train_param"]["max_depth"] == "2"
    assert_same_bits(model.booster.predict(DATA.to_xgboost()).astype(float), model.predict(DATA))


@pytest.mark.parametrize("release", ["1.7", "3.2"])
def test_a_saved_model_trains_on_as_if_it_had_not_stopped(tmp_path, release):
    params = {"objective": "reg:pseudohubererror", "huber_slope": 3, "base_score": 4}
    pyport.xgb_save(train(params | {"eta": 0.1}, release=release), tmp_path / "model.ubj")
    longer = train({"eta": 0.1}, release=release, xgb_model=pyport.xgb_load(tmp_path / "model.ubj"))
    whole = train(params | {"eta": 0.1}, nrounds=6, release=release)
    assert_same_bits(longer.predict(DATA), whole.predict(DATA))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"params": {"objective": "reg:pseudohubererror"}}, "has objective reg:squarederror"),
        ({"params": {"booster": "dart"}}, "has booster gbtree"),
        ({"data": dataset(n_columns=5)}, "other columns than xgb_model"),
        (
            {"data": dataclasses.replace(DATA, feature_names=DATA.feature_names[::-1])},
            "another order",
        ),
        ({"reset_parameters": {"eta": [1, 1, 1]}}, "not ported together with xgb_model"),
    ],
)
def test_what_cannot_follow_a_model(arguments, message):
    with pytest.raises(pyport.InputError, match=message):
        train(xgb_model=train(), **arguments)


def test_sampling_on_from_the_same_seed_is_refused():
    params = {"seed": 4, "subsample": 0.5}
    with pytest.raises(pyport.NotPortedError, match="give another seed"):
        train(params, release="3.2", xgb_model=train(params, release="3.2"))


def test_a_best_round_that_hides_new_trees_is_reported():
    earlier = train(evals={"train": DATA}, early_stopping_rounds=1)
    with pytest.warns(pyport.PyportWarning, match="predict still ends at round 3"):
        train(xgb_model=earlier)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"reset_parameters": {"eta": [1, 1]}}, "needs 3 values of eta"),
        ({"reset_parameters": {"eta": [1, 1, -1]}}, "eta must be 0 or more"),
        ({"reset_parameters": {"subsample": [1, 1, 1]}}, "a change of subsample"),
        ({"early_stopping_metric": "train_rmse"}, "needs early_stopping_rounds"),
        ({"early_stopping_metric": "auc", "early_stopping_rounds": 1}, "the log has .?train_rmse"),
    ],
)
def test_bad_callback_arguments(arguments, message):
    with pytest.raises(pyport.InputError, match=message):
        train(evals={"train": DATA}, **arguments)
