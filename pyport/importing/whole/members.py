"""The small things that every package's objects are made of."""

import math
from collections.abc import Iterator
from typing import Any

from pyport.design.plan import Plan
from pyport.design.terms import Column, Unknown
from pyport.errors import NotPortedError
from pyport.rbase.factors import LOGICAL_LEVELS
from pyport.rds import Call, RObject, Symbol

_UTC = ("UTC", "GMT", "Etc/UTC")


def value(found: RObject | None, default: Any = None) -> Any:
    """A vector's only element, or the default for NULL."""
    return default if found is None else found.item()


def texts(found: RObject | None) -> tuple[str, ...]:
    elements = found.tolist() if found else []
    if None in elements:
        raise NotPortedError("a factor with NA as a level is not ported; give that level a name")
    return tuple(map(str, elements))


def numbers(found: RObject | None) -> list[float]:
    """The elements of a vector, or of a list of single numbers."""
    elements = found.tolist() if found else []
    plain = (x.item() if isinstance(x, RObject) else x for x in elements)
    return [math.nan if x is None else float(x) for x in plain]


def by_name(found: RObject | None) -> dict[str, float]:
    return dict(zip(found.names if found else (), numbers(found), strict=True))


def members(found: RObject | None) -> Iterator[tuple[str, RObject]]:
    """A list's members that are not NULL."""
    return ((name, member) for name, member in (found.items() if found else ()) if member)


def unbundled(found: RObject) -> RObject:
    """What a bundle holds. Its function that would unpack it is never run."""
    return found["object"] if found.inherits("bundle") else found


def code_in(code: RObject | None) -> Iterator[RObject]:
    """Every call, symbol and constant in some code, but for the functions that are called."""
    waiting = [code]
    while waiting:
        if part := waiting.pop():
            yield part
            waiting += reversed(part.arguments) if isinstance(part, Call) else ()


def symbols_in(code: RObject | None) -> list[str]:
    return list(dict.fromkeys(part.name for part in code_in(code) if isinstance(part, Symbol)))


def read_like(plan: Plan, name: str, prototype: RObject, unseen: Unknown = "refused") -> None:
    """Add a raw column of the type of this vector."""
    if prototype.inherits("factor") or prototype.type == "character":
        found = prototype.attr("levels")
        read_factor(plan, name, found, prototype.inherits("ordered"), unseen)
    elif prototype.type == "logical":
        plan.read(Column(name, "logical", LOGICAL_LEVELS), integer=True)
    elif prototype.inherits("Date"):
        plan.read(Column(name, "date"))
    elif prototype.inherits("POSIXct"):
        plan.read(Column(name, "datetime"))
        if (zone := next(iter(texts(prototype.attr("tzone"))), "")) not in _UTC:
            plan.refuse(name, f"a timestamp in {zone or 'the local time zone'}, not in UTC")
    else:
        plan.read(Column(name, "numeric"), integer=prototype.type == "integer")
        special = prototype.inherits("difftime", "integer64") or prototype.attr("dim")
        if special or prototype.type not in ("integer", "double"):
            plan.refuse(name, f"a {'matrix' if prototype.attr('dim') else prototype.kind}")


def read_factor(
    plan: Plan, name: str, levels: RObject | None, ordered: bool, unseen: Unknown
) -> None:
    found = levels.tolist() if levels else []
    known = tuple(dict.fromkeys(str(level) for level in found if level is not None))
    plan.read(Column(name, "text", known, unseen=unseen), ordered=ordered)
    if None in found:
        plan.refuse(name, "a factor with NA as a level")
