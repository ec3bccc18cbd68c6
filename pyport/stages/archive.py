"""Tables and matrices as plain arrays in a NumPy archive, with JSON that describes them."""

import hashlib
import io
import json
import zipfile
from collections.abc import Hashable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

Description = dict[str, Any]

_CONTENTS = "contents"
_MASKED = (pd.arrays.IntegerArray, pd.arrays.BooleanArray)


def address(column: pd.Series) -> Hashable:
    """Where a column's values are. While it is held, a column at that address is equal to it."""
    if isinstance(column.dtype, np.dtype) or getattr(column.dtype, "storage", "") == "python":
        values = np.asarray(column.array)
        return values.ctypes.data, values.shape, values.strides, str(column.dtype)
    return id(column.array)


class Archive:
    """Arrays named by their content, so that a column which many values share is kept once."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]] | None = None) -> None:
        self.arrays = dict(arrays or {})
        self._added: dict[Hashable, tuple[pd.Series, Description]] = {}
        self._restored: dict[str, Any] = {}

    def to_bytes(self, listing: Description) -> bytes:
        contents = {_CONTENTS: np.frombuffer(json.dumps(listing).encode(), np.uint8)}
        buffer = io.BytesIO()
        # The quickest level: the usual one takes several times as long, for a tenth less.
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, array in (self.arrays | contents).items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, contents: bytes) -> tuple[Self, Description]:
        with np.load(io.BytesIO(contents), allow_pickle=False) as stored:
            arrays = dict(stored)
        return cls(arrays), json.loads(arrays.pop(_CONTENTS).tobytes())

    def add(self, values: NDArray[Any]) -> str:
        values = np.ascontiguousarray(values)
        digest = hashlib.sha256(values.dtype.str.encode())
        digest.update(values.view(np.uint8).data)
        self.arrays.setdefault(key := digest.hexdigest()[:32], values)
        return key

    def add_column(self, column: pd.Series) -> Description:
        if (place := address(column)) not in self._added:  # a table's versions share most columns
            self._added[place] = column, self._described(column)
        return self._added[place][1]

    def _described(self, column: pd.Series) -> Description:
        values = column.array
        if isinstance(values, pd.Categorical):
            levels = values.categories.tolist()
            return {"array": self.add(values.codes), "levels": levels, "ordered": values.ordered}
        if isinstance(column.dtype, pd.StringDtype):
            codes, texts = pd.factorize(column)
            spelling = np.frombuffer(json.dumps(texts.tolist()).encode(), np.uint8)
            return {"array": self.add(codes.astype(np.int32)), "texts": self.add(spelling)}
        if isinstance(values, _MASKED):
            known = column.to_numpy(column.dtype.numpy_dtype, na_value=0)
            return {"array": self.add(known), "missing": self.add(values.isna())}
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            instants = column.dt.tz_convert(None).to_numpy()
            return {"array": self.add(instants), "zone": str(column.dtype.tz)}
        return {"array": self.add(column.to_numpy())}

    def column(self, stored: Description) -> Any:
        key = json.dumps(stored)
        if key not in self._restored:
            self._restored[key] = self._column(self.arrays[stored["array"]], stored)
        return self._restored[key]

    def _column(self, values: NDArray[Any], stored: Description) -> Any:
        if "levels" in stored:
            levels = pd.Index(stored["levels"], dtype=object)
            return pd.Categorical.from_codes(values, levels, stored.get("ordered", False))
        if "texts" in stored:
            texts = pd.array(json.loads(self.arrays[stored["texts"]].tobytes()), dtype="str")
            return texts.take(values, allow_fill=True)
        if "missing" in stored:
            return _MASKED[values.dtype.kind == "b"](values, self.arrays[stored["missing"]])
        if "zone" in stored:
            return pd.DatetimeIndex(values, tz="UTC").tz_convert(stored["zone"]).array
        return values

    def add_value(self, value: Any) -> Description | None:
        """A DataFrame, whose column names may repeat, a Series or a sparse matrix."""
        if value is None:
            return None
        if isinstance(value, pd.Series):
            return {"vector": self.add_column(value)}
        if isinstance(value, pd.DataFrame):
            columns = [self.add_column(column) for _, column in value.items()]
            return {"names": value.columns.tolist(), "columns": columns, "rows": len(value)}
        arrays = [self.add(each) for each in (value.data, value.indices, value.indptr)]
        return {"sparse": arrays, "shape": list(map(int, value.shape))}

    def value(self, stored: Description | None) -> Any:
        if stored is None:
            return None
        if "vector" in stored:
            return pd.Series(self.column(stored["vector"]), copy=False)
        if "sparse" in stored:
            arrays = tuple(self.arrays[key] for key in stored["sparse"])
            return sparse.csc_array(arrays, shape=tuple(stored["shape"]))
        columns = dict(enumerate(map(self.column, stored["columns"])))
        table = pd.DataFrame(columns, index=pd.RangeIndex(stored["rows"]), copy=False)
        return table.set_axis(stored["names"], axis="columns")
