"""What pyport raises and what it warns of."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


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


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """List the distinct pyport warnings shown inside the block, which are still shown."""
    messages: list[str] = []
    with warnings.catch_warnings():
        # Python shows a warning once per line of code, but every run's report needs its own.
        warnings.simplefilter("always", PyportWarning, append=True)
        show = warnings.showwarning

        def record(message: Warning | str, category: type[Warning], *rest: Any, **kw: Any) -> None:
            if issubclass(category, PyportWarning):
                if str(message) in messages:
                    return
                messages.append(str(message))
            show(message, category, *rest, **kw)

        warnings.showwarning = record
        yield messages
