"""The shuffle of "macos" against libc++'s own, as zig ships it. That is a stand-in for a Mac."""

import ctypes
import subprocess
import sys
from pathlib import Path

import numpy as np

from pyport.core.growth import SHUFFLES
from pyport.core.random import Engine


def test_the_shuffle_is_that_of_libcxx(tmp_path):
    zig, source = [sys.executable, "-m", "ziglang"], Path(__file__).with_name("shuffle.cpp")
    compiled, library = tmp_path / "shuffle.o", tmp_path / "shuffle.so"
    # Linked as C, so that zig does not spend minutes building the rest of libc++.
    subprocess.run([*zig, "c++", "-O2", "-w", "-fPIC", "-c", source, "-o", compiled], check=True)
    subprocess.run([*zig, "cc", "-shared", compiled, "-o", library], check=True)
    shuffled = ctypes.CDLL(str(library)).shuffled
    shuffled.restype = ctypes.c_int64
    for n in [*range(600), 65_535, 65_536, 65_537, 200_000]:
        words = Engine.standard(n).words(3 * n + 100)
        theirs, ours = np.arange(n, dtype=np.int32), np.arange(n, dtype=np.int32)
        taken = shuffled(theirs.ctypes, n, words.ctypes)
        engine = Engine.standard(n)
        engine.shuffle(ours, SHUFFLES.index("llvm"))
        assert ours.tolist() == theirs.tolist()
        assert engine.words(1)[0] == words[taken]
