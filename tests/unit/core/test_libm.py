"""The core's elementary functions against glibc's, whose bits they are to have."""

import ctypes
import platform
from pathlib import Path

import numpy as np
import pytest

from pyport.core import libm
from tests.bits import assert_same_bits


def is_the_glibc_of_linux_r():
    name, version = platform.libc_ver()
    in_range = name == "glibc" and 36 <= int(version.split(".")[1]) <= 40
    return (
        in_range and platform.machine() == "x86_64" and " fma " in Path("/proc/cpuinfo").read_text()
    )


def arguments(dtype):
    rng = np.random.default_rng(1)
    edges = [0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 88.72283, 88.72284, -103.97, -103.98]
    edges += [709.78, 709.79, -708.4, -745.13, -745.14, 1e-40, 5e-324, 0.84375, 1.25, 6]
    any_bits = np.frombuffer(rng.bytes(4000 * np.dtype(dtype).itemsize), dtype)
    spread = [rng.uniform(-limit, limit, 4000) for limit in (1.2, 7, 110, 750)]
    return np.concatenate([edges, *spread, any_bits[np.isfinite(any_bits)]]).astype(dtype)


@pytest.mark.skipif(not is_the_glibc_of_linux_r(), reason="this system's functions are others")
@pytest.mark.parametrize("name", ["expf", "logf", "log1pf", "exp", "log", "log2", "erf"])
def test_same_bits_as_glibc(name):
    kind = ctypes.c_double if name in ("exp", "log", "log2", "erf") else ctypes.c_float
    in_glibc = ctypes.CFUNCTYPE(kind, kind)((name, ctypes.CDLL("libm.so.6")))
    x = arguments(kind)
    assert_same_bits(getattr(libm, name)(x), np.array([*map(in_glibc, x.tolist())], kind))
