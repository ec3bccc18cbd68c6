"""R's vectors, factors, dates and data frames as NumPy's and pandas' own."""

import zoneinfo
from typing import Any

import numpy as np
import pandas as pd

from pyport.errors import InputError
from pyport.rbase.kinds import NA_INTEGER
from pyport.rds.objects import RObject, Vector

_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}


def to_numpy(vector: RObject | None) -> np.ndarray:
    """An atomic vector, in the shape of its `dim`.

    Integers and logicals that have an NA become doubles with NaN. Text and a factor's labels
    become objects, with None for NA.
    """
    vector = _atomic(vector)
    if vector.type == "character" or vector.inherits("factor"):
        array = np.array(vector.tolist(), object)
    elif vector.type == "raw":
        array = np.frombuffer(vector.values, np.uint8)
    elif vector.type in ("double", "complex"):
        array = vector.values
    elif (vector.values == NA_INTEGER).any():
        array = _doubles(vector)
    else:
        array = vector.values != 0 if vector.type == "logical" else vector.values
    dim = vector.attr("dim")
    if dim is None:
        return array
    try:
        return array.reshape(dim.tolist(), order="F")
    except (ValueError, TypeError):
        raise InputError("the file has an array whose dimensions do not fit its length") from None


def to_pandas(found: RObject | None) -> Any:
    """A data frame as a DataFrame, or a vector as a Series, indexed by its names if it has any.

    The types are those of pyport's readers: `Int32`, `boolean`, `str`, categoricals,
    `datetime64[s]` for dates, `datetime64[us]` in its zone for POSIXct, and `timedelta64[us]`.
    """
    if found is not None and found.inherits("data.frame"):
        return _frame(found)
    values = _column(_atomic(found))
    names = found.names if found else []
    return pd.Series(values, index=names if names and len(names) == len(values) else None)


def _frame(frame: RObject) -> pd.DataFrame:
    index = _row_names(frame.attr("row.names"))
    columns = {}
    for position, (name, column) in enumerate(frame.items()):
        try:
            columns[position] = _column(_atomic(column))
        except InputError as error:
            raise InputError(f"column {name!r}: {error}") from None
        if len(columns[position]) != len(index):
            raise InputError(
                f"column {name!r} has {len(columns[position]):,} values for {len(index):,} rows; "
                "make each column of a matrix a column of the table"
            )
    table = pd.DataFrame(columns, index=pd.RangeIndex(len(index)))
    return table.set_axis(index).set_axis([name for name, _ in frame.items()], axis="columns")


def _row_names(names: RObject | None) -> pd.Index:
    """Names that are text. Numbered rows count from 0, as those of a table that was read do."""
    if not isinstance(names, Vector):
        return pd.RangeIndex(0)
    if names.type == "character":
        return pd.Index(names.values, dtype="str")
    compact = names.type == "integer" and len(names.values) == 2 and names.values[0] == NA_INTEGER
    return pd.RangeIndex(abs(int(names.values[1])) if compact else len(names.values))


def _column(vector: Vector) -> Any:
    if vector.inherits("factor"):
        return _factor(vector)
    if vector.type == "character":
        return pd.array(vector.values, dtype="str")
    if vector.type == "raw":
        return np.frombuffer(vector.values, np.uint8)
    if vector.type == "complex":
        return vector.values
    if vector.inherits("Date"):
        return _ticks(np.floor(_doubles(vector)), 86400).view("datetime64[s]")
    if vector.inherits("POSIXct"):
        times = pd.DatetimeIndex(_ticks(_doubles(vector), 10**6).view("datetime64[us]"), tz="UTC")
        return times.tz_convert(_zone(vector)).array
    if vector.inherits("difftime"):
        units = vector.attr("units")
        if (seconds := _SECONDS.get(units and units.item())) is None:  # type: ignore[arg-type]
            raise InputError("the file has a difftime in unknown units")
        return _ticks(_doubles(vector), seconds * 10**6).view("timedelta64[us]")
    if vector.type == "double" and vector.inherits("integer64"):
        whole = vector.values.view(np.int64)
        return pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min)
    if vector.type == "double":
        return _doubles(vector)
    missing = vector.values == NA_INTEGER
    if vector.type == "logical":
        return pd.arrays.BooleanArray(vector.values != 0, missing)
    return pd.arrays.IntegerArray(vector.values, missing)


def _factor(vector: Vector) -> pd.Categorical:
    # pandas allows no level that is missing, as `addNA` makes, and none that repeats.
    codes, levels = pd.factorize(pd.array(vector.levels, dtype="str"))
    positions = np.where(vector.values == NA_INTEGER, 0, vector.values)
    return pd.Categorical.from_codes(
        np.append(-1, codes)[positions], levels, ordered=vector.inherits("ordered")
    )


def _zone(vector: Vector) -> str:
    """Times in the reader's own zone, or in one unknown here, are the same instants in UTC."""
    zone = vector.attr("tzone")
    name = next(iter(zone.tolist()), None) if zone and zone.type == "character" else None
    return name if name and name != "UTC" and name in zoneinfo.available_timezones() else "UTC"


def _ticks(numbers: np.ndarray, scale: int) -> np.ndarray:
    missing = np.isnan(numbers)
    known = np.where(missing, 0, numbers)
    if (np.abs(known) >= 2**62 / scale).any():
        raise InputError("the file has a date or a time that is infinite or out of pandas' range")
    whole = np.floor(known)
    ticks = whole.astype(np.int64) * scale + np.rint((known - whole) * scale).astype(np.int64)
    return np.where(missing, np.iinfo(np.int64).min, ticks)


def _doubles(vector: Vector) -> np.ndarray:
    if vector.type == "double":
        # R's NA is a signalling NaN, of which NumPy's arithmetic warns.
        return np.where(np.isnan(vector.values), np.nan, vector.values)
    return np.where(vector.values == NA_INTEGER, np.nan, vector.values)


def _atomic(found: RObject | None) -> Vector:
    if not isinstance(found, Vector) or found.is_list:
        raise InputError(
            f"the file has a {found.kind if found else 'NULL'} where values are needed"
        )
    return found
