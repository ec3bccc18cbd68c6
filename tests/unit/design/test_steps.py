"""Frozen steps: their storage, and the one answer that they give however the rows arrive."""

import copy
import datetime
import json
import math
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pyport import Encoding, InputError, PyportWarning, model_matrix
from pyport.design import Column, transforms
from pyport.design.expansion import coded
from pyport.design.plan import Plan
from pyport.design.steps import Complete
from tests.bits import assert_same_bits

TABLE = pd.DataFrame(
    {
        "lot area": [10.0, None, 300.0, 7.5],
        "city": ["Oslo", None, "Lima", "Rome"],
        "member": pd.array([True, None, False, True], "boolean"),
        "day": pd.to_datetime(["2024-02-29", None, "1969-12-31", "2001-07-01"]),
        "rooms": pd.array([3, None, 9, 1], "Int64"),
    }
)


def frozen(sparse=False):
    plan = Plan()
    plan.read(Column("id", "numeric"))
    plan.read(Column("lot area", "numeric"))
    plan.read(Column("city", "text", ("Oslo", "Rome"), unseen="warned"))
    plan.read(Column("member", "logical", ("FALSE", "TRUE")))
    plan.read(Column("day", "date"))
    plan.read(Column("rooms", "numeric"))
    transforms.center(plan, "id", 1.0)
    transforms.impute(plan, "lot area", math.nan)
    transforms.log(plan, "lot area", 10.0)
    transforms.recode(plan, "city", ("Oslo", "Rome"), others="new")
    transforms.to_integer(plan, "rooms", [1.0, 3.0], zero_based=False)
    transforms.date_part(plan, "day", "doy")
    transforms.date_part(plan, "day", "semester", ("I", "II"))
    features = [(name, plan.table[name]) for name in ("lot area", "member", "rooms", "day_doy")]
    features += coded(plan, plan.table["city"], "contr.treatment", "city_".__add__)
    features += coded(plan, plan.table["day_semester"], "contr.sum", "half".__add__)
    return plan.encoding(features, sparse=sparse)


def test_steps_give_their_columns_and_need_no_column_that_was_removed():
    encoding = frozen()
    names = ("lot area", "member", "rooms", "day_doy", "city_Rome", "city_new", "half1")
    assert encoding.feature_names == names
    assert list(encoding.kinds) == list(TABLE)
    assert [source for (source,) in encoding.sources][3:] == ["day", "city", "city", "day"]
    expected = [
        [1, 1, 2, 60, 0, 0, 1],
        [math.nan] * 7,
        [math.log10(300), 0, 0, 365, 0, 1, -1],
        [math.log10(7.5), 1, 1, 182, 1, 0, -1],
    ]
    assert_same_bits(encoding.encode(TABLE).toarray(), np.array(expected, float))


def test_a_sparse_matrix_leaves_out_zeros_and_keeps_na():
    sparse, dense = frozen(sparse=True).encode(TABLE), frozen().encode(TABLE)
    assert_same_bits(sparse.toarray(), dense.toarray())
    assert sparse.nnz == np.count_nonzero(dense.data) < dense.nnz


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("copies", [0, 20_000])
def test_batches_make_no_difference(sparse, copies):
    encoding, rows = frozen(sparse), np.tile(np.arange(4), copies)
    expected = encoding.encode(TABLE).toarray()[rows]
    assert_same_bits(encoding.encode(TABLE.iloc[rows]).toarray(), expected)


@pytest.mark.parametrize("row", range(4))
@pytest.mark.parametrize("encoding", [frozen(), model_matrix(TABLE, na_action="pass").encoding])
def test_a_record_is_a_row_of_a_table(encoding, row):
    series = TABLE.iloc[row]
    as_json = json.loads(series.to_json(date_format="iso").replace("T00:00:00.000", ""))
    as_text = {name: None if cell is None else str(cell) for name, cell in as_json.items()}
    plain = as_json | {"day": as_json["day"] and datetime.date.fromisoformat(as_json["day"])}
    expected = encoding.encode(TABLE).toarray()[[row]]
    for record in (series, series.to_dict(), TABLE.iloc[[row]], as_json, as_text, plain):
        assert_same_bits(encoding.encode(record).toarray(), expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rooms": "many"}, "rooms.*many"),
        ({"rooms": [1, 2]}, "'rooms' holds a list"),
        ({"rooms": math.inf}, "'rooms' has the value inf"),
        ({"lot area": 0}, "'lot area' has the value -inf"),
        ({"day": "2024-02-30"}, "day.*2024-02-30"),
        ({"member": "perhaps"}, "unseen level 'perhaps'"),
    ],
)
def test_a_bad_cell_of_a_record_is_named(change, message):
    with pytest.raises(InputError, match=message):
        frozen().encode(TABLE.iloc[0].to_dict() | change)


