"""Vectors that R saves as a recipe, such as `1:n`, written out in full."""

import math

import numpy as np

from pyport.rbase.kinds import NA_INTEGER
from pyport.rbase.printing import as_character
from pyport.rds.objects import Opaque, RObject, Symbol, Vector
from pyport.rds.streams import DamageError, Stream

_SEQUENCES = {"compact_intseq": ("integer", np.int32), "compact_realseq": ("double", np.float64)}
_STRING_BYTES = 128


def expand(info: RObject | None, state: RObject | None, stream: Stream) -> RObject:
    """The vector that an ALTREP class would rebuild from `state`, less its attributes."""
    name, package = (info.get(0), info.get(1)) if info else (None, None)
    if not (isinstance(name, Symbol) and isinstance(package, Symbol)):
        raise DamageError("an ALTREP vector has no class")
    if package.name == "base" and name.name in _SEQUENCES:
        return _sequence(name.name, _vector(state), stream)
    if package.name == "base" and name.name == "deferred_string":
        return _strings(_vector(state and state.get(0)), stream)
    if package.name == "base" and name.name.startswith("wrap_"):
        state = state and state.get(0)
    elif package.name != "arrow":  # whose state is the plain vector
        return Opaque("altrep", f"{package.name}::{name.name}", state)
    return state if isinstance(state, Opaque) else _vector(state)


def _vector(state: RObject | None) -> Vector:
    if not isinstance(state, Vector):
        raise DamageError("an ALTREP vector has no data")
    return state


def _sequence(name: str, state: Vector, stream: Stream) -> Vector:
    if state.type not in ("double", "integer") or len(state.values) != 3:
        raise DamageError("a sequence lacks its length, start or step")
    length, start, step = state.values.tolist()
    kind, dtype = _SEQUENCES[name]
    bound = -NA_INTEGER if kind == "integer" else math.inf
    ends = (start, start + (length - 1) * step)
    if not (length >= 0 and abs(step) == 1 and all(abs(end) < bound for end in ends)):
        raise DamageError("a sequence is out of range")
    stream.spend(int(length) * np.dtype(dtype).itemsize)
    values = np.arange(int(length), dtype=dtype)
    values *= dtype(step)
    values += dtype(start)
    return Vector(kind, values)


def _strings(numbers: Vector, stream: Stream) -> Vector:
    """`as.character` of numbers, which R puts off until they are looked at."""
    if numbers.type not in ("double", "integer"):
        raise DamageError("deferred text has no numbers")
    stream.spend(len(numbers.values) * _STRING_BYTES)
    spell = str if numbers.type == "integer" else _double_text
    plain = Vector(numbers.type, numbers.values).tolist()
    return Vector("character", [None if x is None else spell(x) for x in plain])


def _double_text(number: float) -> str:
    return "NaN" if math.isnan(number) else as_character(number)
