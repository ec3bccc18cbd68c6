"""Needs both PyTorch and TensorFlow."""

from hypothesis import given
from hypothesis import strategies as st

from pyport.quantile import pinball_loss, tensorflow, torch
from tests.unit.quantile import laws


@given(laws.cases(st.floats(-1e6, 1e6, width=32)), st.booleans())
def test_the_three_losses_agree(case, per_quantile):
    options = {"weights": case.weights, "per_quantile": per_quantile}
    expected = pinball_loss(*case.arguments, **options)
    for framework in (torch, tensorflow):
        laws.close(framework.pinball_loss(*case.arguments, **options).numpy(), expected)
