"""A real scheduler and worker processes, all on the loopback interface."""

import functools
import json
import socket
import subprocess
import sys

import distributed
import pytest

from pyport import InputError, PyportError, PyportWarning
from pyport.tuning import cluster, tune
from tests.command import assert_refused
from tests.unit.tuning.searches import SPACE, results, stored_numbers, wait_until, write_sales

DIE_MID_TRIAL = """
import os, signal, pyport.tuning.trial as trial
run = trial.run_together
trial.run_together = lambda calls: run(calls, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
"""
OTHER_BUILD = """
import pyport.tuning.trial as trial
trial.own, trial.sampled_columns = trial.sampled_columns, lambda: (1, 2, 3)
"""
OWN_BUILD = (
    "import pyport.tuning.trial as t; t.sampled_columns = vars(t).pop('own', t.sampled_columns)"
)


class Loopback:
    """A scheduler, and workers that share no folder with the search."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.scheduler = self._start("scheduler", "--port=0", "--scheduler-file=scheduler.json")
        file = folder / "scheduler.json"
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("\n}"))
        self.address = json.loads(file.read_text())["address"]

    def _start(self, *arguments):
        local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        with (self.folder / "log").open("ab") as log:
            command = [sys.executable, "-m", "dask", *arguments, *local]
            self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=log))
        return self.processes[-1]

    def add_worker(self):
        self._start("worker", self.address, "--nthreads=1", "--no-nanny", "--local-directory=.")

    def workers(self, count):
        """The addresses of the workers, once there are at least so many."""
        with self.client() as client:
            for _ in range(count - len(client.nthreads())):
                self.add_worker()
            client.wait_for_workers(count, timeout=120)
            return sorted(client.nthreads())

    def run(self, code, *workers):
        with self.client() as client:
            client.run(exec, code, {}, workers=list(workers))

    def client(self):
        return distributed.Client(self.address, set_as_default=False)

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    loopback = Loopback(tmp_path_factory.mktemp("dask"))
    yield loopback
    loopback.close()


@pytest.fixture
def empty_dask(tmp_path_factory):
    loopback = Loopback(tmp_path_factory.mktemp("dask"))
    yield loopback
    loopback.close()


@pytest.fixture
def search(tmp_path, monkeypatch):
    monkeypatch.setattr("pyport.tuning.page.tuning_page", lambda *_: b"")
    sales = write_sales(tmp_path / "sales.csv")
    options = {"target": "price", "nrounds": 10, "space": SPACE, "trials": 8}
    return functools.partial(tune, sales, out=tmp_path / "out", **options)


@pytest.fixture
def sent(monkeypatch):
    """The workers to which data and trials are sent."""
    log = {"scatter": [], "submit": []}

    def spy(name, method):
        def logged(*arguments, workers, **options):
            log[name] += workers
            return method(*arguments, workers=workers, **options)

        monkeypatch.setattr(distributed.Client, name, logged)

    for name in log:
        spy(name, getattr(distributed.Client, name))
    return log


@pytest.mark.parametrize(
    "options", [{"search": "grid", "backtest": "sold"}, {"r_xgboost": "1.7", "group": "district"}]
)
def test_a_cluster_gives_the_local_scores_from_one_copy_per_worker(
    dask, search, sent, tmp_path, options
):
    workers = dask.workers(2)
    local = search(workers=1, out=tmp_path / "local", **options)
    assert results(search(scheduler=dask.address, **options)) == results(local)
    assert sorted(sent["scatter"]) == sorted(set(sent["submit"])) == workers
    assert len(sent["submit"]) == 8
    with dask.client() as client:
        wait_until(lambda: not any(client.has_what().values()))


def test_a_worker_with_another_build_gets_neither_data_nor_trials(dask, search, sent, tmp_path):
    good, other = dask.workers(2)
    try:
        dask.run(OTHER_BUILD, other)
        with pytest.warns(PyportWarning, match=f"{other} is refused.*column sampling is 1 2 3"):
            assert len(search(scheduler=dask.address).trials) == 8
        assert {*sent["scatter"], *sent["submit"]} == {good}
        dask.run(OTHER_BUILD, good)
        with pytest.raises(InputError, match="is refused: it would give other numbers"):
            search(scheduler=dask.address, out=tmp_path / "refused")
        assert not (tmp_path / "refused").exists()
    finally:
        dask.run(OWN_BUILD, good, other)


def test_a_worker_without_pyport_is_refused(dask, search):
    _, other = dask.workers(2)
    name = "sys.modules['pyport.tuning.trial']"
    dask.run(f"import sys, pyport.tuning; sys.kept = {name}; {name} = None", other)
    try:
        with pytest.warns(PyportWarning, match=f"{other} is refused: it cannot run pyport"):
            assert len(search(scheduler=dask.address).trials) == 8
    finally:
        dask.run(f"import sys; {name} = sys.kept", other)


def test_the_trial_of_a_killed_worker_runs_on_the_other(dask, search, sent, tmp_path):
    survivor, victim = dask.workers(2)
    dask.run(DIE_MID_TRIAL, victim)
    tuning = search(scheduler=dask.address)
    assert [sent["submit"].count(worker) for worker in (survivor, victim)] == [8, 1]
    assert stored_numbers(tmp_path / "out") == list(range(1, 9))
    assert results(tuning) == results(search(workers=1, out=tmp_path / "local"))


@pytest.mark.filterwarnings("ignore:waiting for workers")
def test_workers_may_come_late_and_the_scheduler_may_go(empty_dask, search, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "WAIT_FOR_FIRST_WORKER", 0)
        with pytest.raises(PyportError, match="has no usable workers"):
            search(scheduler=empty_dask.address)

    def kill_scheduler(trial, _):
        if trial.number == 2:
            empty_dask.scheduler.kill()
            empty_dask.scheduler.wait()

    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT", 2)
    empty_dask.add_worker()
    with pytest.raises(PyportError, match="lost the scheduler"):
        search(scheduler=empty_dask.address, on_trial=kill_scheduler)
    assert stored_numbers(tmp_path / "out") == [1, 2]
    assert results(search(workers=1)) == results(search(workers=1, out=tmp_path / "local"))


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("tcp://127.0.0.1:{port}", "no Dask scheduler answers at tcp://127.0.0.1:"),
        ("http://127.0.0.1:{port}", "give one such as tcp://"),
        ("127.0.0.1:port", "give one such as tcp://"),
    ],
)
def test_an_unreachable_scheduler_gets_one_line(tmp_path, capsys, monkeypatch, address, message):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT", 0.5)
    arguments = [write_sales(tmp_path / "sales.csv"), "--target=price", "--trials=2"]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        scheduler = address.format(port=closed.getsockname()[1])
        assert_refused(
            capsys, message, "tune", *arguments, "--scheduler", scheduler, "--out", tmp_path / "out"
        )
    assert not (tmp_path / "out").exists()