def test_a_record_needs_every_key():
    with pytest.raises(InputError, match="no column 'rooms'"):
        frozen().encode(TABLE.iloc[0].drop("rooms").to_dict())


def test_a_value_that_a_step_loses_is_warned_of():
    with pytest.warns(PyportWarning, match="'lot area' has values for which log is undefined"):
        matrix = frozen().encode(TABLE.iloc[0].to_dict() | {"lot area": -1})
    assert math.isnan(matrix.data[0])


def test_a_row_that_r_would_drop_is_refused():
    plan = Plan()
    plan.read(Column("rooms", "numeric"))
    plan.steps.append(Complete("rooms"))
    encoding = Encoding.from_json(plan.encoding(list(plan.table.items())).to_json())
    assert encoding.encode({"rooms": 2}).data.tolist() == [2]
    with pytest.raises(InputError, match=r"'rooms' has missing values.*step_naomit"):
        encoding.encode(TABLE)


def test_steps_are_stored_whole_in_strict_json_of_a_format_that_older_releases_refuse():
    encoding = frozen()
    matrix, text = encoding.encode(TABLE).toarray(), encoding.to_json()
    assert json.loads(text, parse_constant=pytest.fail)["format"] == 2
    assert json.loads(model_matrix(TABLE, na_action="pass").encoding.to_json())["format"] == 1
    for again in (Encoding.from_json(text), pickle.loads(pickle.dumps(encoding))):
        assert again.to_json() == text
        assert_same_bits(again.encode(TABLE).toarray(), matrix)


def places(document):
    for key, item in document.items() if isinstance(document, dict) else enumerate(document):
        yield (key,)
        if isinstance(item, dict | list):
            yield from ((key, *rest) for rest in places(item))


@pytest.mark.filterwarnings("ignore::pyport.PyportWarning")
@pytest.mark.parametrize("junk", [None, 7, 0.5, "city", "lot area", [], ["system", "ls"], {}])
def test_any_damage_to_a_step_is_reported_or_harmless(junk):
    document, refused = json.loads(frozen().to_json()), 0
    for *path, last in places(document["steps"]):
        damaged = parent = copy.deepcopy(document)
        for key in ("steps", *path):
            parent = parent[key]
        parent[last] = junk
        try:
            assert Encoding.from_json(json.dumps(damaged)).encode(TABLE).shape == (4, 7)
        except InputError:
            refused += 1
    assert refused > 30


@pytest.mark.parametrize("cell", [100000, 1e5, "1e+05"])
def test_a_level_that_was_a_number_is_found_as_r_spells_it(cell):
    plan = Plan()
    plan.read(Column("limit", "numeric"))
    factor = replace(plan.as_factor(plan.table["limit"]), levels=("7", "1e+05"))
    encoding = plan.encoding(coded(plan, factor, "contr.treatment", str))
    assert encoding.encode({"limit": cell}).data.tolist() == [1]
    assert encoding.encode({"limit": "7.0"}).data.tolist() == [0]


def test_a_step_that_learnt_other_labels_than_those_assumed_is_refused():
    plan = Plan()
    plan.read(Column("day", "date"))
    transforms.date_part(plan, "day", "semester", ("first", "second"))
    transforms.to_integer(plan, "day_semester", ["premier", "second"], zero_based=False)
    with pytest.raises(InputError, match="'premier' of 'day_semester' is in a locale"):
        plan.encoding([("half", plan.table["day_semester"])])
