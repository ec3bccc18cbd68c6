"""The installer's safety, with a stand-in for the download."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pyport import MissingComponentError
from pyport.rsession import environment


@pytest.fixture
def install_with(tmp_path, monkeypatch):
    monkeypatch.setenv("PYPORT_CACHE", str(tmp_path))

    def use(step):
        def install(packages, prefix):
            prefix.mkdir()
            step(prefix)

        monkeypatch.setattr(environment, "_install", install)

    return use


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(KeyboardInterrupt, KeyboardInterrupt), (OSError("disk\nfull"), MissingComponentError)],
)
def test_a_broken_off_install_is_started_afresh(install_with, failure, seen):
    def half(prefix):
        (prefix / "half").touch()
        raise failure

    install_with(half)
    with pytest.raises(seen):
        environment.pinned_environment("3.2")
    install_with(lambda prefix: (prefix / "whole").touch())
    prefix = environment.pinned_environment("3.2")
    assert {path.name for path in prefix.iterdir()} == {"whole", ".complete"}


def test_two_installs_at_once_are_one(install_with):
    installs, started, finish = [], threading.Event(), threading.Event()

    def slowly(prefix):
        installs.append(prefix)
        started.set()
        finish.wait(60)

    install_with(slowly)
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(environment.pinned_environment, "1.7")
        started.wait(60)
        second = pool.submit(environment.pinned_environment, "1.7")
        try:
            with pytest.raises(TimeoutError):
                second.result(0.3)
        finally:
            finish.set()
        assert [first.result()] == [second.result()] == installs


def test_other_pins_are_another_environment(install_with, monkeypatch):
    install_with(lambda prefix: None)
    before = environment.pinned_environment("3.2")
    monkeypatch.setattr(environment, "pinned_packages", lambda version: ["r-base ==9"])
    assert environment.pinned_environment("3.2") != before
    assert (before / ".complete").exists()
