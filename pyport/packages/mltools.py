"""The one-hot columns of R's mltools."""

from collections.abc import Sequence

import pandas as pd

from pyport.errors import InputError, NotPortedError
from pyport.packages.indicators import indicator
from pyport.rbase.factors import factorize, is_ordered

__all__ = ["one_hot"]


def one_hot(
    dt: pd.DataFrame,
    cols: str | Sequence[str] = "auto",
    *,
    sparsify_nas: bool = False,
    na_cols: bool = False,
    drop_cols: bool = True,
    drop_unused_levels: bool = False,
) -> pd.DataFrame:
    """`one_hot(dt, ...)`: a column for each level, in its factor's place.

    By default it encodes the factors that are not ordered, and leaves text as it is.
    """
    factors = [name for name, dtype in dt.dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]
    if isinstance(cols, str):
        cols = [name for name in factors if not is_ordered(dt[name])] if cols == "auto" else [cols]
    if wrong := [name for name in cols if name not in factors]:
        raise InputError(f"the table has no factor {wrong[0]!r}; make one with rbase.factor")
    columns = []
    for name, column in dt.items():
        if name not in cols or not drop_cols:
            columns.append((name, column.array))
        if name not in cols:
            continue
        factor = factorize(column, "bytes")
        codes, levels = factor.without_unused_levels() if drop_unused_levels else factor
        missing = codes < 0
        if not levels or ("NA" in levels and missing.any()):
            raise NotPortedError(
                f"one_hot is not ported for {name!r}, which has no level, or both NA and 'NA'"
            )
        if na_cols and missing.any():
            columns.append((f"{name}_NA", indicator(missing)))
        unknown = None if sparsify_nas else missing
        columns += [(f"{name}_{v}", indicator(codes == n, unknown)) for n, v in enumerate(levels)]
    if len(dict(columns)) < len(columns):
        raise NotPortedError("one_hot would give two columns one name; rename a column or a level")
    return pd.DataFrame(dict(columns), dt.index)
