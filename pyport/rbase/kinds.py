"""The kinds of column that R tells apart, in terms of pandas."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.errors import InputError

Kind = Literal["numeric", "logical", "text", "date", "datetime", "time"]

NA_INTEGER = -(2**31)
"""The number that stands for NA in R's integers and logicals."""

_BY_CONTENT: dict[str, Kind] = {
    "empty": "logical",  # R's NA is a logical
    "boolean": "logical",
    "integer": "numeric",
    "integer-na": "numeric",
    "floating": "numeric",
    "mixed-integer-float": "numeric",
    "decimal": "numeric",
    "date": "date",
    "datetime": "datetime",
    "datetime64": "datetime",
    "time": "time",
    "timedelta": "time",
    "timedelta64": "time",
}
_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")


def column_kind(column: pd.Series) -> Kind:
    """What R would take a pandas column for.

    A categorical is text. Timestamps without a zone are dates if all of them fall on midnight.
    """
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype | pd.StringDtype):
        return "text"
    if dtype.kind == "b":
        return "logical"
    if dtype.kind in "iuf":
        return "numeric"
    if dtype.kind == "m":
        return "time"
    if pd.api.types.infer_dtype(column) == "string":  # the usual case, found without a copy
        return "text"
    known = column.dropna()
    if dtype.kind == "M":
        zoned = isinstance(dtype, pd.DatetimeTZDtype) or pd.to_datetime(known).dt.tz is not None
        return "datetime" if zoned or (_since_epoch(known) % pd.Timedelta(days=1)).any() else "date"
    return _BY_CONTENT.get(pd.api.types.infer_dtype(known.astype(object)), "text")


def as_numeric(column: pd.Series, *, kind: Kind | None = None) -> NDArray[np.float64]:
    """R's `as.numeric`: days for dates, seconds for timestamps and times, 0 or 1 for logicals.

    A missing value is NaN. `kind` overrides `column_kind`, for timestamps that all happen to
    fall on midnight. A timestamp taken for a date is the day on which it falls in its own zone.
    """
    kind = kind or column_kind(column)
    if kind == "text":
        raise InputError(f"column {column.name!r} holds text, where numbers are needed")
    if kind in ("numeric", "logical"):
        return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
    if kind == "date":
        span = _since_epoch(_wall_clock(column)).dt.floor("D")
    elif kind == "datetime":
        span = _since_epoch(column)
    elif column.dtype.kind == "m":
        span = column
    else:
        span = pd.to_timedelta(column.map(str, na_action="ignore"))
    ticks = span.to_numpy("timedelta64[us]", na_value=np.timedelta64("NaT"))
    days, rest = np.divmod(ticks.view(np.int64), 86_400_000_000)
    hours, rest = np.divmod(rest, 3_600_000_000)
    minutes, rest = np.divmod(rest, 60_000_000)
    # readr adds the parts in this order, which decides the last bit of a fraction of a second.
    seconds = days * 86400.0 + (rest / 1e6 + minutes * 60.0 + hours * 3600.0)
    return np.where(np.isnat(ticks), np.nan, seconds / 86400 if kind == "date" else seconds)


def _wall_clock(column: pd.Series) -> pd.Series:
    """Timestamps as their own zone shows them, which is the day that they fall on."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return column.dt.tz_localize(None)
    if column.dtype.kind == "M" and isinstance(column.dtype, np.dtype):
        return column
    return column.astype(object).map(lambda t: pd.Timestamp(t).tz_localize(None), "ignore")


def _since_epoch(column: pd.Series) -> pd.Series:
    return pd.to_datetime(column, utc=True).astype("datetime64[us, UTC]") - _EPOCH
