"""The tables of other libraries, such as polars and Arrow, as pandas ones."""

from typing import Any

import pandas as pd


def as_table(data: Any) -> pd.DataFrame | None:
    """`data` as a DataFrame, or `None` if it is not a table with named columns."""
    if isinstance(data, pd.DataFrame):
        return data
    if not hasattr(data, "schema"):
        return None
    import narwhals

    if hasattr(data, "__arrow_c_array__") and hasattr(data, "num_columns"):
        data = narwhals.from_arrow(data, backend="pyarrow")  # a record batch
    table = narwhals.from_native(data, eager_only=True, pass_through=True)
    if not isinstance(table, narwhals.DataFrame):
        return None
    # Column by column, since polars would need Arrow to convert a whole table.
    columns = [_column(table.get_column(name)) for name in table.columns]
    return pd.DataFrame(dict(zip(table.columns, columns, strict=True)))


def _column(column: Any) -> pd.Series:
    import narwhals

    dtype = column.dtype
    if isinstance(dtype, narwhals.Enum):
        return pd.Series(pd.Categorical(column.to_list(), dtype.categories))
    if dtype.is_integer() and column.null_count():
        return pd.Series(column.to_list(), dtype="Int64")
    if dtype.is_integer() or dtype.is_float():
        return pd.Series(column.to_numpy())
    return pd.Series(column.to_list())
