"""The random engines that xgboost draws from."""

import ctypes
from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pyport.core.library import array_of, c_function

_Supply = ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_uint32), ctypes.c_int64)


class Engine(ctypes.Structure):
    """`Engine` in `random.h`: a source of 32-bit words."""

    _fields_ = (
        ("key", ctypes.c_uint32 * 624),
        ("position", ctypes.c_uint32),
        ("through_r", ctypes.c_uint32),
        ("supply", _Supply),
    )

    @classmethod
    def standard(cls, seed: int) -> Self:
        """`std::mt19937(seed)`."""
        engine = cls()
        engine.seed(seed)
        return engine

    @classmethod
    def from_uniforms(cls, runif: Callable[[int], NDArray[np.float64]]) -> Self:
        """Any other generator of R's. It is asked for just the numbers that are used."""

        def supply(words: "ctypes._Pointer[ctypes.c_uint32]", n: int) -> None:
            if n:
                np.ctypeslib.as_array(words, (n,))[:] = runif(n) * (2**32 - 1)

        return cls(supply=_Supply(supply))

    @property
    def twister(self) -> NDArray[np.int32]:
        """The state as R's `.Random.seed` has it after its first element. Set, it draws as R."""
        return np.append(np.int32(self.position), np.frombuffer(self.key, np.int32))

    @twister.setter
    def twister(self, state: NDArray[np.int32]) -> None:
        np.frombuffer(self.key, np.int32)[:] = state[1:]
        self.position, self.through_r = int(state[0]), True

    def seed(self, seed: int) -> None:
        """Start again as `std::mt19937(seed)`."""
        _seed_engine(self, seed % 2**32)

    def words(self, n: int) -> NDArray[np.uint32]:
        words = np.empty(n, np.uint32)
        _draw_words(self, words, n)
        return words

    def below(self, n: int, library: int) -> int:
        """`std::uniform_int_distribution`, in the C++ library with this place in `SHUFFLES`."""
        return int(_draw_integer(self, library, n))

    def skip(self, n: int) -> None:
        _skip_words(self, n)

    def shuffle(self, items: NDArray[np.int32], library: int) -> None:
        """`std::shuffle`, in place, for one of the `SHUFFLE_` constants."""
        _shuffle(self, library, items, len(items))


_ENGINE = ctypes.POINTER(Engine)
_seed_engine = c_function("seed_engine", None, _ENGINE, ctypes.c_uint32)
_draw_words = c_function("draw_words", None, _ENGINE, array_of(np.uint32), ctypes.c_int64)
_draw_integer = c_function(
    "draw_integer", ctypes.c_uint32, _ENGINE, ctypes.c_int32, ctypes.c_uint32
)
_shuffle = c_function("shuffle", None, _ENGINE, ctypes.c_int32, array_of(np.int32), ctypes.c_int32)
_skip_words = c_function("skip_words", None, _ENGINE, ctypes.c_int64)
