"""Binomial deviates as R draws them: by inversion for a mean below 30, and otherwise by BTPE.

BTPE is from Kachitvichyanukul and Schmeiser, "Binomial random variate generation" (CACM 31, 1988).
"""

import math
from collections.abc import Callable

Uniform = Callable[[], float]


def draw_binomial(n: int, chance: float, uniform: Uniform) -> int:
    if n == 0 or chance in (0, 1):
        return int(n * chance)  # R draws nothing
    p = min(chance, 1 - chance)
    count = (_by_inversion if n * p < 30 else _by_btpe)(n, p, uniform)
    return n - count if chance > 0.5 else count


def _by_inversion(n: int, p: float, uniform: Uniform) -> int:
    odds, first = p / (1 - p), (1 - p) ** n
    while True:
        u, mass = uniform(), first
        for count in range(111):
            if u < mass:
                return count
            u -= mass
            mass *= odds * (n + 1) / (count + 1) - odds


def _by_btpe(n: int, p: float, uniform: Uniform) -> int:
    """Draw from a triangle, two parallelograms and two exponential tails, and reject the excess."""
    centre, variance = n * p + p, n * p * (1 - p)
    mode = int(centre)
    triangle, middle = int(2.195 * math.sqrt(variance) - 4.6 * (1 - p)) + 0.5, mode + 0.5
    left, right, height = middle - triangle, middle + triangle, 0.134 + 20.5 / (15.3 + mode)
    slopes = (centre - left) / (centre - left * p), (right - centre) / (right * (1 - p))
    left_rate, right_rate = (slope * (1 + 0.5 * slope) for slope in slopes)
    body = triangle * (1 + height + height)
    with_left = body + height / left_rate
    whole = with_left + height / right_rate
    while True:
        u, v = uniform() * whole, uniform()
        if u <= triangle:
            return int(middle - triangle * v + u)
        if u <= body:
            x = left + (u - triangle) / height
            count, v = int(x), v * height + 1 - abs(middle - x) / triangle
            if not 0 < v <= 1:
                continue
        elif u > with_left:
            count, v = int(right - math.log(v) / right_rate), v * (u - with_left) * right_rate
        else:
            count, v = int(left + math.log(v) / left_rate), v * (u - body) * left_rate
        if 0 <= count <= n and _is_under_curve(count, v, n, p, mode):
            return count


def _is_under_curve(count: int, v: float, n: int, p: float, mode: int) -> bool:
    """Whether `v` is at most the chance of `count` over that of the mode."""
    q, k, variance = 1 - p, abs(count - mode), n * p * (1 - p)
    if k <= 20 or k >= variance / 2 - 1:
        ratio = 1.0
        for i in range(min(mode, count) + 1, max(mode, count) + 1):
            step = p / q * (n + 1) / i - p / q
            ratio = ratio * step if mode < count else ratio / step
        return v <= ratio
    slack = k / variance * ((k * (k / 3 + 0.625) + 0.1666666666666) / variance + 0.5)
    normal, log_v = -k * k / (2 * variance), math.log(v)
    if not normal - slack <= log_v <= normal + slack:
        return log_v < normal - slack
    x, f, z, w = count + 1, mode + 1, n + 1 - mode, n - count + 1
    bound = (mode + 0.5) * math.log(f / x) + (n - mode + 0.5) * math.log(z / w)
    bound += (count - mode) * math.log(w * p / (x * q))
    return log_v <= bound + sum(map(_stirling_correction, (f, z, x, w)))


def _stirling_correction(x: float) -> float:
    square = x * x
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320
