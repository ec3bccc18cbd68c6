"""A live R process, reached through rpy2 in a worker."""

import contextlib
import os
import select
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

import r_reference
from pyport import processes
from pyport.errors import MissingComponentError, RError
from pyport.files import StrPath
from pyport.rbase.kinds import NA_INTEGER
from pyport.rbase.releases import DEFAULT_RELEASE
from pyport.rsession.environment import pinned_environment
from r_reference import wire

REFERENCE_FOLDER = Path(r_reference.__file__).parent

# The limit also caps a script's own `nthread`.
_ONE_THREAD = {"OMP_THREAD_LIMIT": "1", "OMP_NUM_THREADS": "1"}

# Only r_reference is put on the worker's path: the folder around it may hold another Python's
# NumPy, which rpy2 would import.
_START_WORKER = """
import sys
sys.path[:] = filter(None, sys.path)  # without the working folder
import runpy, types
package = sys.modules["r_reference"] = types.ModuleType("r_reference")
package.__path__ = [sys.argv.pop(1)]
runpy.run_module("r_reference.worker", run_name="__main__")
"""


class RSession:
    """One R process. Use it as a context manager, so that it never outlives its work.

    By default it is the pinned R for `r_xgboost`, in a UTF-8 locale with ICU's root collation.
    `python` names an interpreter whose rpy2 finds the user's own R, left in the user's locale.
    R runs on one thread unless `all_cores`, since the last bits of its metrics depend on how
    many threads sum them.
    """

    def __init__(
        self,
        r_xgboost: str = DEFAULT_RELEASE,
        *,
        python: StrPath | None = None,
        all_cores: bool = False,
    ) -> None:
        self.r_xgboost = r_xgboost
        environment = dict(os.environ)
        pinned = python is None
        if python is None:
            prefix = pinned_environment(r_xgboost)
            python, environment = prefix / "bin" / "python", _isolated(prefix)
        if all_cores:
            environment = {k: v for k, v in environment.items() if k not in _ONE_THREAD}
        else:
            environment |= _ONE_THREAD
        self._scratch = tempfile.TemporaryDirectory(prefix="pyport-r-")
        self._console = Path(self._scratch.name, "console")
        environment["TMPDIR"] = self._scratch.name
        lifeline, self._lifeline = os.pipe()
        command = [python, "-c", _START_WORKER, REFERENCE_FOLDER, str(lifeline)]
        try:
            with self._console.open("wb") as console:
                self._process = processes.start(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=console,
                    env=environment,
                    pass_fds=[lifeline],
                )
        except OSError as error:
            os.close(self._lifeline)
            self._scratch.cleanup()
            raise MissingComponentError(f"cannot start {python}: {error.strerror}") from error
        finally:
            os.close(lifeline)
        try:
            self.eval('if (pinned) icuSetCollate(locale = "root")', pinned=pinned)
        except RError as error:
            self.close()
            remedy = f"delete {prefix} to reinstall it" if pinned else "it needs rpy2, and R"
            raise MissingComponentError(f"{python} could not start R: {error}; {remedy}") from error

    def eval(self, code: str, /, *, timeout: float | None = None, **variables: object) -> Any:
        """Evaluate `code` with `variables` in scope, and return its last value.

        Doubles, integers and logicals cross as float64, int32 and bool arrays, bit for bit
        (a logical with NA as int32, in which NA is `NA_INTEGER`). Text crosses as a list of
        `str` or `None`, raw as `bytes`, a named list as a dict and any other list as a list.
        Attributes other than a list's names stay behind.
        """
        requests, replies = self._process.stdin, self._process.stdout
        if requests is None or replies is None or requests.closed:
            raise RError("this R session is closed")
        blocks: list[bytes] = []
        request = {"code": code, "variables": _encode(variables, blocks)}
        try:
            wire.send(requests, request, blocks)
            if not select.select([replies], [], [], timeout and min(timeout, 1e8))[0]:
                raise RError(f"R did not finish within {timeout:g} seconds and was stopped")
            reply, blocks = wire.receive(replies)
        except (EOFError, BrokenPipeError) as error:
            raise RError(self._crash_report()) from error
        except BaseException:
            self.close()
            raise
        result = _decode(reply["result"], blocks)
        if "error" in result:
            raise RError("R stopped: " + one_line(" ".join(result["error"])))
        return result["value"]

    def source(self, script: str) -> None:
        """Load one of the scripts in `r_reference`."""
        self.eval('source(path, encoding = "UTF-8"); NULL', path=REFERENCE_FOLDER / script)

    def console(self) -> str:
        """Everything that R has printed so far."""
        return self._console.read_text("utf-8", errors="replace")

    def close(self) -> None:
        """End R and whatever it started."""
        if self._process.stdin is None or self._process.stdin.closed:
            return
        processes.kill(self._process)
        processes.release(self._process)
        os.close(self._lifeline)
        self._scratch.cleanup()

    def _crash_report(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=5)
        last_lines = self.console().strip().splitlines()[-1:]
        self.close()
        code = self._process.returncode
        ending = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        return ": ".join([f"R ended unexpectedly ({ending})", *last_lines])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def one_line(message: str) -> str:
    """R's message, without its line breaks or xgboost's stack trace."""
    return " ".join(message.split("Stack trace:")[0].split())


def _isolated(prefix: Path) -> dict[str, str]:
    """The user's environment, less whatever would bring their R packages or settings in."""
    foreign = ("R_", "PYTHON", "LC_", "LANG", "LD_LIBRARY_PATH", "RPY2_")
    return {key: value for key, value in os.environ.items() if not key.startswith(foreign)} | {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "R_HOME": str(prefix / "lib" / "R"),
        "R_LIBS_USER": str(prefix / "lib" / "R" / "library"),
        "R_PROFILE_USER": os.devnull,
        "R_ENVIRON_USER": os.devnull,
        "PYTHONNOUSERSITE": "1",
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
    }


def _encode(value: Any, blocks: list[bytes]) -> dict[str, Any] | None:
    if value is None:
        return None
    if isinstance(value, Mapping):
        items = [_encode(item, blocks) for item in value.values()]
        return {"type": "list", "names": list(value), "values": items}
    if isinstance(value, str | os.PathLike):
        return {"type": "character", "values": [os.fspath(value)]}
    if isinstance(value, list | tuple):
        if all(item is None or isinstance(item, str) for item in value):
            return {"type": "character", "values": list(value)}
        if not all(isinstance(item, int | float) for item in value):
            return {"type": "list", "values": [_encode(item, blocks) for item in value]}
    if isinstance(value, bytes):
        kind, block = "raw", value
    else:
        array = np.asarray(value)
        if array.dtype.kind in "OUT":
            return _encode(array.ravel().tolist(), blocks)
        # R's literal 1 is a double, so only an int32 array becomes an integer vector.
        kind = {"bool": "logical", "int32": "integer"}.get(array.dtype.name, "double")
        block = array.astype(np.float64 if kind == "double" else np.int32).tobytes(order="F")
    blocks.append(block)
    return {"type": kind, "block": len(blocks) - 1}


def _decode(node: dict[str, Any] | None, blocks: list[bytes]) -> Any:
    if node is None:
        return None
    kind = node["type"]
    if kind == "character":
        return node["values"]
    if kind == "list":
        items = [_decode(item, blocks) for item in node["values"]]
        return items if node["names"] is None else dict(zip(node["names"], items, strict=True))
    block = blocks[node["block"]]
    if kind == "raw":
        return block
    array = np.frombuffer(block, np.float64 if kind == "double" else np.int32).copy()
    return array.astype(bool) if kind == "logical" and NA_INTEGER not in array else array
