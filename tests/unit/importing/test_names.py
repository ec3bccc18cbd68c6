"""Feature names that could be read in more than one way."""

import pandas as pd
import pytest

from pyport.importing.names import match_names
from pyport.importing.tables import Table


def read(names, **columns):
    rows = pd.DataFrame({name: pd.Series(values) for name, values in columns.items()})
    match = match_names(names, Table(rows, tuple(rows), "readr", "icu"), [True] * len(names))
    return [
        feature and " ".join(f"{a.column}={a.level or a.degree or a.kind}" for a in feature)
        for feature in match.features
    ]


@pytest.mark.parametrize(
    ("names", "columns", "expected"),
    [
        (["x1", "x2", "x1"], {"x": ["0", "1", "2"], "x1": [5]}, ["x=1", "x=2", "x1=value"]),
        (
            ["x1", "z", "x1", "x2"],
            {"x": ["0", "1", "2"], "x1": [5], "z": [1]},
            ["x1=value", "z=value", "x=1", "x=2"],
        ),
        (["ac", "abc"], {"a": ["a", "c", "bc"], "ab": ["a", "c"]}, ["a=c", "a=bc"]),
        (["abd", "abc"], {"a": ["a", "bc"], "ab": ["c", "d"]}, ["ab=d", "ab=c"]),
        (["size.L", "size.M"], {"size": ["S", "M", "L"]}, ["size=L", "size=M"]),
        (["size.L", "size.Q"], {"size": ["S", "M", "L"]}, ["size=1", "size=2"]),
        (["n1e+05", "n2e+05"], {"n": [0, 1e5, 2e5]}, ["n=100000", "n=200000"]),
        (["age", "age2"], {"age": [1, 2]}, ["age=value", None]),
        (["age2"], {"age": [1, 2, 3, 4]}, [None]),
        (["age.25"], {"age": ["<25", ">25"]}, [None]),
        (["SexM"], {"Sex": ["male", "female"]}, [None]),
        (["home_type_town_house"], {"HomeType": ["Flat", "Town house"]}, ["HomeType=Town house"]),
    ],
)
def test_readings(names, columns, expected):
    assert read(names, **columns) == expected
