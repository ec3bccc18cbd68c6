"""A recording, checked by the port."""

import contextlib
import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyport import AMES
from pyport.boosting.build import build_remedy
from pyport.boosting.rounds import Progress
from pyport.errors import InputError, recorded_warnings
from pyport.files import StrPath, sha256
from pyport.provenance import versions
from pyport.stages.comparison import Comparison, compare
from pyport.stages.recording import Recording
from pyport.stages.stage import Stage
from pyport.verify.parts import stages_of
from pyport.verify.reference import resolved
from pyport.verify.replay import recorded_file, replay_script
from pyport.workflow import Settings, run


@dataclass(frozen=True)
class Verification:
    """A comparison, with what a reviewer needs to know about both sides.

    Attributes:
        comparison: The outcome of every stage.
        about: The recording's: R's versions and locale, the settings and the hashes.
        python: The versions of the port and its libraries.
        warnings: What the port warned of.
    """

    comparison: Comparison
    about: Mapping[str, Any]
    python: Mapping[str, str]
    warnings: tuple[str, ...]


def check_recording(
    recording: Recording,
    source: StrPath | None = None,
    expected: Mapping[str, Any] | None = None,
    *,
    progress: Progress | None = None,
) -> Verification:
    """Compute a recording's stages with the port, and compare them. R is not needed.

    The recording has its own input and settings. `source` is the data file or the script, and
    `expected` any fields of `Settings.to_dict`, that the caller takes it to be a recording of.
    If it is not, that is an `InputError`.
    """
    about = recording.about
    with recorded_warnings() as warnings:
        if "script" in about:
            _check_source("script", about["script"], source)
            _check_settings(about["settings"], {**about["settings"], **(expected or {})})
            stages = replay_script(recording, progress)
        else:
            _check_source("data", about["data"], source)
            stages = _workflow_stages(recording, expected or {}, progress)
    about_python = {"settings": about["settings"], "build remedy": build_remedy()}
    comparison = compare(recording.stages, stages, about_r=about, about_python=about_python)
    if "script" in about:
        names = {"python": "pyport's replay", "r": about["script"]["name"]}
    else:
        names = {"python": "pyport's workflow", "r": "R's"}
    comparison = dataclasses.replace(comparison, **names)  # type: ignore[arg-type]
    return Verification(comparison, about, versions(), tuple(warnings))


def _workflow_stages(
    recording: Recording, expected: Mapping[str, Any], progress: Progress | None
) -> list[Stage]:
    data, recorded = recording.about["data"], recording.about["settings"]
    with contextlib.ExitStack() as stack:
        if data["bundled"]:
            path = AMES
            _check_source("data", data, path)
        else:
            path = stack.enter_context(recorded_file(recording, data["name"], data["sha256"]))
        settings = Settings.from_dict(recorded)
        if expected:
            merged = {
                name: recorded[name] | value if isinstance(value, dict) else value
                for name, value in expected.items()
            }
            wanted = resolved(path, Settings.from_dict(recorded | merged))
            _check_settings(settings.to_dict(), wanted.to_dict())
        return recording.comparable(stages_of(run(path, settings, progress=progress)))


def _check_source(kind: str, recorded: Mapping[str, Any], source: StrPath | None) -> None:
    if source is None:
        return
    try:
        digest = sha256(source)
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from error
    if digest != recorded["sha256"]:
        other = "other data" if kind == "data" else "another script"
        raise InputError(
            f"the recording is of {other}: {recorded['name']} with SHA-256 "
            f"{recorded['sha256'][:12]}, not {Path(source).name} with {digest[:12]}; record again"
        )


def _check_settings(recorded: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    before, now = _flat(recorded), _flat(wanted)
    changes = [
        f"{'the R xgboost version' if name == 'r_xgboost' else name} was {before.get(name)}, "
        f"not {now.get(name)}"
        for name in before | now
        if before.get(name) != now.get(name)
    ]
    if changes:
        raise InputError(
            f"the recording is of other settings: {', and '.join(changes)}; leave those options "
            "out, or record again"
        )


def _flat(settings: Mapping[str, Any]) -> dict[str, Any]:
    groups = (v if isinstance(v, dict) else {name: v} for name, v in settings.items())
    return {name: value for group in groups for name, value in group.items()}
