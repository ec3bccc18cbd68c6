"""`model.ubj`: an ordinary xgboost model, with pyport's part in one attribute."""

import hashlib
import json
from pathlib import Path
from typing import Any

import xgboost as xgb

from pyport.boosting.model import Model
from pyport.design import Encoding
from pyport.errors import InputError
from pyport.files import StrPath, read_bytes, write_files
from pyport.stored import check_version, damage_reported

FORMAT_VERSION = 1
FILE_NAME = "model.ubj"

_ATTRIBUTE = "pyport"
# The file carries its own hash, taken with the hash's place zeroed. Damage inside a tree would
# otherwise load and predict nonsense, or crash xgboost.
_CHECKSUM_TAG = b"pyport-sha256:"
_BLANK = _CHECKSUM_TAG + b"0" * 64


def model_bytes(model: Model) -> bytes:
    """The contents of a model's file."""
    description = {
        "format_version": FORMAT_VERSION,
        "r_xgboost": model.r_xgboost,
        "feature_names": model.feature_names,
        "encoding": model.encoding and model.encoding.to_json(),
        "classes": model.classes,
        "uses_offset": model.uses_offset,
        "offset_column": model.offset_column,
        "zeros_stored": model.zeros_stored,
    }
    attributes = {
        _ATTRIBUTE: json.dumps(description),
        "checksum": _BLANK.decode(),
        # R's predict finds the best round here, counted from 0.
        "best_iteration": None if model.best_iteration is None else str(model.best_iteration - 1),
    }
    before = {name: model.booster.attr(name) for name in attributes}
    model.booster.set_attr(**attributes)
    try:
        blank = bytes(model.booster.save_raw("ubj"))
    finally:
        model.booster.set_attr(**before)
    return blank.replace(_BLANK, _CHECKSUM_TAG + hashlib.sha256(blank).hexdigest().encode(), 1)


def xgb_save(model: Model, path: StrPath) -> None:
    """Save a model, whole or not at all. R's `xgb.load` opens the file too."""
    write_files({Path(path): model_bytes(model)})


def xgb_load(path: StrPath) -> Model:
    """Load a model that pyport saved, from its file or from a command's output folder."""
    path = Path(path)
    if path.is_dir():
        path /= FILE_NAME
    return model_from_bytes(read_bytes(path), str(path))


def model_from_bytes(contents: bytes, name: str) -> Model:
    """The model in a file's contents. `name` is what messages call the file."""
    head, tag, rest = contents.partition(_CHECKSUM_TAG)
    if not tag:
        raise InputError(
            f"{name} is damaged or is not a pyport model; for one that R saved, use pyport import"
        )
    if hashlib.sha256(head + _BLANK + rest[64:]).hexdigest().encode() != rest[:64]:
        raise InputError(
            f"{name} is damaged, or another program changed it; restore it, or use pyport import"
        )
    booster = xgb.Booster(model_file=bytearray(contents))
    description: dict[str, Any] = json.loads(booster.attr(_ATTRIBUTE) or "{}")
    with damage_reported(name, "restore it, or train again"):
        check_version(name, description["format_version"], FORMAT_VERSION)
    best = booster.attr("best_iteration")
    return Model(
        booster,
        tuple(description["feature_names"]),
        description["r_xgboost"],
        description["encoding"] and Encoding.from_json(description["encoding"]),
        description["classes"] and tuple(description["classes"]),
        None if best is None else int(best) + 1,
        description["uses_offset"],
        description["offset_column"],
        description["zeros_stored"],
    )
