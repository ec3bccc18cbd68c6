"""Wording that the reader's warnings and errors share."""

import shlex
import warnings

from pyport.errors import AssumptionWarning, PyportWarning


def assume(message: str) -> None:
    """Say how untidy input was understood."""
    warnings.warn(message, AssumptionWarning, stacklevel=3)


def caution(message: str) -> None:
    """Say that R's result, which is also ours, is probably not what the file means."""
    warnings.warn(message, PyportWarning, stacklevel=3)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown(text: str) -> str:
    """A cell on one short line."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def flag(name: str, value: str) -> str:
    """An option as it would be typed in a shell."""
    return f"--{name} {shlex.quote(value)}"
