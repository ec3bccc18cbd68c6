"""A user's own R script, run under the tracer."""

import collections
import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from pyport.errors import InputError, MissingComponentError, RError
from pyport.files import StrPath, sha256
from pyport.rbase.releases import DEFAULT_RELEASE
from pyport.rsession import RSession
from pyport.rsession.session import REFERENCE_FOLDER, one_line
from pyport.stages.recording import Recording
from pyport.stages.stage import Stage, parts_from_r
from pyport.wording import option
from pyport.workflow import Settings

_TRACE = """
tracer <- new.env(parent = baseenv())
for (file in tracer_files) sys.source(file, tracer)
tracer$trace_script(path, seed)
"""
_TRACER_FILES = ("releases.R", "parts.R", "tracing.R", "calls.R")


def record_script(
    path: StrPath,
    *,
    r_xgboost: str = DEFAULT_RELEASE,
    seed: int = 1,
    python: StrPath | None = None,
    timeout: float | None = None,
) -> Recording:
    """Run an R script in its own folder, with the user's rights, and record a stage per call.

    `set.seed(seed)` comes first, which a script's own `set.seed` overrides. `python` is as for
    `RSession`. The script gets an R process to itself, because tracing changes R's functions.
    """
    path = Path(path).absolute()
    Settings(r_xgboost=r_xgboost, seed=seed)  # refuses what R would
    try:
        script = {"name": path.name, "sha256": sha256(path)}
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    with RSession(r_xgboost, python=python) as r:
        files = [str(REFERENCE_FOLDER / name) for name in _TRACER_FILES]
        result = r.eval(_TRACE, timeout=timeout, path=path, seed=seed, tracer_files=files)
    if result["failure"]:
        raise _failure(path, **_plain(result["failure"]))
    stages, calls, contents = [], [], {}
    seen: collections.Counter[str] = collections.Counter()
    for traced in result["calls"]:
        parts, file = parts_from_r(traced.pop("parts", {})), traced.pop("file", None)
        call = _plain(traced)
        if file is not None:
            call["file"] = hashlib.sha256(file).hexdigest()
            contents[call["file"]] = file
        name = f"{call['name']}, line {call['line']}"
        seen[name] += 1
        name += f" #{seen[name]}" if seen[name] > 1 else ""
        stages.append(Stage(name, parts, note=call.get("unchecked") or call.get("note") or ""))
        calls.append(call)
    about = {
        "script": script,
        "files": {call["file"]: call["file_name"] for call in calls if "file_name" in call},
        "settings": {"r_xgboost": r_xgboost, "seed": seed},
        "r": _plain(result["r"]),
    }
    inputs = [Stage(f"input {n}", parts_from_r(p)) for n, p in enumerate(result["inputs"], 1)]
    return Recording(about, stages, calls, inputs, contents)


def _failure(path: Path, message: str, line: int | None, package: str | None) -> Exception:
    place = path.name if line is None else f"{path.name}, line {line}"
    if package:
        return MissingComponentError(
            f"{place} needs the R package {package}, which this R lacks; use an R that has it, "
            f"with {option('python')}"
        )
    return RError(f"R stopped in {place}: {one_line(message)}")


def _plain(value: Any) -> Any:
    """What R sent, as JSON's values, in which a vector of one is its element."""
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if not isinstance(value, list | np.ndarray):
        return value
    items = value.tolist() if isinstance(value, np.ndarray) else [_plain(item) for item in value]
    return items[0] if len(items) == 1 else items
