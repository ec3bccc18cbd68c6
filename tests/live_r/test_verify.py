"""`pyport verify` with R."""

import json
from xml.etree import ElementTree

import pytest

from pyport.rsession.environment import pinned_environment
from tests.golden.cases import write_policies
from tests.unit.verify.running import verify

SHORT = ("--target", "cost", "--nrounds", "4", "--seed", "12")


@pytest.fixture
def own_r(monkeypatch):
    """The 1.7 environment, standing in for an R that the user installed."""
    prefix = pinned_environment("1.7")
    monkeypatch.setenv("R_HOME", str(prefix / "lib" / "R"))
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=":")
    return "--r-python", prefix / "bin" / "python"


def test_record_then_check_without_r(tmp_path, capsys, monkeypatch):
    data = write_policies(tmp_path, seed=3, n=90)
    recorded = verify(capsys, data, *SHORT, "--record", tmp_path / "golden")
    assert recorded.code == 0
    data.unlink()
    monkeypatch.setattr("pyport.rsession.session.RSession.__init__", None)
    assert verify(capsys, "--golden", tmp_path / "golden") == recorded


def test_ones_own_r_of_another_version(tmp_path, capsys, own_r, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    data = write_policies(tmp_path, seed=3, n=90)
    result = verify(capsys, data, *SHORT, *own_r, "--json", tmp_path / "out.json")
    assert result.code == 1
    assert "version: R ran xgboost 1.7.6 and Python follows 3.2" in result.out
    assert json.loads((tmp_path / "out.json").read_text())["first_difference"] == "folds"


def test_ones_own_r_in_another_locale(tmp_path, capsys, own_r, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    arguments = (write_policies(tmp_path, seed=3, n=90), *SHORT, *own_r, "--r-xgboost", "1.7")
    result = verify(capsys, *arguments, "--drop", "band", "--drop", "lapsed")
    assert result.code == 1
    assert "first at matrix" in result.out
    assert "level order: R puts 'regionNorth' before 'regioncoast'" in result.out
    assert verify(capsys, *arguments, "--collation", "bytes").code == 0


def test_a_script_with_nothing_to_check_does_not_pass(tmp_path, capsys):
    (tmp_path / "empty.R").write_text("x <- 1\n")
    reports = ("--junit", tmp_path / "out.xml", "--html", tmp_path / "out.html")
    result = verify(capsys, "--script", tmp_path / "empty.R", *reports)
    assert (result.code, result.out) == (1, "Nothing could be checked, so this does not pass\n")
    assert ElementTree.parse(tmp_path / "out.xml").find("testsuite").get("failures") == "1"
