"""R's uniform generators, each with the state that `.Random.seed` shows after its first element."""

import itertools
from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from pyport.core.lecuyer import lecuyer_uniforms
from pyport.errors import InputError

RngKind = Literal["Mersenne-Twister", "L'Ecuyer-CMRG"]

_DAMAGED = "this .Random.seed is damaged: its generator cannot have that state"


def _scrambled(seed: int) -> Iterator[int]:
    """The words with which `set.seed` fills any generator."""
    words = itertools.accumulate(
        itertools.repeat(0), lambda word, _: (69069 * word + 1) % 2**32, initial=seed
    )
    return itertools.islice(words, 51, None)


class Twister:
    kind: RngKind = "Mersenne-Twister"
    code = 3
    _KEY_LENGTH = 624

    def __init__(self, state: NDArray[np.uint32]) -> None:
        if len(state) != self._KEY_LENGTH + 1 or state[0] > self._KEY_LENGTH:
            raise InputError(_DAMAGED)
        self._bits = np.random.MT19937(0)
        key: Any = {"key": state[1:], "pos": int(state[0])}
        self._bits.state = {"bit_generator": "MT19937", "state": key}

    @classmethod
    def seeded(cls, seed: int) -> Self:
        key = itertools.islice(_scrambled(seed), 1, cls._KEY_LENGTH + 1)
        return cls(np.array([cls._KEY_LENGTH, *key], np.uint32))

    @property
    def state(self) -> NDArray[np.uint32]:
        state = self._bits.state["state"]
        return np.append(np.uint32(state["pos"]), state["key"])

    def uniforms(self, n: int) -> NDArray[np.float64]:
        unit = self._bits.random_raw(n).astype(np.float64) * 2.0**-32
        unit[unit == 0] = 0.5 * 2.328306437080797e-10  # R keeps its uniforms off zero
        return unit


class Lecuyer:
    kind: RngKind = "L'Ecuyer-CMRG"
    code = 7
    # Each recurrence's modulus, and its multipliers for the last three values.
    _RECURRENCES = ((4294967087, (-810728, 1403580, 0)), (4294944443, (-1370589, 0, 527612)))

    def __init__(self, state: NDArray[np.uint32]) -> None:
        moduli = [[modulus] for modulus, _ in self._RECURRENCES]
        if len(state) != 6 or (halves := state.reshape(2, 3)).max(axis=1).min() == 0:
            raise InputError(_DAMAGED)
        if (halves >= moduli).any():
            raise InputError(_DAMAGED)
        self._state = state.astype(np.int64)

    @classmethod
    def seeded(cls, seed: int) -> Self:
        usable = (word for word in _scrambled(seed) if word < cls._RECURRENCES[1][0])
        return cls(np.fromiter(usable, np.uint32, 6))

    @property
    def state(self) -> NDArray[np.uint32]:
        return self._state.astype(np.uint32)

    def uniforms(self, n: int) -> NDArray[np.float64]:
        return lecuyer_uniforms(self._state, n)

    def jumped(self, doublings: int) -> Self:
        """The generator after 2 ** `doublings` draws."""
        state = []
        halves = self._state.astype(object).reshape(2, 3)
        for (modulus, multipliers), last in zip(self._RECURRENCES, halves, strict=True):
            jump = np.array([(0, 1, 0), (0, 0, 1), multipliers], object)
            for _ in range(doublings):
                jump = jump @ jump % modulus
            state.extend(jump @ last % modulus)
        return type(self)(np.array(state, np.uint32))


GENERATORS: dict[RngKind, type[Twister] | type[Lecuyer]] = {g.kind: g for g in (Twister, Lecuyer)}
