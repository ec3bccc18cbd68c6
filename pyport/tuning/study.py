"""`study.jsonl`: a line that says what is searched, then a line for each finished trial.

A line is only ever appended, and counts once its newline is on disk. A crash or a full disk can
therefore leave nothing worse than part of a last line, which the next search cuts off.
"""

import contextlib
import dataclasses
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock

from pyport.errors import InputError
from pyport.files import write_files
from pyport.tuning.trial import Trial
from pyport.workflow import Settings

FORMAT_VERSION = 1
FILE_NAME = "study.jsonl"

_RESULTS = ("trials.csv", "model.ubj", "report.html")


class Study:
    """The trials in a folder. `open_study` makes one.

    Attributes:
        trials: By number.
        elapsed: The seconds that the search had taken, over all resumes, at the last trial.
    """

    def __init__(self, path: Path, definition: Mapping[str, Any]) -> None:
        self._path = path
        self.trials: dict[int, Trial] = {}
        self.elapsed = 0.0
        if not path.exists():
            write_files({path: _line({"format_version": FORMAT_VERSION, **definition})})
        *lines, torn = path.read_bytes().split(b"\n")
        with self._reading(1):
            _check_same(path, json.loads(lines[0]), json.loads(_line(definition)))
        for position, line in enumerate(lines[1:], start=2):
            with self._reading(position):
                record = json.loads(line)
                self.elapsed = float(record.pop("elapsed"))
                trial = Trial(**record)
                numbers = isinstance(trial.number, int) and isinstance(trial.score, float | None)
                if not numbers or trial.params.keys() != definition["space"].keys():
                    raise ValueError
                self.trials[trial.number] = trial
        if torn:
            os.truncate(path, path.stat().st_size - len(torn))

    def add(self, trial: Trial, elapsed: float) -> None:
        try:
            with self._path.open("ab") as file:
                file.write(_line(dataclasses.asdict(trial) | {"elapsed": round(elapsed, 3)}))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise InputError(
                f"cannot write {self._path}: {error.strerror}; "
                "put that right, and the same command resumes the search"
            ) from error
        self.trials[trial.number], self.elapsed = trial, elapsed

    @contextlib.contextmanager
    def _reading(self, position: int) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            remedy = "choose another --out" if position == 1 else "delete the line to run it again"
            raise InputError(f"line {position} of {self._path} is damaged; {remedy}") from error


@contextlib.contextmanager
def open_study(folder: Path, definition: Mapping[str, Any]) -> Iterator[Study]:
    """Start or resume the study in a folder, which no other search can use meanwhile."""
    path = folder / FILE_NAME
    for name in ("run.json", *(() if path.exists() else _RESULTS)):
        if (folder / name).exists():
            raise InputError(
                f"{folder} holds another command's {name}; move it, or choose another --out"
            )
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # The system releases this lock however the process ends.
            stack.enter_context(filelock.FileLock(folder / ".study.lock", blocking=False))
            study = Study(path, definition)
        except filelock.Timeout as error:
            raise InputError(
                f"another search is using {folder}; wait for it, or choose another --out"
            ) from error
        except OSError as error:
            raise InputError(f"cannot use {folder}: {error.strerror}") from error
        yield study


def _line(record: Mapping[str, Any]) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _check_same(path: Path, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    if (version := stored.pop("format_version")) != FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}; upgrade pyport to read it")
    # A setting that is newer than the study takes its default.
    stored["settings"] = Settings.from_dict(stored["settings"]).to_dict()
    if stored["input_sha256"] != wanted["input_sha256"]:
        raise InputError(f"{path} is a search on other data; choose another --out")
    if difference := next(_differences(stored, wanted), None):
        raise InputError(
            f"{path} is a search with other settings ({difference}); "
            "resume it as it was started, or choose another --out"
        )


def _differences(stored: Any, wanted: Any, *place: str) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(wanted, dict):
        for key in {**stored, **wanted}:
            yield from _differences(stored.get(key), wanted.get(key), *place, key)
    elif stored != wanted:
        was, now = ("not set" if each is None else json.dumps(each) for each in (stored, wanted))
        yield f"{'.'.join(place).removeprefix('settings.')} was {was} and is now {now}"
