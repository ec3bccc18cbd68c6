"""Arithmetic on a row's numbers, held as data, and computed as R computes it.

An expression is a number, a column's name, or a tuple of a function's name and its arguments.
The functions are those of the table below and no others. A logical is 0, 1 or NaN.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from pyport.design import calendar
from pyport.design.assembly import Values
from pyport.rbase import elementary

Expression: TypeAlias = float | str | tuple[Any, ...]

MAX_DEPTH = 100

_MAX_INTEGER = 2**31 - 1
_NEAR_ZERO = 0.001


def _comparison(compare: np.ufunc) -> Callable[[Any, Any], Any]:
    return lambda x, y: np.where(np.isnan(x) | np.isnan(y), np.nan, compare(x, y))


def _and(x: Any, y: Any) -> Any:
    return np.where((x == 0) | (y == 0), 0.0, np.abs(np.sign(x) * np.sign(y)))


def _not(x: Any) -> Any:
    return 1 - np.abs(np.sign(x))


def _yeo_johnson(x: Any, power: Any) -> Any:
    negative = x < 0
    size, power = np.abs(x) + 1, np.where(negative, 2 - power, power)
    result = (elementary.power(size, power) - 1) / power
    if (flat := np.abs(power) < _NEAR_ZERO).any():
        result = np.where(flat, elementary.log(size), result)
    return np.where(negative, -result, result)


# By name and number of arguments.
FUNCTIONS: dict[tuple[str, int], Callable[..., Any]] = {
    ("+", 2): np.add,
    ("-", 2): np.subtract,
    ("*", 2): np.multiply,
    ("/", 2): np.divide,
    ("^", 2): elementary.power,
    ("-", 1): np.negative,
    ("abs", 1): np.abs,
    ("sign", 1): np.sign,
    ("floor", 1): np.floor,
    ("ceiling", 1): np.ceil,
    ("sqrt", 1): np.sqrt,
    ("exp", 1): elementary.exp,
    ("log", 1): elementary.log,
    ("log", 2): elementary.log,
    ("log1p", 1): elementary.log1p,
    ("pmin", 2): np.minimum,
    ("pmax", 2): np.maximum,
    ("<", 2): _comparison(np.less),
    ("<=", 2): _comparison(np.less_equal),
    (">", 2): _comparison(np.greater),
    (">=", 2): _comparison(np.greater_equal),
    ("==", 2): _comparison(np.equal),
    ("!=", 2): _comparison(np.not_equal),
    ("!", 1): _not,
    ("&", 2): _and,
    ("|", 2): lambda x, y: _not(_and(_not(x), _not(y))),
    ("is.na", 1): lambda x: np.isnan(x).astype(np.float64),
    ("ifelse", 3): lambda test, yes, no: np.where(np.isnan(test), test, np.where(test, yes, no)),
    ("coalesce", 2): lambda x, y: np.where(np.isnan(x), y, x),
    ("as.integer", 1): lambda x: np.where(np.abs(x) < _MAX_INTEGER + 1, np.trunc(x) + 0.0, np.nan),
    ("yeo_johnson", 2): _yeo_johnson,
    ("decimal_date", 1): calendar.decimal_date,
    **{(name, 1): part for name, part in calendar.PARTS.items()},
}


def compiled(expression: Expression, depth: int = 0) -> Callable[[Values], Any]:
    """The function from a table's values to the expression's. A malformed one is a ValueError."""
    if isinstance(expression, str):
        return operator.itemgetter(expression)
    if isinstance(expression, float):
        number = np.array(expression)  # NumPy would otherwise make this array at every call
        return lambda values: number
    name, *arguments = expression
    if depth > MAX_DEPTH or (name, len(arguments)) not in FUNCTIONS:
        raise ValueError(f"malformed call of {name!r}")
    function = FUNCTIONS[name, len(arguments)]
    parts = [compiled(argument, depth + 1) for argument in arguments]
    if len(parts) == 2:
        left, right = parts
        return lambda values: function(left(values), right(values))
    return lambda values: function(*[part(values) for part in parts])


def parts_of(expression: Expression) -> Iterator[Expression]:
    """The expression and all that it is made of."""
    yield expression
    if isinstance(expression, tuple):
        for argument in expression[1:]:
            yield from parts_of(argument)


def columns_in(expression: Expression) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part for part in parts_of(expression) if isinstance(part, str)))
