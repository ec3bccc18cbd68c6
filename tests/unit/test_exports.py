import importlib

import pytest


@pytest.mark.parametrize("name", ["", ".design", ".quantile", ".report", ".verify"])
def test_every_lazy_export_loads(name):
    package = importlib.import_module("pyport" + name)
    assert [export for export in package.__all__ if not hasattr(package, export)] == []
    assert not hasattr(package, "absent")
