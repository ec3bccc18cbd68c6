"""What an encoding knows of its table does not depend on what pandas remembers."""

import datetime

import pandas as pd
import pytest

import pyport
from pyport.reading import find_column
from tests.bits import assert_same_bits


@pytest.mark.parametrize("text", ["id,x\n1,1.5\n2,2.5\n", "id,x\na,\nb,y\n", "id,x\na, z\nb,y\n"])
@pytest.mark.parametrize(
    ("read", "reader"), [(pyport.read_csv, "readr"), (pyport.read_csv_base, "base")]
)
def test_the_reader_survives_a_merge(tmp_path, text, read, reader):
    (path := tmp_path / "table.csv").write_text(text)
    table = read(path)
    merged = table.merge(pd.DataFrame({"id": table["id"].to_numpy(), "z": [0.5, 1.5]}))
    assert table.attrs == {}
    assert pyport.sparse_model_matrix(merged).encoding.reader == reader


def test_a_spelling_never_comes_to_mean_another_column(tmp_path):
    (path := tmp_path / "table.csv").write_text("a b,a.b,lot area\n1,2,3\n")
    table = pyport.read_csv(path)
    assert find_column(table, "a b") == "a.b.1"
    table.attrs.clear()
    assert find_column(table, "lot area") == "lot.area"
    with pytest.raises(pyport.InputError, match="could mean"):
        find_column(table, "a b")


@pytest.mark.parametrize("zone", ["Europe/Paris", "America/Los_Angeles", "Pacific/Kiritimati"])
@pytest.mark.parametrize("hours", [0, 23])
def test_a_date_in_a_zone_is_the_same_day(zone, hours):
    days = pd.DataFrame({"day": pd.to_datetime(["2020-03-27", "1969-12-30", None])})
    trained = pyport.data_matrix(days)
    zoned = (days["day"] + datetime.timedelta(hours=hours)).dt.tz_localize(zone)
    for column in (zoned, zoned.astype(object), zoned.dt.tz_localize(None)):
        encoded = trained.encoding.encode(pd.DataFrame({"day": column}))
        assert_same_bits(encoded.toarray(), trained.matrix.toarray())
