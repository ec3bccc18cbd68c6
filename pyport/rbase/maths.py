"""R's logarithms, `exp` and `^` for a port, where a Series or a table stays one."""

from typing import Any

from pyport.rbase import elementary
from pyport.rbase.vectors import doubles, like, recycled, vector


def log(x: Any, base: float | None = None) -> Any:
    """`log(x, base)`, and so `log2` and `log10`."""
    return like(x, elementary.log(doubles(x), base))


def log1p(x: Any) -> Any:
    """`log1p(x)`."""
    return like(x, elementary.log1p(doubles(x)))


def exp(x: Any) -> Any:
    """`exp(x)`."""
    return like(x, elementary.exp(doubles(x)))


def expm1(x: Any) -> Any:
    """`expm1(x)`."""
    return like(x, elementary.expm1(doubles(x)))


def power(x: Any, y: Any) -> Any:
    """`x ^ y`, by position."""
    longer = max(x, y, key=lambda each: len(vector(each)) or float("inf"))
    sides = (doubles(recycled(vector(each), len(vector(longer)))) for each in (x, y))
    return like(longer, elementary.power(*sides))
