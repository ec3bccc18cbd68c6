"""R's `optimize`, which is Brent's method. It stops early, so its path decides the answer."""

import math
import sys
from collections.abc import Callable
from typing import NamedTuple

_GOLDEN = (3 - math.sqrt(5)) * 0.5
_RELATIVE = math.sqrt(sys.float_info.epsilon)


class _Point(NamedTuple):
    x: float
    y: float


def minimum(function: Callable[[float], float], low: float, high: float, tol: float) -> float:
    """`optimize(function, c(low, high), tol = tol)$minimum`."""

    def at(x: float) -> _Point:
        y = float(function(x))
        return _Point(x, y if math.isfinite(y) else sys.float_info.max)

    best = second = third = at(low + _GOLDEN * (high - low))
    step = earlier = 0.0
    while True:
        middle, least = (low + high) * 0.5, _RELATIVE * abs(best.x) + tol / 3
        if abs(best.x - middle) <= 2 * least - (high - low) * 0.5:
            return best.x
        p = q = limit = 0.0
        if abs(earlier) > least:
            (p, q), limit, earlier = _to_vertex(best, second, third), earlier, step
        if abs(p) >= abs(q * 0.5 * limit) or p <= q * (low - best.x) or p >= q * (high - best.x):
            earlier = (high if best.x < middle else low) - best.x
            step = _GOLDEN * earlier
        else:
            step = p / q if q else math.nan
            if best.x + step - low < 2 * least or high - (best.x + step) < 2 * least:
                step = least if best.x < middle else -least
        new = at(best.x + (step if abs(step) >= least else least if step > 0 else -least))
        if new.y <= best.y:
            low, high = (low, best.x) if new.x < best.x else (best.x, high)
            best, second, third = new, best, second
            continue
        low, high = (new.x, high) if new.x < best.x else (low, new.x)
        if new.y <= second.y or second.x == best.x:
            second, third = new, second
        elif new.y <= third.y or third.x in (best.x, second.x):
            third = new


def _to_vertex(a: _Point, b: _Point, c: _Point) -> tuple[float, float]:
    """The way from `a` to the vertex of the parabola through all three, as a fraction."""
    one, other = (a.x - b.x) * (a.y - c.y), (a.x - c.x) * (a.y - b.y)
    above, below = (a.x - c.x) * other - (a.x - b.x) * one, (other - one) * 2
    return (-above, below) if below > 0 else (above, -below)
