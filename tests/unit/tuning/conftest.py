import functools

import pytest

from pyport.tuning import tune
from tests.unit.tuning.searches import SPACE, write_sales


@pytest.fixture(scope="session")
def sales(tmp_path_factory):
    return write_sales(tmp_path_factory.mktemp("data") / "house sales.csv")


@pytest.fixture
def search(sales, tmp_path, monkeypatch):
    """`tune` on a small table in this process, without the page, which is most of its time."""
    monkeypatch.setattr("pyport.tuning.page.tuning_page", lambda *_: b"")
    return functools.partial(
        tune, sales, out=tmp_path / "out", target="price", nrounds=8, space=SPACE, workers=1
    )
