import io
import json

import numpy as np
import pandas as pd
import pytest

from pyport import InputError
from pyport.stages.recording import _checksum
from pyport.verify import Recording, Stage

CELLS = pd.DataFrame(
    {
        "number": [-0.0, 5e-324, 0.1 + 0.2, np.nan],
        "../text": pd.Categorical(["NA", None, "", "é\n"]),
    }
)


@pytest.fixture
def folder(tmp_path):
    stages = [Stage("table", {"cells": CELLS}), Stage("call", note="why not")]
    Recording({"seed": 1}, stages, files={"abc": b"\0\r\n"}).save(tmp_path)
    return tmp_path


def edit(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def test_nothing_is_lost(folder):
    edit(folder / "manifest.json", b"\n", b"\r\n")  # as git may do
    recording = Recording.load(folder)
    cells = recording["table"].parts["cells"]
    assert cells["number"].to_numpy().tobytes() == CELLS["number"].to_numpy().tobytes()
    assert cells["../text"].tolist() == CELLS["../text"].tolist()
    assert (recording.about, recording.files) == ({"seed": 1}, {"abc": b"\0\r\n"})
    assert recording["call"].note == "why not"


def test_the_same_stages_give_the_same_bytes(folder):
    stored = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert Recording.load(folder).contents() == stored


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "stages.npz").unlink(),
        lambda folder: (folder / "stages.npz").write_bytes(b"PK"),
        lambda folder: edit(folder / "manifest.json", b'"seed": 1', b'"seed": 2'),
        lambda folder: edit(folder / "manifest.json", b"}", b""),
        lambda folder: edit(folder / "manifest.json", b'"format_version": 2', b'"x": 1'),
    ],
)
def test_damage_is_reported_as_that(folder, damage):
    damage(folder)
    with pytest.raises(InputError, match="is damaged"):
        Recording.load(folder)


def test_a_newer_format_is_refused(folder):
    edit(folder / "manifest.json", b'"format_version": 2', b'"format_version": 3')
    with pytest.raises(InputError, match="format version 3; upgrade"):
        Recording.load(folder)


def test_a_pickle_is_not_loaded(folder):
    archive = io.BytesIO()
    np.savez(archive, contents=np.array([{}], dtype=object))
    manifest = {"format": "pyport recording", "format_version": 1}
    manifest["checksum"] = _checksum(manifest, archive.getvalue())
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / "stages.npz").write_bytes(archive.getvalue())
    with pytest.raises(InputError, match="is damaged") as refusal:
        Recording.load(folder)
    assert "allow_pickle=False" in str(refusal.value.__cause__)


def test_another_programs_manifest_is_left_alone(tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    with pytest.raises(InputError, match="not pyport's to replace"):
        Recording({}, []).save(tmp_path)
    assert (tmp_path / "manifest.json").read_text() == "{}"
