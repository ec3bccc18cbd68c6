"""Recordings that are never written again open whole, and still check the port."""

import json
from pathlib import Path

import pytest

from pyport.verify import Recording, check_recording

FOLDERS = sorted(Path(__file__).with_name("recordings_format_1").iterdir())


@pytest.mark.filterwarnings("ignore::pyport.PyportWarning")
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_recording_in_format_1_passes(folder):
    assert json.loads((folder / "manifest.json").read_bytes())["format_version"] == 1
    recording = Recording.load(folder)
    comparison = check_recording(recording).comparison
    assert comparison.passed, str(comparison)
    assert comparison.count("equal") == sum(bool(each.parts) for each in recording.stages) >= 8


@pytest.mark.filterwarnings("ignore::pyport.PyportWarning")
def test_a_recording_in_format_3_passes():
    folder = Path(__file__).with_name("recording_format_3")
    assert json.loads((folder / "manifest.json").read_bytes())["format_version"] == 3
    recording = Recording.load(folder)
    comparison = check_recording(recording).comparison
    assert comparison.count("equal") == len(recording.stages), str(comparison)
    assert sum(call["kind"] == "ported" for call in recording.calls) == 4
