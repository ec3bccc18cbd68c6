"""docs/functions.md lists every ported function, and none that does not exist."""

import importlib
import importlib.util
import inspect
import pkgutil
import re

from tests.docs import ROOT


def modules():
    names = ["pyport.rbase"]
    if packages := importlib.util.find_spec("pyport.packages"):
        found = pkgutil.iter_modules(packages.submodule_search_locations)
        names += [f"pyport.packages.{module.name}" for module in found]
    loaded = {name.rpartition(".")[2]: importlib.import_module(name) for name in names}
    return {name: module for name, module in loaded.items() if hasattr(module, "__all__")}


def test_the_table_and_the_code_agree():
    page = (ROOT / "docs" / "functions.md").read_text("utf-8")
    listed = set(
        re.findall(r"`(\w+)\.(\w+)", "\n".join(re.findall(r"(?m)^\|.*?[^\\]\|(.*?)\|", page)))
    )
    exported = {
        (name, export)
        for name, module in modules().items()
        for export in module.__all__
        if inspect.isfunction(getattr(module, export))
    }
    assert len(exported) > 30
    assert exported - listed == set()
    known = modules() | {"reading": importlib.import_module("pyport.reading")}
    assert [(m, f) for m, f in listed if m in known and f not in known[m].__all__] == []
