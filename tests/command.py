"""The `pyport` command, called as from a shell."""

import pytest

from pyport.cli import main


def exit_code(*arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return stop.value.code


def assert_refused(capsys, message, *arguments):
    """Exit code 2, and one line that names the cause."""
    capsys.readouterr()
    assert exit_code(*arguments) == 2
    (line,) = (x for x in capsys.readouterr().err.splitlines() if not x.startswith("note: "))
    assert line.startswith("error: ")
    assert message in line
