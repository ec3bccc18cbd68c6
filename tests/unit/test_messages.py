"""Warnings and errors reach their own caller, in that caller's terms."""

import ast
import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import pyport
from pyport.wording import option, options_as_flags
from tests.tables import houses


@pytest.mark.filterwarnings("ignore::pyport.AssumptionWarning")
def test_runs_in_threads_keep_their_own_warnings():
    def run(number):
        table = houses(60).rename(columns={"price": f"price{number}"})
        return pyport.run(table, target=f"PRICE{number}", nrounds=3).warnings

    run(0)  # importing a library may add filters
    filters, show = list(warnings.filters), warnings.showwarning
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(run, range(8)))
    assert found == [(f"took 'PRICE{n}' to mean the column 'price{n}'",) for n in range(8)]
    assert (warnings.filters, warnings.showwarning) == (filters, show)


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(pyport.PyportWarning, match='na_action="pass"') as caught:
        pyport.model_matrix(houses(60), target="price")
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("name", "value", "argument", "flag"),
    [
        ("unseen", "missing", 'unseen="missing"', "--unseen missing"),
        ("na", ["n/a", "?"], 'na=["n/a", "?"]', "--na n/a --na '?'"),
        ("maximize", False, "maximize=False", "--minimize"),
        ("seconds", None, "`seconds`", "--time"),
    ],
)
def test_an_option_is_spelt_for_its_caller(name, value, argument, flag):
    with options_as_flags():
        assert option(name, value) == flag
    assert option(name, value) == argument


def test_no_message_of_the_library_spells_a_flag():
    """A whole command may be quoted, and another program's flags stand alone."""
    package, found = Path(pyport.__file__).parent, []
    for path in set(package.rglob("*.py")) - set((package / "cli").glob("*.py")):
        tree = ast.parse(path.read_text("utf-8"))
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        texts = (
            n.value for n in ast.walk(tree) if isinstance(n, ast.Constant) and n not in docstrings
        )
        found += [
            f"{path.name}: {text}"
            for text in texts
            if isinstance(text, str) and re.search(r"[ (]--[a-z]", text) and "pyport " not in text
        ]
    assert found == []
