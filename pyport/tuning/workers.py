"""Trials on this machine's cores.

Between rounds a trial holds Python's lock for up to a quarter of its time, so workers are
processes. They are not `multiprocessing`'s, which would import the user's script again, break
all together when one dies, and stay behind after `kill -9`.
"""

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
import warnings
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import IO, Protocol, cast

from pyport import processes
from pyport.errors import PyportError
from pyport.tuning.trial import Outcome, Point, evaluate
from pyport.wording import option

MAX_WORKERS = 1024


class Pool(Protocol):
    """Somewhere to run trials."""

    def has_room(self) -> bool: ...

    def start(self, number: int, params: Point) -> None: ...

    def collect(self) -> dict[int, Outcome | None]:
        """Wait a while for trials to end. `None` is the outcome of one whose worker died."""

    def close(self) -> None: ...


class ThisProcess:
    """One worker needs no process of its own."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed
        self._due: dict[int, Point] = {}

    def has_room(self) -> bool:
        return not self._due

    def start(self, number: int, params: Point) -> None:
        self._due[number] = params

    def collect(self) -> dict[int, Outcome | None]:
        due, self._due = self._due, {}
        return {number: evaluate(self._packed, params) for number, params in due.items()}

    def close(self) -> None:
        pass


class Processes:
    """Worker processes, each started when there is first a trial for it."""

    def __init__(self, packed: bytes, size: int) -> None:
        self._packed, self._size = packed, size
        self._threads = ThreadPoolExecutor(size)
        self._all: list[subprocess.Popen[bytes]] = []
        self._idle: list[subprocess.Popen[bytes]] = []
        self._busy: dict[Future[bytes], tuple[int, subprocess.Popen[bytes]]] = {}

    def has_room(self) -> bool:
        return len(self._busy) < self._size

    def start(self, number: int, params: Point) -> None:
        message = [json.dumps(params).encode() + b"\n"]
        # One that died while idle must not count against this trial.
        self._idle = [process for process in self._idle if process.poll() is None]
        if not self._idle:
            self._idle.append(self._new_process())
            message = [b"%d\n" % len(self._packed), self._packed, *message]
        process = self._idle.pop()
        self._busy[self._threads.submit(_exchange, process, message)] = number, process

    def collect(self) -> dict[int, Outcome | None]:
        outcomes: dict[int, Outcome | None] = {}
        for future in wait(self._busy, timeout=1, return_when=FIRST_COMPLETED).done:
            number, process = self._busy.pop(future)
            if reply := future.result():
                outcomes[number] = json.loads(reply)
                self._idle.append(process)
            elif process.wait() > 0:  # not a signal, so not the trial's doing
                raise PyportError(
                    f"a worker process cannot run, as it says above; try {option('workers', 1)}"
                )
            else:
                outcomes[number] = None
                processes.release(process)
        return outcomes

    def close(self) -> None:
        for process in self._all:
            processes.kill(process)
        self._threads.shutdown()
        for process in self._all:
            processes.release(process)

    def _new_process(self) -> subprocess.Popen[bytes]:
        command = processes.python_command(__name__, "serve")
        try:
            process = processes.start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise PyportError(
                f"cannot start a worker: {error.strerror}; ask for fewer with {option('workers')}"
            ) from error
        self._all.append(process)
        return process


def _exchange(process: subprocess.Popen[bytes], message: list[bytes]) -> bytes:
    """A worker's reply, which is empty if it has died."""
    requests, replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
    with contextlib.suppress(BrokenPipeError):
        requests.writelines(message)
        requests.flush()
    return replies.readline()


def serve() -> None:
    """A worker's life: read the data, then answer each line of parameters with its outcome."""
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout, sys.stderr
    warnings.simplefilter("ignore")  # the command has shown them once
    packed = requests.read(int(requests.readline() or 0))
    due: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for line in requests:
            due.put(line)
        os._exit(0)  # the pipe closes however the command ends, even in the middle of a trial

    threading.Thread(target=listen, daemon=True).start()
    with contextlib.suppress(BrokenPipeError):
        while True:
            print(json.dumps(evaluate(packed, json.loads(due.get()))), file=replies, flush=True)
    os._exit(0)
