"""Finding an R's platform, and what a check against another release may claim."""

import dataclasses
import json

import numpy as np
import pytest

import pyport
from pyport.errors import InputError, ParityWarning
from pyport.rbase.releases import RELEASES
from pyport.verify import Recording, check_recording
from pyport.verify.which_r import notes_on_r, platform_to_follow, sampled_columns
from tests.command import exit_code
from tests.golden.cases import FIXTURES, write_policies

LIBRARIES = ("gcc4", "gcc7", "gcc11", "macos")


@dataclasses.dataclass
class FakeR:
    """Answers the probe as an R with some C++ library would."""

    version: str
    system: str
    columns: list[int]

    def source(self, script):
        assert script == "platform.R"

    def eval(self, code, **variables):
        columns = np.array(self.columns)
        return {"version": [self.version], "system": [self.system], "columns": columns}


def fake_r(release, system, library):
    return FakeR(
        f"{release}.0.1", system, sampled_columns(pyport.RSetup(release, platform=library))
    )


def asking_for(case, **settings):
    golden = Recording.load(FIXTURES / case)
    about = golden.about | {"settings": golden.about["settings"] | settings}
    return dataclasses.replace(golden, about=about)


@pytest.mark.parametrize("release", [row.name for row in RELEASES])
def test_the_probe_tells_every_library_from_the_others(release):
    found = {tuple(sampled_columns(pyport.RSetup(release, platform=name))) for name in LIBRARIES}
    assert len(found) == len(LIBRARIES)


@pytest.mark.parametrize(
    ("release", "system", "library", "expected"),
    [
        ("3.2", "Linux", "gcc11", "linux"),
        ("3.2", "Darwin", "macos", "macos"),
        ("1.7", "Windows", "gcc7", "gcc7"),
        ("1.5", "Linux", "gcc11", "gcc11"),
        ("0.90", "Windows", "gcc4", "windows"),
        ("0.90", "Linux", "gcc4", "gcc4"),
    ],
)
def test_the_default_gives_way_to_rs_own_platform(release, system, library, expected):
    assert platform_to_follow(fake_r(release, system, library), pyport.RSetup(release)) == expected


def test_a_platform_that_r_is_not_cannot_be_checked():
    r = fake_r("1.7", "Linux", "gcc11")
    assert platform_to_follow(r, pyport.RSetup("1.7", platform="windows")) == "windows"
    with pytest.raises(InputError, match="cannot check macos"):
        platform_to_follow(r, pyport.RSetup("1.7", platform="macos"))


def test_an_unknown_shuffle_is_reported():
    with pytest.warns(ParityWarning, match="in a way that pyport does not know"):
        assert platform_to_follow(FakeR("3.2.0.1", "Linux", [0] * 10), pyport.RSetup()) == "linux"


@pytest.mark.filterwarnings("ignore:R.s stratified folds are unbalanced")
@pytest.mark.parametrize("case", ["regression-1.7", "script-1.7"])
def test_a_pass_on_another_release_says_so_and_is_not_strict(case):
    recording = asking_for(case, r_xgboost="1.7.11")
    comparison = check_recording(recording).comparison
    assert comparison.passed
    assert "(on xgboost 1.7.6, not 1.7.11)" in comparison.verdict
    assert "no proof for 1.7.11" in next(notes_on_r(recording.about))
    strict = check_recording(recording, strict=True).comparison
    assert strict.verdict == "Not proved: R ran xgboost 1.7.6, not 1.7.11"


def test_the_build_is_named(capsys):
    assert exit_code("verify", "--golden", FIXTURES / "regression-1.3") == 0
    result = capsys.readouterr()
    assert result.err == "note: R ran xgboost 1.3.3, which stands for 1.3\n"
    assert "Ckmeans.1d.dp" in result.out
    assert not list(notes_on_r(Recording.load(FIXTURES / "binary-0.90").about))


@pytest.mark.filterwarnings("ignore:.*takes NA in a matrix of integers")
def test_a_recordings_platform_is_followed():
    comparison = check_recording(asking_for("classic-1.6", r_platform="gcc11")).comparison
    assert not comparison.passed
    assert comparison.outcomes[-1].status == "differs"


def test_the_flag_reaches_the_trees_and_is_stored(tmp_path):
    data, predictions = write_policies(tmp_path), set()
    for platform in ("linux", "macos"):
        out = tmp_path / platform
        flags = ["--target", "cost", "--nrounds", "3", "--r-platform", platform, "--out", out]
        assert exit_code("run", data, "--r-xgboost", "1.5", *flags) == 0
        assert json.loads((out / "run.json").read_text())["settings"]["r_platform"] == platform
        predictions.add((out / "predictions.csv").read_text())
    assert len(predictions) == 2
