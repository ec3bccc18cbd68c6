"""What pyport raises and what it warns of."""

import inspect
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import get_args


class PyportError(Exception):
    """Base of every error pyport raises. The message is one line: the cause, then the remedy."""


class InputError(PyportError, ValueError):
    """Data, settings or a stored file that cannot be used."""


class NotPortedError(InputError):
    """R takes this input, but pyport cannot give R's answer for it."""


class MissingComponentError(PyportError, ImportError):
    """An optional package or the R environment is not available."""


class RError(PyportError):
    """R stopped with an error, crashed or ran out of time."""


class PyportWarning(UserWarning):
    """The work went on, but its result may not be what the user meant."""


class AssumptionWarning(PyportWarning):
    """The input was untidy, and pyport says how it was understood."""


class ParityWarning(PyportWarning):
    """The result may differ from R's."""


# `warnings.catch_warnings` changes the whole process, whereas each thread has its own of these.
_RECORDS: ContextVar[tuple[list[str], ...]] = ContextVar("records", default=())
_MUTED: ContextVar[bool] = ContextVar("muted", default=False)


def warn(message: str, category: type[PyportWarning] = PyportWarning) -> None:
    """Issue a warning, at the line of the user's code that led to it."""
    records = _RECORDS.get()
    if _MUTED.get() or (records and message in records[0]):
        return
    for messages in records:
        messages.append(message)
    stack = traceback.walk_stack(inspect.currentframe())
    packages = (frame.f_globals.get("__name__", "").split(".")[0] for frame, _ in stack)
    outside = (n for n, name in enumerate(packages, 1) if name not in ("pyport", "contextlib"))
    warnings.warn(message, category, stacklevel=next(outside, 1))


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """List the distinct warnings that this thread issues inside the block. Each is shown once."""
    messages: list[str] = []
    token = _RECORDS.set((*_RECORDS.get(), messages))
    try:
        yield messages
    finally:
        _RECORDS.reset(token)


@contextmanager
def muted_warnings() -> Iterator[None]:
    """Issue no warning inside the block, whose work is a trial or is done again later."""
    token = _MUTED.set(True)
    try:
        yield
    finally:
        _MUTED.reset(token)


def check_choice(name: str, value: object, choices: object) -> None:
    """Refuse a value that is not one of a `Literal` type's."""
    if value not in get_args(choices):
        raise InputError(f"unknown {name} {value!r}; use one of {', '.join(get_args(choices))}")
