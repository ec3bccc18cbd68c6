"""Solve and install a conda prefix, in a process of its own.

rattler's threads can abort the interpreter as it exits, and cannot be stopped while they wait on
a silent server. So they run in a child, which leaves without winding down.
"""

import asyncio
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pyport import processes
from pyport.rsession.channel import configured_channel

_Result = TypeVar("_Result")
_SECONDS_BETWEEN_REPORTS = 5


def install(
    required: Sequence[str], prefix: Path, optional: Sequence[str] = (), base: Path | None = None
) -> None:
    """Install packages into `prefix`, with those of `optional` that can be had.

    What the prefix `base` already holds is kept wherever it will do, and is not installed again.
    A failure is an `OSError`.
    """
    channel = configured_channel()
    request = {
        "required": list(required),
        "optional": list(optional),
        "prefix": str(prefix),
        "base": base and str(base),
        "address": channel.address,
        "patience": channel.patience,
    }
    child = processes.start(
        processes.python_command(__name__, "main"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | channel.environment,
    )
    assert child.stdin
    assert child.stdout
    try:
        # Not as an argument, which other users can see: an address may hold a token.
        child.stdin.write(json.dumps(request).encode() + b"\n")
        child.stdin.flush()
        for line in child.stdout:
            message = json.loads(line)
            if "error" in message:
                raise OSError(message["error"])
            if "done" in message:
                return
            print(message["progress"], file=sys.stderr)
        raise OSError("the installer ended unexpectedly")
    finally:
        processes.kill(child)
        processes.release(child)


def main() -> None:
    """The child: a request on stdin, then lines of progress and the outcome on stdout."""
    request = json.loads(sys.stdin.readline())
    threading.Thread(target=lambda: (sys.stdin.read(), os._exit(1)), daemon=True).start()
    try:
        asyncio.new_event_loop().run_until_complete(_install(**request))
        _tell(done=True)
    except Exception as error:  # rattler's errors share no base class
        _tell(error=" ".join(str(error).split()))
    os._exit(0)


def _tell(**message: object) -> None:
    print(json.dumps(message), flush=True)


async def _install(
    required: list[str],
    optional: list[str],
    prefix: str,
    base: str | None,
    address: str,
    patience: float,
) -> None:
    import rattler
    from rattler.exceptions import SolverError

    index = Path(prefix).parent / "repodata"
    client = rattler.Client.default_client()
    gateway = rattler.Gateway(cache_dir=index, client=client)
    platforms = [rattler.Subdir.current(), rattler.Subdir("noarch")]
    held = [rattler.PrefixRecord.from_path(path) for path in _listing(base)]

    query = gateway.query([address], platforms, [*required, *optional])
    found = await _unless_silent(query, lambda: _last_change(index), patience)
    offered = [record for records in found for record in records]
    known = {record.name.normalized for record in offered}
    borrowed = _from_other_rs(offered, held)

    async def solve(extra: list[str]) -> list[rattler.RepoDataRecord]:
        return await rattler.solve(
            [address],
            [*required, *extra],
            gateway=gateway,
            locked_packages=held,
            additional_packages=borrowed,
            virtual_packages=rattler.VirtualPackage.detect(),
        )

    taken = [name for name in optional if name in known]
    try:
        records = await solve(taken)
    except SolverError:
        # Some are not built for this R. Each is kept if it goes with those before it.
        candidates, taken, records = taken, [], await solve([])
        for name in candidates:
            try:
                records = await solve([*taken, name])
            except SolverError:
                continue
            taken.append(name)
    present = {record.file_name for record in held}
    progress = _Progress()
    linking = rattler.install(
        [record for record in records if record.file_name not in present],
        prefix,
        cache_dir=index.with_name("packages"),
        execute_link_scripts=False,
        show_progress=False,
        client=client,
        reporter=progress,
    )
    await _unless_silent(linking, lambda: progress.events, patience)


def _from_other_rs(offered: list[Any], held: list[Any]) -> list[Any]:
    """Packages without compiled code that are built only for another R, freed of that demand.

    conda-forge stops building for an old R, but R code runs in any. R itself refuses a package
    whose DESCRIPTION asks for a newer version.
    """
    from rattler import MatchSpec

    def demands(record: Any) -> list[str]:
        return [spec for spec in record.depends if spec.split()[0] == "r-base"]

    r = next((record for record in held if record.name.normalized == "r-base"), None)
    if r is None:
        return []
    fitting = {
        record.name.normalized
        for record in offered
        if all(MatchSpec(spec).matches(r) for spec in demands(record))
    }
    borrowed = []
    for record in offered:
        if record.noarch.generic and record.name.normalized not in fitting:
            record.depends = [spec for spec in record.depends if spec not in demands(record)]
            borrowed.append(record)
    return borrowed


def _listing(prefix: str | None) -> list[Path]:
    return sorted(Path(prefix, "conda-meta").glob("*.json")) if prefix else []


def _last_change(folder: Path) -> float:
    return max((path.stat().st_mtime for path in folder.rglob("*") if path.exists()), default=0)


async def _unless_silent(
    work: Awaitable[_Result], activity: Callable[[], object], patience: float
) -> _Result:
    """Wait for work that may take any time, so long as it shows signs of life."""
    task = asyncio.ensure_future(work)
    while True:
        before, busy = activity(), time.process_time()
        if (await asyncio.wait([task], timeout=patience))[0]:
            return task.result()
        # Parsing and unpacking report nothing, but they take the processor's time.
        if activity() == before and time.process_time() - busy < patience / 50:
            raise TimeoutError(f"the server sent nothing for {patience:g} seconds")


class _Progress:
    """A reporter for rattler, which calls a method `on_...` for each thing that happens."""

    def __init__(self) -> None:
        self.events = self._total = self._done = 0
        self._reported = time.monotonic()

    def on_transaction_start(self, total_operations: int) -> None:
        self._total = total_operations

    def on_transaction_operation_complete(self, operation: int) -> None:
        self._done += 1
        self._count()

    def __getattr__(self, name: str) -> Any:
        return self._count

    def _count(self, *_: object) -> int:
        self.events += 1
        if time.monotonic() - self._reported > _SECONDS_BETWEEN_REPORTS:
            self._reported = time.monotonic()
            _tell(progress=f"  {self._done} of {self._total} packages")
        return 0
