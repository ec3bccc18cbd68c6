import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from pyport.quantile.calibration import calibrate, conformal_shifts, uncrossed
from pyport.quantile.engines.base import Problem

percents = st.sets(st.integers(5, 95), min_size=1, max_size=5).map(lambda s: np.array(sorted(s)))


@given(st.integers(20, 120), percents)
def test_the_guarantee_is_exact_over_every_choice_of_the_new_row(n_rows, percent):
    """Exchangeable rows are each as likely to be the new one, so the chance is a count."""
    errors = np.tile(np.arange(n_rows, dtype=float)[:, None], len(percent))
    shifts = [conformal_shifts(np.delete(errors, k, axis=0), percent / 100) for k in range(n_rows)]
    misses = np.where(percent < 50, errors < shifts, errors > shifts).sum(axis=0)
    # The most that the level allows, so the interval is no wider than it must be.
    assert (misses == n_rows * np.minimum(percent, 100 - percent) // 100).all()


@given(percents, st.data())
def test_uncrossing_orders_the_quantiles_and_narrows_nothing(percent, data):
    before = data.draw(arrays(float, (3, len(percent)), elements=st.integers(-9, 9)))
    after = uncrossed(before, percent / 100)
    assert (np.diff(after) >= 0).all()
    assert np.where(percent < 50, after <= before, after >= before).all()
    assert (uncrossed(np.sort(before), percent / 100) == np.sort(before)).all()


class Memory:
    """Exact on the rows it was fitted on, and 0 on any other."""

    def __init__(self, problem):
        self.known = dict(zip(problem.matrix.toarray()[:, 0], problem.target, strict=True))

    def predict(self, matrix):
        return np.array([[self.known.get(x, 0.0)] * 2 for x in matrix.toarray()[:, 0]])


@pytest.mark.parametrize(("how", "fitted_on"), [("cross", [80] * 5), ("split", [75])])
def test_no_row_calibrates_a_model_that_saw_it(how, fitted_on):
    rows = np.arange(100.0)
    problem = Problem(csr_array(rows[:, None]), 1000 + rows, np.array([0.1, 0.9]), {}, 1)
    members, shifts = calibrate(Memory, problem, how)
    assert [len(member.known) for member in members] == fitted_on
    assert 1000 <= shifts[0] < shifts[1]
