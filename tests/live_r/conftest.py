"""The pinned Rs with the packages whose models are imported whole."""

import pytest

from pyport.rsession.session import RSession

PACKAGES = ["caret", "recipes", "parsnip", "workflows", "tune", "mlr3learners"]


@pytest.fixture(scope="session")
def r17_packages():
    small = ["caTools", "fastDummies", "Metrics", "mltools", "pROC", "ROCR"]
    with RSession("1.7", packages=[*PACKAGES, *small]) as session:
        yield session


@pytest.fixture(scope="session")
def r32_packages():
    """caret cannot train with this xgboost."""
    with RSession("3.2", packages=[*PACKAGES, "readxl"]) as session:
        yield session
