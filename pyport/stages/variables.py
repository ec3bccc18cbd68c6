"""The values that a script's variables took."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True, eq=False)
class Variable:
    """One variable, as one statement left it.

    Attributes:
        name: R's name for it.
        statement: The position of that statement among the recording's, from 0.
        kind: What it holds.
        value: A table is a DataFrame, without any column that is a list, and a vector is a Series.
            Both have R's types as pyport's readers give them. A dense matrix is a DataFrame of
            doubles, and a sparse one a `csc_array`. It is `None` if it could not be kept.
        function: The script's function of which it is a local variable, or "" for a global one.
        columns: A matrix's column names, if it has any.
    """

    name: str
    statement: int
    kind: Literal["table", "matrix", "vector"]
    value: Any = field(repr=False)
    function: str = ""
    columns: tuple[str, ...] = field(default=(), repr=False)
