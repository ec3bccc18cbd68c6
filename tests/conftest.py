"""Hypothesis profiles, and the live R sessions that every test shares."""

import os

import pytest
from hypothesis import HealthCheck, settings

from pyport.rsession import RSession

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "long", settings.get_profile("quick"), max_examples=2500, derandomize=False, print_blob=True
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session")
def r32():
    with RSession("3.2") as session:
        yield session


@pytest.fixture(scope="session")
def r17():
    with RSession("1.7") as session:
        yield session


@pytest.fixture(scope="session", params=["3.2", "1.7"])
def r(request):
    """Each pinned R in turn; `r.r_xgboost` says which."""
    return request.getfixturevalue("r" + request.param.replace(".", ""))
