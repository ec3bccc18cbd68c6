"""The installer's safety, with a stand-in for the download or a local server that misbehaves."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pyport import InputError, MissingComponentError
from pyport.rsession import environment
from pyport.rsession.channel import configured_channel


@pytest.fixture
def install_with(tmp_path, monkeypatch):
    monkeypatch.setenv("PYPORT_CACHE", str(tmp_path))

    def use(step):
        def install(required, prefix, optional, base):
            prefix.mkdir()
            step(prefix)

        monkeypatch.setattr(environment, "install", install)

    return use


@pytest.fixture
def condarc(tmp_path, monkeypatch):
    monkeypatch.setenv("PYPORT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("CONDARC", "CONDA_PREFIX", "CONDA_CHANNELS", "CONDA_CHANNEL_ALIAS"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / ".condarc"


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


def test_a_set_of_packages_is_installed_once_and_names_all_that_is_absent(install_with):
    installs = []

    def holding(*names):
        def step(prefix):
            installs.append(prefix)
            for name in names:
                (prefix / environment.LIBRARY / name).mkdir(parents=True)

        install_with(step)

    holding("xgboost")
    assert environment.package_layer("1.7", ["xgboost"]) == (None, [])
    holding("caTools")
    layer = environment.package_layer("1.7", ["xgboost", "nope", "caTools", "gone"])
    assert layer == (installs[1], ["gone", "nope"])
    assert environment.package_layer("1.7", ["gone", "caTools", "nope"]) == layer
    assert len(installs) == 2
    with pytest.raises(InputError, match="not the name of an R package"):
        environment.package_layer("1.7", ["caret >=7"])


@pytest.mark.parametrize(
    ("settings", "address"),
    [
        ("", "conda-forge"),
        ("channels: [conda-forge, defaults]", "conda-forge"),
        ("channel_alias: https://m.test/conda/", "https://m.test/conda/conda-forge"),
        ("custom_channels: {conda-forge: 'https://m.test'}", "https://m.test/conda-forge"),
        ("channels: [defaults, 'https://m.test/conda-forge/']", "https://m.test/conda-forge"),
        ("mirrored_channels: {conda-forge: ['https://m.test/cf']}", "https://m.test/cf"),
    ],
)
def test_condas_mirror_settings(condarc, settings, address):
    condarc.write_text(settings)
    assert configured_channel().address == address


def test_variables_override_the_settings_file(condarc, monkeypatch):
    condarc.write_text("channel_alias: https://a.test\nproxy_servers: {https: 'http://p.test:1'}")
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", "https://b.test")
    channel = configured_channel()
    assert channel.address == "https://b.test/conda-forge"
    assert channel.environment == {"HTTPS_PROXY": "http://p.test:1"}


@pytest.mark.parametrize("settings", ["channels: [", "channels: 3", "- a list"])
def test_malformed_settings(condarc, settings):
    condarc.write_text(settings)
    with pytest.raises(InputError, match="conda's settings"):
        configured_channel()


@pytest.mark.parametrize("silent", [True, False])
def test_a_mirror_that_is_silent_or_refuses(condarc, silent):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if silent:
            server.listen()
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        condarc.write_text(f"channel_alias: {address}\nremote_read_timeout_secs: 1")
        cause = "sent nothing for 1 seconds" if silent else "could not install R xgboost 3.2"
        with pytest.raises(MissingComponentError, match=cause):
            environment.pinned_environment("3.2")
    assert not [path for path in environment.cache_folder().glob("r-*") if path.is_dir()]
