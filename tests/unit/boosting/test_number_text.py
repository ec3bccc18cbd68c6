"""xgboost's parser of parameters, against the library that has the same one."""

import json

import numpy as np
import pytest
import xgboost as xgb

from pyport.boosting.number_text import parse_single, single_parameter
from pyport.errors import InputError


def in_library(text):
    booster = xgb.Booster({"num_feature": 1, "gamma": text})
    config = json.loads(booster.save_config())["learner"]["gradient_booster"]
    return np.float32(config["tree_train_param"]["gamma"])


def test_rounds_as_the_library_does():
    rng = np.random.default_rng(1)
    numbers = [*rng.uniform(0, 20, 150), *10.0 ** rng.uniform(-37, 37, 150)]
    texts = [f"{number:.{rng.integers(1, 16)}g}" for number in numbers]
    texts += ["1e-04", "0.0001", ".5", "5.", "+3", "16777217", "0." + "123456789" * 3, "1.5e-38"]
    parsed = [parse_single(text) for text in texts]
    assert parsed == [in_library(text) for text in texts]
    assert parsed != [np.float32(text) for text in texts]


@pytest.mark.parametrize("text", ["", "a", "1,5", ".", "1e", "1e39", "4e38", "1e-38", "1e-99"])
def test_refuses_what_is_no_single(text):
    with pytest.raises(InputError, match="parameter eta"):
        single_parameter({"eta": text}, "eta", 0.3)


def test_refuses_a_value_out_of_range():
    with pytest.raises(InputError, match="power must be from 1 to 2, not 3"):
        single_parameter({"power": "3"}, "power", 1.5, 1, 2)
