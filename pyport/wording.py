"""How messages and pages spell counts, lists and options."""

import contextlib
import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar

_ON_COMMAND_LINE: ContextVar[bool] = ContextVar("on_command_line", default=False)
_FLAGS = {"metrics": "--metric", "params": "--param", "python": "--r-python", "seconds": "--time"}
_OPPOSITES = {"maximize": "--minimize"}


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 row" or "1,460 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], limit: int = 5) -> str:
    """Such as "a, b, c, d, e and 3 more"."""
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more


def shown(text: str) -> str:
    """A cell on one short line."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def quantile_name(level: float) -> str:
    """The name of a column of predicted quantiles."""
    return f"q{level:.15g}"


def option(name: str, value: object = None) -> str:
    """An argument as its caller would give it: `unseen="missing"`, or `--unseen missing`."""
    if _ON_COMMAND_LINE.get():
        return shlex.join(as_flags(name, value))
    if value is None:
        return f"`{name}`"
    return f"{name}={value if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)}"


def flag_hint(name: str, value: object = None) -> str:
    """Such as " (--drop id)", for what a Python caller does without any argument."""
    return f" ({option(name, value)})" if _ON_COMMAND_LINE.get() else ""


def as_flags(name: str, value: object = None) -> list[str]:
    """The words of a command line that give an argument this value."""
    flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
    if value is None or value is True:
        return [flag]
    if value is False:
        return [_OPPOSITES.get(name, "--no-" + flag[2:])]
    if isinstance(value, Mapping):
        value = [f"{key}={item}" for key, item in value.items()]
    values = value if isinstance(value, list | tuple) else [value]
    return [word for item in values for word in (flag, str(item))]


@contextlib.contextmanager
def options_as_flags() -> Iterator[None]:
    """Inside the block, messages speak to someone at the command line."""
    token = _ON_COMMAND_LINE.set(True)
    try:
        yield
    finally:
        _ON_COMMAND_LINE.reset(token)
