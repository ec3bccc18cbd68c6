"""What training takes of the machine: memory, imports, and the time to hear Ctrl-C."""

import os
import signal
import subprocess
import sys
import textwrap
import threading

import pytest

import pyport
from pyport.core.exact import ExactGrower
from tests.samples import dataset

needs_memory_limit = pytest.mark.skipif(
    sys.platform != "linux" or "asan" in os.environ.get("LD_PRELOAD", ""),
    reason="the limit on address space needs Linux, and AddressSanitizer reserves terabytes",
)
WITHIN_MEMORY = """
import resource
import numpy as np
from scipy import sparse
from pyport.core.exact import ExactGrower
from pyport.core.growth import Growth
from pyport.core.random import Engine

def grows_within(megabytes, matrix, depth):
    n = matrix.shape[0]
    gradients = np.column_stack([np.sin(np.arange(n)), np.ones(n)]).astype(np.float32)
    in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + int(megabytes * 2**20), -1))
    try:
        grower = ExactGrower(matrix, Growth(max_depth=depth, colsample_bylevel=0.9))
        return len(grower.grow(gradients, Engine.standard(1), np.empty(n, np.int32)))
    except MemoryError as error:
        return "core" if "core" in str(error) else "Python"
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (-1, -1))

rng = np.random.default_rng(0)
"""


def printed_by(*parts):
    code = "\n".join(map(textwrap.dedent, parts))
    return subprocess.check_output([sys.executable, "-c", code], text=True, timeout=300).split()


@needs_memory_limit
def test_a_wide_table_takes_memory_for_its_entries_only():
    """As a dense table of bytes it would be 10 GB."""
    code = """
        places = rng.integers(100_000, size=(2, 400_000))
        matrix = sparse.csr_array((rng.normal(size=400_000), tuple(places)), (100_000, 100_000))
        print(grows_within(80, matrix, 8))
    """
    assert int(printed_by(WITHIN_MEMORY, code)[0]) > 15


@needs_memory_limit
def test_running_out_of_memory_at_any_point_is_an_error():
    code = """
        matrix = sparse.csr_array(np.round(rng.normal(size=(30_000, 8)) * 10.0 ** np.arange(8)))
        print(*(grows_within(megabytes, matrix, 5) for megabytes in np.arange(0, 16, 0.5)))
    """
    outcomes = printed_by(WITHIN_MEMORY, code)
    assert "core" in outcomes
    assert set(outcomes) - {"core", "Python"} == {outcomes[-1]}


def test_a_run_on_the_core_never_imports_xgboost():
    code = """
        import sys, pyport
        for release in ("1.7", "3.2"):
            pyport.run(pyport.AMES, nrounds=2, r_xgboost=release)
        print("xgboost" in sys.modules)
    """
    assert printed_by(code)[-1] == "False"


def test_ctrl_c_is_heard_within_a_round(monkeypatch):
    grow, grown = ExactGrower.grow, []

    def interrupting(*arguments):
        grown.append(None)
        if len(grown) == 3:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return grow(*arguments)

    monkeypatch.setattr(ExactGrower, "grow", interrupting)
    rng = pyport.RSetup("1.7").set_seed(1)
    with pytest.raises(KeyboardInterrupt):
        pyport.xgb_train({"num_parallel_tree": 100_000}, dataset(), 1, rng=rng)
    assert len(grown) < 100_000
