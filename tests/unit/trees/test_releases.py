"""Files that other releases' libraries wrote, and what those libraries predicted from them."""

import json
from pathlib import Path

import numpy as np
import pytest

from pyport.core.links import LINKS
from pyport.errors import NotPortedError
from pyport.trees import ensemble_bytes, margins, read_ensemble

WRITTEN = {path.stem: np.load(path) for path in Path(__file__).with_name("releases").glob("*.npz")}


def contents(release, name):
    return WRITTEN[release][name].tobytes()


@pytest.mark.parametrize("release", sorted(WRITTEN))
def test_every_format_gives_its_own_releases_bits(release):
    written, number = WRITTEN[release], tuple(map(int, release.split(".")))
    names = [name for name in written if "." in name]
    assert len(names) >= 7
    for name in names:
        case, _, suffix = name.partition(".")
        if (release, case) == ("3.4.1", "quantiles"):
            continue
        read = read_ensemble(contents(release, name), name)
        stated = (0,) if number < (1,) else number[:2] if suffix == "deprecated" else number
        assert read.release == stated
        apart = number < ((1, 4) if case == "dart" else (1, 3))
        found = margins(
            read.learned, written["rows"], read.start, summation="apart" if apart else "running"
        )
        assert found.tobytes() == written[f"{case} margins"].tobytes(), name
        predicted = LINKS[read.objective].response(found)
        assert predicted.tobytes() == written[f"{case} predictions"].tobytes(), name
        assert read.kind == {"dart": "dart", "linear": "gblinear"}.get(case, "gbtree")
        assert case == "linear" or read.n_rounds == 4, name
        assert case != "pruned" or read.trees.pruned.any()
        again = read_ensemble(ensemble_bytes(read), name)
        assert ensemble_bytes(again) == ensemble_bytes(read)


def test_a_binary_is_read_with_and_without_its_mark():
    marked = contents("1.5.1", "logistic.deprecated")
    assert marked.startswith(b"binf")
    assert ensemble_bytes(read_ensemble(marked[4:], "")) == ensemble_bytes(
        read_ensemble(marked, "")
    )


def test_an_unmarked_binary_may_start_with_a_brace():
    read = read_ensemble(b"{" + contents("0.90", "pruned.deprecated")[1:], "")
    assert read.base_score.tobytes() == b"{\0\0?"


@pytest.mark.parametrize(
    "save", [lambda text: text.encode("utf-8-sig"), lambda t: f"\n{t}".encode()]
)
def test_json_may_have_been_through_an_editor(save):
    plain = contents("2.1.4", "dart.json")
    edited = save(json.dumps(json.loads(plain), indent=2).replace("\n", "\r\n"))
    assert ensemble_bytes(read_ensemble(edited, "")) == ensemble_bytes(read_ensemble(plain, ""))


def test_an_old_forests_rounds_are_found_from_early_stopping():
    model = json.loads(contents("1.5.1", "logistic.json"))
    model["learner"]["attributes"] = {"best_iteration": "0", "best_ntreelimit": "2"}
    assert read_ensemble(json.dumps(model).encode(), "").trees.round.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("quantiles.json", b"", b"", "sorts each row's quantiles"),
        ("dart.json", b"[3,4,1]", b"[3,5,0]", "from xgboost 3.5.0"),
        ("dart.json", b"reg:squarederror", b"reg:expectileerror", "'reg:expectileerror'"),
    ],
)
def test_what_is_newer_and_unknown_is_refused(name, old, new, message):
    with pytest.raises(NotPortedError, match=message):
        read_ensemble(contents("3.4.1", name).replace(old, new), "model")
