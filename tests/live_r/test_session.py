"""The worker: what crosses it, and that it never outlives its work."""

import contextlib
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from pyport import MissingComponentError, RError
from pyport.rbase.kinds import NA_INTEGER
from pyport.rsession.environment import pinned_environment
from pyport.verify import RSession
from tests.bits import assert_same_bits

BUSY_WITH_A_CHILD = """system(paste("sleep 600 & echo", Sys.getpid(), "$! >", shQuote(path)))
                       repeat {}"""


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def all_gone(pid_file):
    def running(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    pids = pid_file.read_text().split()
    return len(pids) == 2 and eventually(lambda: not any(map(running, pids)))


def test_values_cross_without_loss(r):
    doubles = np.array([-0.0, 5e-324, 0.1 + 0.2, np.inf, np.nan])
    text = ["é", None, "NA", '"); stop("']
    echoed = r.eval("x", x={"doubles": doubles, "text": text, "raw": b"\0\xff", "none": None})
    assert_same_bits(echoed.pop("doubles"), doubles)
    assert echoed == {"text": text, "raw": b"\0\xff", "none": None}
    assert r.eval("rawToChar(as.raw(c(0x61, 0xe9)))") == ["a<e9>"]
    assert r.eval("c(TRUE, NA)").tolist() == [1, NA_INTEGER]


def test_an_error_is_one_line_and_the_session_goes_on(r):
    with pytest.raises(RError, match=r"^R stopped: two lines$"):
        r.eval('stop("two\\nlines")')
    assert r.eval("1 + 1").tolist() == [2]


def test_r_is_held_to_one_thread_unless_asked(r32):
    code = 'Sys.getenv("OMP_THREAD_LIMIT")'
    with RSession(all_cores=True) as unlimited:
        assert (r32.eval(code), unlimited.eval(code)) == (["1"], [""])


def test_a_crash_is_reported():
    with RSession() as r, pytest.raises(RError, match=r"ended unexpectedly \(Killed\)"):
        r.eval("tools::pskill(Sys.getpid(), tools::SIGKILL)")


def test_a_time_out_ends_r_and_its_children(tmp_path):
    with RSession() as r, pytest.raises(RError, match="did not finish within 2 seconds"):
        r.eval(BUSY_WITH_A_CHILD, path=tmp_path / "pids", timeout=2)
    assert all_gone(tmp_path / "pids")


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_r_and_its_files_go_when_python_is_ended(tmp_path, ending):
    pids = tmp_path / "pids"
    code = "import sys, pyport.verify as v; v.RSession().eval(sys.argv[1], path=sys.argv[2])"
    command = [sys.executable, "-c", code, BUSY_WITH_A_CHILD, pids]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as parent:
        eventually(lambda: pids.exists() and pids.read_text())
        getattr(parent, ending)()
    assert all_gone(pids)
    assert eventually(lambda: list(tmp_path.iterdir()) == [pids])


def test_more_open_files_than_select_takes():
    with contextlib.ExitStack() as stack:
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 2048), limits[1]))
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        for _ in range(1100):
            stack.enter_context(Path(os.devnull).open())
        assert stack.enter_context(RSession()).eval("1", timeout=60).tolist() == [1]


def test_further_packages_are_installed_or_all_named():
    with RSession("1.7", packages=["caTools", "xgboost"]) as r:
        assert r.eval("sum(caTools::sample.split(rep(1:2, 5), 0.6))").tolist() == [6]
        assert r.eval('format(packageVersion("xgboost"))') == ["1.7.6.1"]
    with pytest.raises(MissingComponentError, match="packages notapackage, nothere, which"):
        RSession("1.7", packages=["nothere", "notapackage"])


def test_a_python_finds_the_r_beside_it(monkeypatch):
    monkeypatch.delenv("R_HOME", raising=False)
    with RSession(python=pinned_environment("1.7") / "bin" / "python") as r:
        assert r.eval("format(getRversion())") == ["4.3.3"]


@pytest.mark.parametrize(
    ("python", "message"), [("absent/python", "cannot start"), (sys.executable, "it needs rpy2")]
)
def test_a_python_that_cannot_reach_r(python, message):
    with pytest.raises(MissingComponentError, match=message):
        RSession(python=python)
