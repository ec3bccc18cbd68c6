"""Child processes that never outlive their work."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from pyport.files import StrPath

# The child imports what its parent does, wherever it runs and however pyport was installed.
_CALL = """
import sys
module, function, count, *rest = sys.argv[1:]
sys.path[:], sys.argv[1:] = rest[: int(count)], rest[int(count) :]
getattr(__import__(module, fromlist=[function]), function)()
"""


def python_command(module: str, function: str, *arguments: StrPath) -> list[StrPath]:
    """The command that calls a function in a new Python, with `arguments` as `sys.argv[1:]`."""
    path = [os.path.abspath(folder) for folder in sys.path]  # noqa: PTH100
    return [sys.executable, "-c", _CALL, module, function, str(len(path)), *path, *arguments]


def start(command: Sequence[StrPath], **options: Any) -> subprocess.Popen[bytes]:
    """`subprocess.Popen`, in a group of its own, so that Ctrl-C is for the parent to handle."""
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(command, start_new_session=True, **options)


def kill(process: subprocess.Popen[bytes]) -> None:
    """End a process that `start` made, and whatever it started."""
    if sys.platform == "win32":
        command = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
        subprocess.run(command, capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def release(process: subprocess.Popen[bytes]) -> None:
    """Close the pipes of a process that has ended."""
    with contextlib.suppress(BrokenPipeError), process:
        pass
