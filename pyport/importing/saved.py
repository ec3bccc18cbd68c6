"""The booster in a file that R saved."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xgboost as xgb

from pyport.errors import InputError, RError
from pyport.rsession import RSession

# saveRDS compresses with gzip, bzip2 or xz, or writes a binary or a text stream as it is.
_RDS_STARTS = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"X\n", b"A\n")
_BINARY_STARTS = (b"binf", b"CONFIG-offset:")
_R_SECONDS = 600

# xgboost trusts a model's lengths and indices, so it first tries the file in another process.
# A snapshot is what R 1.7 keeps in memory: the model and its settings in one UBJSON object.
_REWRITE = """
import sys
sys.modules["sklearn"] = sys.modules["pandas"] = None  # optional to xgboost, and slow to load
import xgboost
xgboost.set_config(verbosity=0)
contents, booster = bytearray(sys.stdin.buffer.read()), xgboost.Booster()
if sys.argv[1] == "snapshot":
    booster.__setstate__({"handle": contents})
else:
    booster.load_model(contents)
booster.get_dump()
sys.stdout.buffer.write(booster.save_raw("ubj"))
"""


@dataclass(frozen=True)
class SavedModel:
    booster: xgb.Booster
    feature_names: tuple[str, ...] | None
    classes: tuple[str, ...] | None


def read_saved_model(path: Path) -> SavedModel:
    """Read what `xgb.save` or `saveRDS` wrote. JSON and UBJSON need no R."""
    try:
        contents = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    names, classes, snapshot = None, None, False
    try:
        if contents.startswith(_RDS_STARTS):
            # In the newer R whatever wrote the file: before 4.4, readRDS could be made to run code.
            unpacked = _in_r("3.2", "unpack_rds(path)", path=path.absolute())
            contents, snapshot = unpacked["bytes"], "snapshot" in unpacked
            names, classes = unpacked.get("names"), unpacked.get("classes")
        if contents.startswith(_BINARY_STARTS):
            contents = _in_r("1.7", "binary_to_ubj(x, snapshot)", x=contents, snapshot=snapshot)
            snapshot = False
    except RError as error:
        cause = str(error).partition(" Stack trace")[0]
        raise InputError(f"cannot import {path}: {cause}") from error
    booster = xgb.Booster(model_file=_rewritten(contents, snapshot, path))
    names = names or booster.feature_names
    if "c" in (booster.feature_types or ()):
        raise InputError(
            f"{path} splits on R factors directly, which is not ported; only models trained on "
            "a numeric matrix can be imported"
        )
    booster.feature_names = booster.feature_types = None
    return SavedModel(booster, tuple(names) if names else None, tuple(classes) if classes else None)


def _in_r(r_xgboost: str, code: str, **variables: object) -> Any:
    with RSession(r_xgboost) as r:
        r.source("saved_models.R")
        return r.eval(code, timeout=_R_SECONDS, **variables)


def _rewritten(contents: bytes, snapshot: bool, path: Path) -> bytearray:
    command = [sys.executable, "-P", "-c", _REWRITE, "snapshot" if snapshot else "model"]
    trial = subprocess.run(command, input=contents, capture_output=True, check=False)
    if trial.returncode != 0:
        raise InputError(
            f"{path} is damaged or is not an xgboost model; give a file that xgb.save or saveRDS "
            "wrote"
        )
    return bytearray(trial.stdout)
