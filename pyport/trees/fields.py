"""The members of a model's document, each checked for its type before it is used."""

import array
import json
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pyport.trees.nodes import Positions, Singles
from pyport.trees.ubjson import DamageError

T = TypeVar("T")


class LimitError(DamageError):
    """A size that no working model has, and that would take too much memory or time."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise DamageError(problem)


def within_limit(size: int, limit: int, unit: str) -> int:
    if size > limit:
        raise LimitError(f"it has {size:,} {unit}, and the limit is {limit:,}")
    return size


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError as error:
        raise DamageError("its JSON nests too deeply") from error
    except ValueError as error:
        raise DamageError(f"its JSON is broken: {error}") from error


def member(parent: Any, key: str, kind: type[T], default: T | None = None) -> T:
    """`parent[key]`, which must be of this kind, and must be there unless it has a default."""
    value = parent.get(key, default) if isinstance(parent, dict) else None
    if value is None or not isinstance(value, kind):
        raise DamageError(f"it has no valid {key}")
    return value


def count(parent: Any, key: str, default: int | None = None) -> int:
    """A parameter that is a whole number, which xgboost writes as text."""
    text = member(parent, key, str, None if default is None else str(default))
    require(text.isdecimal() and len(text) < 19, f"its {key} is not a count")
    return int(text)


def texts(parent: Any, key: str) -> tuple[str, ...]:
    values = member(parent, key, list, [])
    require(all(isinstance(value, str) for value in values), f"its {key} are not text")
    return tuple(values)


def numbers(parent: Any, key: str, *, whole: bool) -> NDArray[Any]:
    """An array from either JSON or UBJSON, in the precision and byte order that it came in."""
    values = member(parent, key, object)
    if isinstance(values, np.ndarray) and not (whole and values.dtype.kind == "f"):
        return values
    try:
        return np.array(array.array("q" if whole else "d", member(parent, key, list)))
    except (TypeError, OverflowError) as error:
        raise DamageError(f"it has no valid {key}") from error


def integers(parent: Any, key: str) -> Positions:
    return numbers(parent, key, whole=True).astype(np.int64)


def singles(parent: Any, key: str) -> Singles:
    return numbers(parent, key, whole=False).astype(np.float32)
