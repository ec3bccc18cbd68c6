"""How xgboost reads a parameter's number: in single precision, and not always to the nearest."""

import math
import re
from collections.abc import Mapping

import numpy as np

from pyport.errors import InputError

_NUMBER = re.compile(r"\s*([-+]?)(?=\.?\d)(\d{0,19})(?:\.(\d*))?(?:[eE]([-+]?\d{1,9}))?", re.ASCII)
_DECIMALS_READ, _LARGEST_POWER = 19, 38


def parse_single(text: str, name: str = "a parameter") -> np.float32:
    """The whole part and the fraction are rounded apart, and so is each step of the exponent."""
    if not (found := _NUMBER.fullmatch(text)):
        raise InputError(f"{name} must be a number, not {text}")
    sign, whole, fraction, exponent = found.groups("")
    fraction, power = fraction[:_DECIMALS_READ], int(exponent or 0)
    value = np.uint64(whole or 0).astype(np.float32)
    value += np.float32(float(fraction or 0) / float(10 ** len(fraction)))
    scale = np.float32(1)
    with np.errstate(all="ignore"):
        for factor in [1e8] * min(abs(power) // 8, 5) + [10] * (abs(power) % 8):
            scale *= np.float32(factor)
        value = value / scale if power < 0 else value * scale
    too_small = power == -_LARGEST_POWER and value < np.finfo(np.float32).tiny
    if abs(power) > _LARGEST_POWER or too_small or np.isinf(value):
        raise InputError(f"{name} is {text}, which single precision cannot hold; change it")
    return np.float32(-value if sign == "-" else value)


def single_parameter(
    text: Mapping[str, str], name: str, default: float, least: float = 0, most: float = math.inf
) -> np.float32:
    """A parameter's value as xgboost holds it, if it is in range."""
    value = parse_single(text[name], f"parameter {name}") if name in text else np.float32(default)
    if not least <= value <= most:
        limits = f"{least:g} or more" if most == math.inf else f"from {least:g} to {most:g}"
        raise InputError(f"parameter {name} must be {limits}, not {text[name]}")
    return value
