"""What every stored format is asked on opening: whether it is whole, and of a known version."""

import contextlib
import zipfile
from collections.abc import Iterator

from pyport.errors import InputError, PyportError

# What reading a structure that is not as it was written can raise.
_SYMPTOMS = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    RecursionError,
    EOFError,
    zipfile.BadZipFile,
)


def check_version(name: object, version: object, newest: int) -> None:
    """Refuse a format that is newer than this pyport. Call it inside `damage_reported`."""
    require(type(version) is int and version >= 1)
    if version > newest:  # type: ignore[operator]
        raise InputError(f"{name} has format version {version}; upgrade pyport to read it")


def require(condition: object) -> None:
    """State what a whole file satisfies, inside `damage_reported`."""
    if not condition:
        raise ValueError("the stored values are inconsistent")


@contextlib.contextmanager
def damage_reported(name: object, remedy: str) -> Iterator[None]:
    """Turn whatever goes wrong in reading a stored structure into one line that names it."""
    try:
        yield
    except PyportError:
        raise
    except _SYMPTOMS as error:
        raise InputError(f"{name} is damaged; {remedy}") from error
