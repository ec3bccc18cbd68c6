"""Outputs that appear whole or not at all."""

import hashlib
import os
import secrets
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from pyport.errors import InputError
from pyport.wording import option

StrPath = str | os.PathLike[str]


def read_bytes(path: StrPath) -> bytes:
    """A file's contents, or one line that says why they cannot be had."""
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write a set of files, replacing none until all of them are on disk."""
    staged = {path: path.with_name(f".{path.name}.{secrets.token_hex(4)}") for path in contents}
    try:
        for path, temporary in staged.items():
            if path.is_dir():
                raise InputError(f"cannot write {path}: it is a folder; choose another path")
            path.parent.mkdir(parents=True, exist_ok=True)
            with temporary.open("wb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, temporary in staged.items():
            temporary.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    finally:
        for temporary in filter(os.path.exists, staged.values()):
            temporary.unlink()


def check_writable(folder: Path) -> None:
    """Refuse an output folder before the work that would fill it, and without making it."""
    nearest = next(filter(os.path.exists, (folder, *folder.absolute().parents)))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"cannot write to {folder}: {nearest} is not a folder that you can change")


def check_not_input(out: Path, *inputs: Path | None) -> None:
    """Refuse to write over a file that the command reads."""
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        raise InputError(
            f"{option('out')} would overwrite {out}, which is an input; choose another"
        )


def csv_bytes(table: pd.DataFrame) -> bytes:
    """A table as CSV whose numbers read back to the same bits and whose text stays text."""
    cells = {position: _cells(column) for position, (_, column) in enumerate(table.items())}
    header = [_inert(name) for name in table.columns]
    text: str = pd.DataFrame(cells).to_csv(
        index=False, header=header, na_rep="NA", lineterminator="\n"
    )
    return text.encode()


def _cells(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "f":
        return column.astype(float)  # a float32 would be printed with too few digits
    return column.map(_inert) if column.dtype.kind == "O" else column


def _inert(cell: object) -> object:
    # Spreadsheets run a cell that starts with one of these as a formula.
    if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + cell
    return cell


def sha256(path: StrPath) -> str:
    """The hash by which runs, studies and recordings identify an input file."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
