"""Run `pyport verify` in this process."""

from typing import NamedTuple

import pytest

from pyport.cli import main


class Result(NamedTuple):
    code: int
    out: str
    err: str


def verify(capsys, *arguments):
    with pytest.raises(SystemExit) as ending:
        main(["verify", *map(str, arguments)])
    return Result(ending.value.code, *capsys.readouterr())
