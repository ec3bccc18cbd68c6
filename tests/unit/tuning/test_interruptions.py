"""Real processes, stopped in the ways that a weekend stops them."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from pyport import PyportError
from tests.unit.tuning.searches import SPACE_TOML, results, stored_lines, stored_numbers, wait_until


@pytest.fixture
def start(sales, tmp_path):
    """Start the command that `search` resumes, in a process group of its own as a shell would."""
    (tmp_path / "space.toml").write_text(SPACE_TOML)
    processes = []

    def start(*options, **keywords):
        arguments = [sales, "--target=price", "--nrounds=8", "--space=space.toml", "--out=out"]
        command = [sys.executable, "-B", "-m", "pyport", "tune", *arguments, "--trials=9999"]
        keywords |= {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True, "process_group": 0}
        processes.append(subprocess.Popen([*command, *options], **keywords))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


def workers_of(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [int(c) for c in children if b"pyport.tuning" in Path(f"/proc/{c}/cmdline").read_bytes()]


def is_running(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())  # a zombie's is empty
    except OSError:
        return False


def assert_resumes(search, tmp_path):
    out = tmp_path / "out"
    before, total = stored_lines(out), stored_numbers(out)[-1] + 2
    resumed = search(trials=total)
    assert stored_lines(out)[: len(before)] == before
    assert stored_numbers(out) == list(range(1, total + 1))
    assert results(resumed) == results(search(trials=total, out=tmp_path / "uninterrupted"))


def test_kill_9_loses_no_trial_and_leaves_no_worker(start, search, tmp_path):
    command = start("--workers=2")
    wait_until(lambda: len(stored_lines(tmp_path / "out")) >= 4)
    workers = workers_of(command.pid)
    command.kill()
    command.wait()
    assert len(workers) == 2
    wait_until(lambda: not any(map(is_running, workers)))
    assert "Traceback" not in command.stderr.read()
    assert_resumes(search, tmp_path)


def test_ctrl_c_loses_no_trial_and_leaves_no_worker(start, search, tmp_path):
    # A job in the background inherits an order to ignore Ctrl-C.
    command = start("--workers=2", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: len(stored_lines(tmp_path / "out")) >= 4)
    workers = workers_of(command.pid)
    os.killpg(command.pid, signal.SIGINT)
    assert command.wait() == 130
    assert [is_running(worker) for worker in workers] == [False, False]
    messages = command.stderr.read()
    assert "the same command resumes" in messages
    assert "Traceback" not in messages
    assert len(pd.read_csv(tmp_path / "out/trials.csv")) >= 3
    assert_resumes(search, tmp_path)


def test_a_full_disk_loses_no_stored_trial(start, search, tmp_path):
    command = start(
        "--workers=1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
    )
    *reported, error = command.communicate()[1].splitlines()
    assert command.returncode == 2
    assert error.startswith("error: cannot write out/study.jsonl: File too large")
    assert (tmp_path / "out/study.jsonl").stat().st_size == 2000
    assert len(reported) == len(stored_lines(tmp_path / "out")) > 0
    assert_resumes(search, tmp_path)


def test_the_trials_of_killed_workers_run_again(search, tmp_path):
    killed = []

    def kill_workers(*_):
        for worker in [] if killed else workers_of(os.getpid()):
            os.kill(worker, signal.SIGKILL)
            killed.append(worker)

    survived = search(trials=6, workers=2, on_trial=kill_workers)
    assert len(killed) == 2
    assert workers_of(os.getpid()) == []
    assert results(survived) == results(search(trials=6, out=tmp_path / "undisturbed"))


def test_workers_that_cannot_start_do_not_use_up_trials(search, tmp_path, monkeypatch):
    monkeypatch.setattr("pyport.processes._CALL", "import a_module_that_is_not_installed")
    with pytest.raises(PyportError, match="a worker process cannot run"):
        search(trials=3, workers=2)
    assert stored_lines(tmp_path / "out") == []
