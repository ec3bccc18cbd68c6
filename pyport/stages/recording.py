"""R's stages on disk: the format of `--record`, `--golden` and `fixtures/`."""

import hashlib
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.errors import InputError
from pyport.files import StrPath, read_bytes, write_files
from pyport.stages.stage import LAYOUTS, Stage, is_text, text_column
from pyport.stored import check_version, damage_reported, require

FORMAT = "pyport recording"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
ARRAYS = "stages.npz"

_CONTENTS = "contents"
_Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Recording:
    """What R computed, and all that it takes to compute the same in Python.

    Attributes:
        about: Plain values: R's versions and locale, the settings and the input's hash.
        stages: R's results, in order.
        calls: For a script, the function and the arguments behind each stage.
        inputs: For a script, the tables and matrices that those arguments name.
        files: The contents of the files that R read, by their SHA-256.
    """

    about: Mapping[str, Any]
    stages: Sequence[Stage]
    calls: Sequence[Mapping[str, Any]] = field(default=(), repr=False)
    inputs: Sequence[Stage] = field(default=(), repr=False)
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)

    def __getitem__(self, name: str) -> Stage:
        """The stage of this name."""
        for stage in self.stages:
            if stage.name == name:
                return stage
        names = ", ".join(repr(stage.name) for stage in self.stages)
        raise InputError(f"the recording has no stage {name!r}; choose from {names}")

    def contents(self) -> dict[str, bytes]:
        """The files of the recording's folder."""
        arrays: _Arrays = {
            digest: np.frombuffer(contents, np.uint8) for digest, contents in self.files.items()
        }
        listing = {
            "stages": [_stored(stage, arrays) for stage in self.stages],
            "inputs": [_stored(stage, arrays) for stage in self.inputs],
            "calls": self.calls,
            "files": list(self.files),
        }
        arrays[_CONTENTS] = np.frombuffer(json.dumps(listing).encode(), np.uint8)
        archive = io.BytesIO()
        np.savez_compressed(archive, **arrays)  # type: ignore[arg-type]
        manifest = {"format": FORMAT, "format_version": FORMAT_VERSION, **self.about}
        manifest["checksum"] = _checksum(manifest, archive.getvalue())
        text = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
        return {ARRAYS: archive.getvalue(), MANIFEST: text.encode()}

    def save(self, folder: StrPath) -> None:
        """Write the recording into a folder, whole or not at all."""
        check_replaceable(Path(folder))
        write_files({Path(folder, name): data for name, data in self.contents().items()})

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        """Read a recording. A damaged one, or one in a newer format, is an `InputError`."""
        folder = Path(folder)
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} holds no recording; make one with pyport verify --record")
        with damage_reported(f"the recording in {folder}", "restore it, or record it again"):
            return cls._read(folder)

    @classmethod
    def _read(cls, folder: Path) -> Self:
        manifest = json.loads(read_bytes(folder / MANIFEST))
        if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
            raise InputError(f"{folder / MANIFEST} is not the manifest of a pyport recording")
        check_version(folder, manifest["format_version"], FORMAT_VERSION)
        require((folder / ARRAYS).is_file())
        archive = read_bytes(folder / ARRAYS)
        require(manifest.pop("checksum", None) == _checksum(manifest, archive))
        with np.load(io.BytesIO(archive), allow_pickle=False) as stored:
            arrays = dict(stored)
        listing = json.loads(arrays[_CONTENTS].tobytes())
        return cls(
            {key: value for key, value in manifest.items() if not key.startswith("format")},
            [_restored(stage, arrays) for stage in listing["stages"]],
            listing["calls"],
            [_restored(stage, arrays) for stage in listing["inputs"]],
            {digest: arrays[digest].tobytes() for digest in listing["files"]},
        )


def check_replaceable(folder: Path) -> None:
    """Refuse a folder in which another program keeps a file of the manifest's name."""
    manifest = folder / MANIFEST
    if manifest.is_file() and FORMAT.encode() not in manifest.read_bytes():
        raise InputError(f"{manifest} is not pyport's to replace; record into another folder")


def _checksum(manifest: Mapping[str, Any], archive: bytes) -> str:
    # Of the manifest's values and not its text, whose line endings git may change.
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode() + archive).hexdigest()


def _stored(stage: Stage, arrays: _Arrays) -> dict[str, Any]:
    def store(column: pd.Series) -> dict[str, Any]:
        values = (column.cat.codes if is_text(column) else column).to_numpy()
        # Named by content, so that a column which many calls share is kept once.
        key = hashlib.sha256(values.dtype.str.encode() + values.tobytes()).hexdigest()[:32]
        arrays[key] = values
        levels = {"levels": column.cat.categories.tolist()} if is_text(column) else {}
        return {"array": key, **levels}

    parts = {
        part: {name: store(column) for name, column in table.items()}
        for part, table in stage.parts.items()
    }
    return {"name": stage.name, "note": stage.note, "parts": parts}


def _restored(stage: Mapping[str, Any], arrays: _Arrays) -> Stage:
    def restore(column: Mapping[str, Any]) -> Any:
        values = arrays[column["array"]]
        return text_column(values, column["levels"]) if "levels" in column else values

    require(stage["parts"].keys() <= LAYOUTS.keys())
    parts = {
        part: pd.DataFrame({name: restore(column) for name, column in columns.items()})
        for part, columns in stage["parts"].items()
    }
    return Stage(stage["name"], parts, note=stage["note"])
