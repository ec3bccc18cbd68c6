"""Trials on a Dask cluster.

Each worker is checked, given its own copy of the data, and then sent trials by name. No trial can
therefore reach a worker that was not checked, and the scheduler drops the data by itself when the
command ends, however it ends.
"""

import contextlib
import functools
import logging
import operator
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

from pyport.errors import (
    InputError,
    MissingComponentError,
    PyportError,
    warn,
)
from pyport.tuning.trial import Outcome, Point, evaluate, installation

try:
    import distributed
except ImportError as error:
    raise MissingComponentError("a scheduler needs Dask; run: pip install distributed") from error

# Seconds.
CONNECT_TIMEOUT = 10
WAIT_FOR_FIRST_WORKER = 60
WAIT_FOR_WORKERS_TO_RETURN = 900


class Cluster:
    """The workers of a running scheduler, which may come and go."""

    def __init__(self, packed: bytes, address: str) -> None:
        self._address, self._job = address, functools.partial(evaluate, packed)
        self._threads: dict[str, int] = {}
        self._jobs: dict[str, Any] = {}
        self._refused: dict[str, str] = {}
        self._running: dict[int, tuple[str, Any]] = {}
        self._deadline, self._waiting = time.monotonic() + WAIT_FOR_FIRST_WORKER, False
        with contextlib.ExitStack() as stack:
            stack.enter_context(_quiet_dask())
            self._client = stack.enter_context(_connect(address))
            self._refresh(first=True)
            self.close = stack.pop_all().close

    def has_room(self) -> bool:
        return bool(self._free_workers())

    def start(self, number: int, params: Point) -> None:
        worker = self._free_workers()[0]
        with self._connected():
            # The scheduler reads the function, and need not have pyport to read this one.
            future = self._client.submit(
                operator.call, self._jobs[worker], params, workers=[worker], pure=False
            )
        self._running[number] = worker, future

    def collect(self) -> dict[int, Outcome | None]:
        for _ in range(50):
            if any(future.done() for _, future in self._running.values()):
                break
            time.sleep(0.02)
        outcomes = {
            number: self._outcome(future)
            for number, (worker, future) in self._running.items()
            if future.done() or worker not in self._jobs
        }
        for number in outcomes:
            self._running.pop(number)[1].release()
        # Results are stored first: looking at the cluster can be slow, or fail.
        if not outcomes or time.monotonic() > self._refreshed + 10:
            self._refresh()
        return outcomes

    def _free_workers(self) -> list[str]:
        """Those with a thread to spare, the least busy first."""
        load = Counter(worker for worker, _ in self._running.values())
        usable = (worker for worker, job in self._jobs.items() if job.status == "finished")
        return sorted((w for w in usable if load[w] < self._threads[w]), key=load.__getitem__)

    def _outcome(self, future: Any) -> Outcome | None:
        try:
            return dict(future.result(CONNECT_TIMEOUT)) if future.done() else None
        except (CancelledError, distributed.KilledWorker, OSError):
            return None
        except Exception as error:
            raise PyportError(f"the cluster cannot run a trial: {error!r}") from error

    def _refresh(self, *, first: bool = False) -> None:
        with self._connected():
            self._threads = self._client.nthreads()
            self._jobs = {
                worker: job
                for worker, job in self._jobs.items()
                if worker in self._threads and job.status == "finished"
            }
            self._refused = {w: why for w, why in self._refused.items() if w in self._threads}
            if new := [w for w in self._threads if w not in self._jobs and w not in self._refused]:
                for worker, found in self._client.run(
                    installation, workers=new, on_error="return"
                ).items():
                    self._enrol(worker, found)
        for worker in (worker for worker in new if worker in self._refused):
            refusal = f"worker {worker} is refused: {self._refused[worker]}"
            if first and len(self._refused) == len(self._threads):
                raise InputError(refusal)
            warn(refusal)
        self._refreshed = time.monotonic()
        self._mind_the_wait()

    def _enrol(self, worker: str, found: dict[str, str] | Exception) -> None:
        if isinstance(found, OSError):
            return  # it has just gone
        if reason := _refusal(found):
            self._refused[worker] = reason
            return
        with contextlib.suppress(OSError, KeyError):  # if it has gone or paused since
            self._jobs[worker] = self._client.scatter(
                self._job, workers=[worker], hash=False, direct=False, timeout=2
            )

    def _mind_the_wait(self) -> None:
        if self._jobs:
            self._deadline, self._waiting = time.monotonic() + WAIT_FOR_WORKERS_TO_RETURN, False
        elif time.monotonic() > self._deadline:
            raise PyportError(
                f"{self._address} has no usable workers; start some with dask worker, "
                "and the same command resumes the search"
            )
        elif not (self._waiting or self._refused):
            self._waiting = True
            warn(f"waiting for workers at {self._address}")

    @contextlib.contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise ConnectionError
            yield
        except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
            raise PyportError(
                f"lost the scheduler at {self._address}; once it is back, "
                "the same command resumes the search"
            ) from error


def _connect(address: str) -> Any:
    try:
        return distributed.Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)  # type: ignore[no-untyped-call]
    except OSError as error:
        raise InputError(
            f"no Dask scheduler answers at {address}; check the address, "
            "or start one with dask scheduler"
        ) from error
    except Exception as error:
        raise InputError(
            f"cannot use {address!r} as a scheduler ({error}); give one such as tcp://HOST:8786"
        ) from error


def _refusal(found: dict[str, str] | Exception) -> str | None:
    remedy = "install there what is installed here"
    if isinstance(found, Exception):
        return f"it cannot run pyport ({found!r}); {remedy}"
    for name, here in installation().items():
        if found.get(name) != here:
            return (
                f"it would give other numbers, as its {name} is {found.get(name)} "
                f"and not {here}; {remedy}"
            )
    return None


@contextlib.contextmanager
def _quiet_dask() -> Iterator[None]:
    """Dask logs a traceback for each mishap that is reported here in a line."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)
