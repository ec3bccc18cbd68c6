"""Results depend on the stream alone: not on the cores, nor on other work in the process."""

import threading

import numpy as np
import pandas as pd
import pytest
import xgboost as xgb

import pyport
from pyport.boosting import rounds
from tests.bits import assert_same_bits
from tests.samples import dataset

PARAMS = {"subsample": 0.6, "colsample_bytree": 0.5, "max_depth": 3}

pytestmark = pytest.mark.parametrize("r_xgboost", ["3.2", "1.7"])


def cross_validate(r_xgboost, params=PARAMS, **arguments):
    rng = pyport.set_seed(4)
    cv = pyport.xgb_cv(params, dataset(), 120, 5, rng=rng, r_xgboost=r_xgboost, **arguments)
    return cv.evaluation_log, rng.random_seed


@pytest.mark.parametrize("cores", [2, 8])
@pytest.mark.parametrize("stopping", [None, 7])
def test_folds_side_by_side_equal_folds_in_turn(monkeypatch, r_xgboost, cores, stopping):
    in_turn, stream = cross_validate(
        r_xgboost, PARAMS | {"nthread": 1}, early_stopping_rounds=stopping
    )
    monkeypatch.setattr(rounds, "usable_cores", lambda: cores)
    side_by_side, same_stream = cross_validate(r_xgboost, early_stopping_rounds=stopping)
    pd.testing.assert_frame_equal(side_by_side, in_turn, check_exact=True)
    assert_same_bits(same_stream, stream)


def test_other_training_in_the_process_changes_nothing(r_xgboost):
    def other_training(*_):
        xgb.train({"subsample": 0.5, "seed": 9}, xgb.DMatrix(np.eye(4), np.arange(4)), 2)

    def keep_training():
        while not finished.wait(0.01):
            other_training()

    alone, _ = cross_validate(r_xgboost)
    finished, neighbour = threading.Event(), threading.Thread(target=keep_training)
    neighbour.start()
    try:
        disturbed, _ = cross_validate(r_xgboost, progress=other_training)
    finally:
        finished.set()
        neighbour.join()
    pd.testing.assert_frame_equal(disturbed, alone, check_exact=True)


def test_an_interruption_leaves_no_thread_behind(r_xgboost):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        cross_validate(r_xgboost, progress=interrupt)
    assert threading.active_count() == before
