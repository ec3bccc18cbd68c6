"""The compiled core, which `hatch_build.py` builds from `src/`."""

import ctypes
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from pyport.errors import MissingComponentError

PATH = Path(__file__).with_name("libcore.bin")


def array_of(dtype: DTypeLike) -> Any:
    """The argument type of a contiguous array. ctypes refuses any other array."""
    return np.ctypeslib.ndpointer(dtype, flags="C_CONTIGUOUS")


def c_function(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    """One of the core's functions, which runs without the interpreter's lock."""
    return ctypes.CFUNCTYPE(result, *arguments)((name, _library()))


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(PATH))
    except OSError as error:
        raise MissingComponentError(
            f"pyport's compiled core could not be loaded ({error}); install pyport with pip"
        ) from error


def check(status: int) -> None:
    """Raise if a function that allocates did not return `DONE`."""
    if status:
        raise MemoryError("pyport's core ran out of memory; use fewer rows or columns")
