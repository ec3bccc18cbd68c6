"""The JSON form of frozen steps. Reading checks each field's type, and binding checks the rest."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

from pyport.design.expressions import MAX_DEPTH, Expression
from pyport.design.steps import Complete, Compute, Indicators, Label, Match, Recode, Score, Step
from pyport.stored import require

_STEPS: dict[str, type[Step]] = {
    "compute": Compute,
    "match": Match,
    "label": Label,
    "recode": Recode,
    "score": Score,
    "indicators": Indicators,
    "complete": Complete,
}
_NAMES = {kind: name for name, kind in _STEPS.items()}


def step_document(step: Step) -> dict[str, Any]:
    fields = {field.name: _plain(getattr(step, field.name)) for field in dataclasses.fields(step)}
    return {"step": _NAMES[type(step)]} | {k: v for k, v in fields.items() if v is not None}


def read_step(document: dict[str, Any]) -> Step:
    """The step in a document. Call it inside `damage_reported`."""
    kind = _STEPS[document["step"]]
    one = _number if kind is Score else _text
    readers: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(("name", "source"), _text),
        **dict.fromkeys(("names", "levels", "kept"), _several(_text)),
        **dict.fromkeys(("values", "scores"), _several(_number)),
        **dict.fromkeys(("others", "missing"), one),
        "expression": _expression,
    }
    return kind(**{key: readers[key](item) for key, item in document.items() if key != "step"})


def _plain(item: object) -> object:
    if isinstance(item, tuple):
        return list(map(_plain, item))
    # JSON has no NaN, which is the mean of a column that was all NA, and no infinity.
    return {"number": str(item)} if isinstance(item, float) and not math.isfinite(item) else item


def _text(item: Any) -> str:
    require(isinstance(item, str))
    return str(item)


def _number(item: Any) -> float:
    require(isinstance(item, float) or item["number"] in ("nan", "inf", "-inf"))
    return item if isinstance(item, float) else float(item["number"])


def _several(read: Callable[[Any], Any]) -> Callable[[Any], tuple[Any, ...]]:
    def each(items: Any) -> tuple[Any, ...]:
        require(isinstance(items, list))
        return tuple(map(read, items))

    return each


def _expression(item: Any, depth: int = 0) -> Expression:
    require(depth <= MAX_DEPTH)
    if isinstance(item, list):
        return (_text(item[0]), *(_expression(argument, depth + 1) for argument in item[1:]))
    return item if isinstance(item, str) else _number(item)
