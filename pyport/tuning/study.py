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

from pyport.errors import InputError, warn
from pyport.files import write_files
from pyport.stored import check_version, damage_reported, require
from pyport.tuning.trial import Trial
from pyport.wording import option
from pyport.workflow import Settings

FORMAT_VERSION = 1
FILE_NAME = "study.jsonl"


class SearchLog:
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
                require(numbers and trial.params.keys() == definition["space"].keys())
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

    def _reading(self, position: int) -> contextlib.AbstractContextManager[None]:
        remedy = _another_folder() if position == 1 else "delete the line to run it again"
        return damage_reported(f"line {position} of {self._path}", remedy)


@contextlib.contextmanager
def open_study(folder: Path, definition: Mapping[str, Any]) -> Iterator[SearchLog]:
    """Start or resume the study in a folder, which no other search can use meanwhile."""
    path = folder / FILE_NAME
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # The system releases this lock however the process ends.
            stack.enter_context(filelock.FileLock(folder / ".study.lock", blocking=False))
            study = SearchLog(path, definition)
        except filelock.Timeout as error:
            raise InputError(
                f"another search is using {folder}; wait for it, or {_another_folder()}"
            ) from error
        except OSError as error:
            raise InputError(f"cannot use {folder}: {error.strerror}") from error
        yield study


def _another_folder() -> str:
    return f"choose another {option('out')}"


def _line(record: Mapping[str, Any]) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _check_same(path: Path, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    check_version(path, stored.pop("format_version"), FORMAT_VERSION)
    started, now = stored.pop("proposer", None), wanted.pop("proposer")
    # A setting that is newer than the study takes its default.
    stored["settings"] = Settings.from_dict(stored["settings"]).to_dict()
    if stored["input_sha256"] != wanted["input_sha256"]:
        raise InputError(f"{path} is a search on other data; {_another_folder()}")
    if difference := next(_differences(stored, wanted), None):
        raise InputError(
            f"{path} is a search with other settings ({difference}); "
            f"resume it as it was started, or {_another_folder()}"
        )
    if started != now and wanted["search"] in (("random", "bayes") if started else ("bayes",)):
        warn(
            f"{path} was started under {started or 'an Optuna that it does not name'}, and this is "
            f"{now}; the trials to come may differ from those of a search that was never stopped"
        )


def _differences(stored: Any, wanted: Any, *place: str) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(wanted, dict):
        for key in {**stored, **wanted}:
            yield from _differences(stored.get(key), wanted.get(key), *place, key)
    elif stored != wanted:
        was, now = ("not set" if each is None else json.dumps(each) for each in (stored, wanted))
        yield f"{'.'.join(place).removeprefix('settings.')} was {was} and is now {now}"
