"""The folds that `run` and `tune` share."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyport import InputError, Settings
from pyport.workflow.preparation import prepare
from pyport.workflow.validation import cv_call

values = st.lists(st.integers(0, 25), min_size=12, max_size=60)
nfolds = st.integers(2, 4)


def splits(column, **options):
    """The rows that each booster really trains and tests on: each row's label is its position."""
    table = pd.DataFrame({"by": column, "x": 1.0, "y": np.arange(len(column), dtype=float)})
    settings = Settings(target="y", drop="by", **options)
    tasks = cv_call(prepare(table, settings), settings.set_seed()).rounds._tasks
    return [(t.train.label.astype(int), t.evals["test"].label.astype(int)) for t in tasks]


@given(values, nfolds, st.booleans())
def test_a_backtest_trains_on_all_earlier_rows_and_no_others(days, nfold, as_dates):
    times = np.array(days)
    column = pd.Timestamp("1969-12-20") + pd.to_timedelta(times, "D") if as_dates else times
    try:
        folds = splits(column, backtest="by", nfold=nfold)
    except InputError:
        # Only ties that fill a whole period can leave one empty.
        assert np.bincount(times).max() > len(times) // (nfold + 1)
        return
    assert len(folds) == nfold
    for train, test in folds:
        assert times[train].max() < times[test].min()
        assert sorted(train) == np.flatnonzero(times < times[test].min()).tolist()
    every = np.concatenate([folds[0][0], *(test for _, test in folds)])
    assert sorted(every) == list(range(len(times)))


@given(
    values.filter(lambda groups: len(set(groups)) >= 4), nfolds, st.booleans(), st.integers(0, 99)
)
def test_no_group_is_split(numbers, nfold, as_text, seed):
    groups = np.array([f"g{number}" for number in numbers] if as_text else numbers)
    folds = splits(groups, group="by", nfold=nfold, seed=seed)
    assert len(folds) == nfold
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])
        assert len(train) + len(test) == len(groups)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(groups)))


@pytest.mark.parametrize("role", ["group", "backtest"])
def test_a_row_without_its_group_or_date_is_refused(role):
    with pytest.raises(InputError, match="missing in 1 rows"):
        splits([*range(20), np.nan], **{role: "by"})
