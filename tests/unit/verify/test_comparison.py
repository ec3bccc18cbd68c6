import numpy as np
import pandas as pd
import pytest

from pyport.stages.differences import float_distance
from pyport.stages.stage import LAYOUTS, is_text
from pyport.verify import Recording, Stage, compare
from tests.golden.cases import FIXTURES


def difference(part, r, python):
    stages = ([Stage("stage", {part: pd.DataFrame(columns)})] for columns in (r, python))
    first = compare(*stages).first
    return first and first.difference


@pytest.mark.parametrize(
    ("a", "b", "precision", "steps"),
    [
        (1.0, 1 + 2**-52, np.float64, 1),
        (1.0, 2.0, np.float32, 2**23),
        (0.0, -0.0, np.float64, 1),
        (-5e-324, 5e-324, np.float64, 3),
        (-1.0, -1 - 2**-22, np.float32, 2),
    ],
)
def test_distance_in_representable_floats(a, b, precision, steps):
    assert float_distance(a, b, precision) == float_distance(b, a, precision) == steps


def test_equal_means_equal_bits_and_every_nan_is_missing():
    assert difference("cells", {"x": [np.nan]}, {"x": [-np.nan]}) is None
    found = difference("cells", {"x": [1, 0.0, 0.3]}, {"x": [1, -0.0, 0.1 + 0.2]})
    assert (found.place, found.r, found.python) == ("row 2, column x", "0", "-0")
    assert (found.count, found.total, found.distance) == (2, 3, 1)


def test_text_is_not_the_number_or_the_na_that_it_spells():
    found = difference("cells", {"x": pd.Categorical(["NA", "1"])}, {"x": [np.nan, 1]})
    assert (found.r, found.python, found.count) == ("'NA'", "NA", 2)


def test_an_entry_that_one_side_lacks_counts_once():
    r = {"column": [1, 1, 2], "row": [1, 2, 1], "value": [5, np.nan, 7]}
    found = difference("entries", r, {"column": [1, 2], "row": [1, 1], "value": [5.0, 7]})
    assert (found.place, found.r, found.python) == ("row 2, column 1", "NA", "absent")
    assert found.count == 1


def test_a_stage_or_a_part_that_one_side_lacks_is_a_difference():
    size = {"size": pd.DataFrame({"rows": [1]})}
    one, two = Stage("one", size), Stage("two", size)
    assert compare([one, two], [one]).first.stage == "two"
    assert compare([one], [one, two]).first.stage == "two"
    assert compare([one], [Stage("one", size | {"labels": pd.DataFrame()})]).first.stage == "one"


def test_nothing_checked_does_not_pass():
    assert not compare([], []).passed
    assert not compare([Stage("call", note="why")], [Stage("call")]).passed


def test_a_change_to_any_column_of_any_stage_is_seen():
    stages = Recording.load(FIXTURES / "multiclass-3.2").stages
    columns = [
        (stage, part, name)
        for stage in stages
        for part, table in stage.parts.items()
        for name in table
        if len(table)
    ]
    assert len(columns) > 50
    for stage, part, name in columns:
        table = stage.parts[part].copy()
        values = table[name].astype(object if is_text(table[name]) else float)
        row = values.last_valid_index()
        if is_text(table[name]):
            values[row] += "?"
        else:
            values[row] = 1e6 if name in LAYOUTS[part].keys else np.nextafter(values[row], np.inf)
        table[name] = values.astype("category") if is_text(table[name]) else values
        changed = Stage(stage.name, stage.parts | {part: table})
        assert compare([stage], [changed]).first.difference.part == part
