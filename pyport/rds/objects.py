"""R's objects as plain data. `NULL` is `None`, and nothing here can be evaluated."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

import numpy as np

from pyport.errors import InputError
from pyport.rbase.kinds import NA_INTEGER


@dataclass(eq=False, repr=False, slots=True)
class RObject:
    """What every object has: R's `typeof`, and attributes, which are an S4 object's slots too."""

    type: str
    attributes: dict[str, RObject | None] = field(default_factory=dict, kw_only=True)

    def attr(self, name: str) -> RObject | None:
        return self.attributes.get(name)

    @property
    def classes(self) -> list[str]:
        """The `class` attribute, which plain vectors lack."""
        return self._text("class")

    def inherits(self, *classes: str) -> bool:
        return any(name in classes for name in self.classes)

    @property
    def names(self) -> list[str]:
        """The names of the elements, with "" for a missing one; empty if there are none."""
        return self._text("names")

    def items(self) -> list[tuple[str, RObject | None]]:
        """The members of a list or an environment, or a call's arguments, with their names."""
        return []

    def get(self, *path: str | int) -> RObject | None:
        """`x[["a"]][["b"]]`, or None where a step is absent. Positions count from 0."""
        found: RObject | None = self
        for step in path:
            members = found.items() if found else []
            matches = (item for k, (name, item) in enumerate(members) if step in (k, name))
            found = next(matches, None)
        return found

    def __getitem__(self, step: str | int) -> RObject:
        """Like `get`, for a member that has to be there."""
        found = self.get(step)
        if found is None:
            raise InputError(f"the saved {self.kind} has no {step!r}")
        return found

    # Without this, Python would iterate through `__getitem__` and stop only at an error.
    __iter__ = None

    def tolist(self) -> list[Any]:
        """A vector's elements as Python's, with None for NA. A factor gives its labels."""
        raise InputError(f"the file has a {self.kind} where a vector is needed")

    def item(self) -> Any:
        """The only element of a vector."""
        elements = self.tolist()
        if len(elements) != 1:
            raise InputError(f"the file has {len(elements):,} values where one is needed")
        return elements[0]

    @property
    def kind(self) -> str:
        """What to call this in a message: its class, or else its type."""
        return next(iter(self.classes), self.type)

    def __repr__(self) -> str:
        names = [name for name, _ in self.items() if name]
        return f"<R {self.kind}{': ' if names else ''}{', '.join(names)}>"

    def _text(self, attribute: str) -> list[str]:
        found = self.attr(attribute)
        if isinstance(found, Vector) and found.type == "character":
            return [text or "" for text in found.values]
        return []


@dataclass(eq=False, repr=False, slots=True)
class Vector(RObject):
    """An atomic vector or a list.

    `values` is an int32 array for "logical" and "integer", in which NA is `NA_INTEGER`; a float64
    or complex128 array for "double" and "complex"; `bytes` for "raw"; a list of `str` or None for
    "character"; and a list of objects for "list", "pairlist" and "expression".
    """

    values: Any

    @property
    def is_list(self) -> bool:
        return self.type in ("list", "pairlist", "expression")

    def items(self) -> list[tuple[str, RObject | None]]:
        return _named(self.names, self.values) if self.is_list else []

    def tolist(self) -> list[Any]:
        if not isinstance(self.values, np.ndarray):
            return list(self.values)
        elements = self.values.tolist()
        if self.type == "double":
            return [None if na else x for x, na in zip(elements, is_na(self.values), strict=True)]
        if self.type == "logical":
            return [None if x == NA_INTEGER else x != 0 for x in elements]
        if self.inherits("factor"):
            levels = self.levels
            return [None if x == NA_INTEGER else levels[x - 1] for x in elements]
        return [None if x == NA_INTEGER else x for x in elements]

    @property
    def levels(self) -> list[str | None]:
        """A factor's levels, which are checked to cover its codes."""
        levels = self.attr("levels")
        if self.type == "integer" and isinstance(levels, Vector) and levels.type == "character":
            codes = self.values[self.values != NA_INTEGER]
            if ((codes >= 1) & (codes <= len(levels.values))).all():
                return list(levels.values)
        raise InputError("the file has a malformed factor")

    def __repr__(self) -> str:
        if self.is_list and self.names:
            return RObject.__repr__(self)
        start = "" if self.is_list else f": {self.values[:6]!r}"
        return f"<R {self.kind} of {len(self.values):,}{start}>"


@dataclass(eq=False, repr=False, slots=True)
class Symbol(RObject):
    """A name in code. An argument that is left out, as in `x[, 1]`, is the empty name."""

    name: str

    def __repr__(self) -> str:
        return f"<R symbol {self.name}>"


@dataclass(eq=False, repr=False, slots=True)
class Call(RObject):
    """Code, such as a formula: `y ~ x` calls the symbol `~` with two arguments."""

    function: RObject | None
    arguments: list[RObject | None]
    tags: list[str]

    @property
    def name(self) -> str | None:
        """The function's name, if it is called by one."""
        return self.function.name if isinstance(self.function, Symbol) else None

    @property
    def names(self) -> list[str]:
        return self.tags if any(self.tags) else []

    def items(self) -> list[tuple[str, RObject | None]]:
        return _named(self.tags, self.arguments)

    def __repr__(self) -> str:
        return f"<R call of {self.name} with {len(self.arguments)} arguments>"


@dataclass(eq=False, repr=False, slots=True)
class Environment(RObject):
    """Variables by name. It is shared by all that refer to it, and may contain itself.

    R saves a package's or its own environment by `name` alone, such as "R_GlobalEnv" or
    "namespace:stats". An argument that was already evaluated stands as its value.
    """

    name: str | None = None
    variables: dict[str, RObject | None] = field(default_factory=dict)
    parent: RObject | None = None

    @property
    def names(self) -> list[str]:
        return list(self.variables)

    def items(self) -> list[tuple[str, RObject | None]]:
        return list(self.variables.items())


@dataclass(eq=False, repr=False, slots=True)
class Closure(RObject):
    """A function. The body of a compiled one is the code that it was compiled from."""

    formals: RObject | None
    body: RObject | None
    environment: RObject | None


@dataclass(eq=False, repr=False, slots=True)
class Opaque(RObject):
    """An object with no data of a common form.

    Its type is "S4", whose slots are its attributes; "externalptr" or "weakref"; "builtin" or
    "special", with a `name`; "promise", whose `state` is code that has yet to run; or "altrep",
    a vector that only its package can rebuild from `state`, with a `name` of "package::class".
    """

    name: str | None = None
    state: RObject | None = None


def is_na(doubles: np.ndarray) -> np.ndarray:
    """Where doubles are NA, as against any other NaN: R marks NA by 1954 in the low word."""
    return np.isnan(doubles) & (doubles.view(np.uint64) & 0xFFFFFFFF == 1954)


def _named(names: list[str], members: list[Any]) -> list[tuple[str, RObject | None]]:
    return list(zip_longest(names[: len(members)], members, fillvalue=""))  # type: ignore[arg-type]
