"""The options of every command that turns a table into a matrix."""

import functools
from collections.abc import Callable
from typing import Any

import click

_OPTIONS = (
    click.option(
        "--encoder",
        type=click.Choice(["one-hot", "sparse.model.matrix", "model.matrix", "data.matrix"]),
        default="one-hot",
        show_default=True,
        help="The R call that builds the matrix. one-hot is sparse, with a column for every level.",
    ),
    click.option(
        "--formula",
        metavar="TEXT",
        help="An R formula, such as 'y ~ . - id + a:b'.  [default: ~ . - 1]",
    ),
    click.option(
        "--na-action",
        type=click.Choice(["omit", "pass"]),
        help="Drop or keep rows with missing values.  "
        "[default: omit for sparse.model.matrix and model.matrix, otherwise pass]",
    ),
    click.option(
        "--collation",
        type=click.Choice(["icu", "bytes"]),
        default="icu",
        show_default=True,
        help="The order of factor levels: as in most of R's locales, or as under LC_ALL=C.",
    ),
    click.option(
        "--strings-as-factors/--no-strings-as-factors",
        default=True,
        help="Take levels from all rows (the default), or from those that remain after omitting.",
    ),
)
_FIELDS = ("encoder", "formula", "na_action", "collation", "strings_as_factors")


def encode_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the encoding options to a command, which gets them as `encode: EncodeOptions`."""

    @functools.wraps(command)
    def with_encode(*args: Any, **kwargs: Any) -> Any:
        from pyport.design import EncodeOptions

        encode = EncodeOptions(**{field: kwargs.pop(field) for field in _FIELDS})
        return command(*args, encode=encode, **kwargs)

    decorated: Callable[..., Any] = with_encode
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
