"""The files in which the tracer's processes note what they see. `journal.R` writes them."""

import bisect
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from pyport import rds
from pyport.errors import InputError, NotPortedError
from pyport.rbase.kinds import NA_INTEGER

Event = dict[str, Any]


class Journal:
    """A run's events in order, and the values that they name, which are read when asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._columns: dict[str, Any] = {}
        self._texts: dict[str | None, list[str]] = {}
        paths = sorted(folder.glob("events-*"), key=lambda path: (int(path.suffix[1:]), path))
        self._events = _in_order([event for path in paths for event in _events_in(path)])

    def events(self, kind: str) -> list[Event]:
        return [event for event in self._events if event["event"] == kind]

    def column(self, name: str) -> Any:
        """A vector as an array of the type that pyport's readers would give it."""
        if name not in self._columns:
            found = self._object(name)
            if found.type == "list":
                text = rds.to_pandas(found["text"]).array
                self._columns[name] = text.take(found["codes"].values - 1)
            else:
                try:
                    self._columns[name] = rds.to_pandas(found).array
                except InputError as error:  # such as a date that is infinite
                    raise NotPortedError(
                        f"pandas cannot hold one of R's columns: {error}"
                    ) from None
        return self._columns[name]

    def numbers(self, name: str) -> NDArray[Any]:
        """A vector's doubles, or its integers with NA as the number that stands for it."""
        values = self._object(name).values
        if values.dtype.kind != "f":
            return values
        # R's NA is a signalling NaN, which NumPy warns of.
        missing = np.isnan(values)
        return np.where(missing, np.nan, values) if missing.any() else values

    def texts(self, name: str | None) -> list[str]:
        if name not in self._texts:
            self._texts[name] = [] if name is None else self.column(name).fillna("NA").tolist()
        return self._texts[name]

    def raw(self, name: str) -> bytes:
        return bytes(self._object(name).values)

    def table(self, kept: Mapping[str, Any]) -> pd.DataFrame:
        columns = dict(enumerate(map(self.column, kept["columns"])))
        table = pd.DataFrame(columns, index=pd.RangeIndex(kept["rows"]), copy=False)
        return table.set_axis(self.texts(kept["names"]), axis="columns")

    def matrix(self, kept: Mapping[str, Any]) -> Any:
        """A dense matrix as `numbers` has it, or a sparse one."""
        if "dense" in kept:
            return self.numbers(kept["dense"]).reshape(kept["size"], order="F")
        arrays = tuple(self.numbers(kept[name]) for name in ("entries", "places", "starts"))
        layout = sparse.csr_array if kept["by_row"] else sparse.csc_array
        return layout(arrays, shape=tuple(kept["size"]))

    def _object(self, name: str) -> Any:
        file_name, start, end = name.split()
        with (self.folder / file_name).open("rb") as file:
            file.seek(int(start))
            return rds.unserialize(file.read(int(end) - int(start)), "a value that R kept")


def doubles(numbers: NDArray[Any]) -> NDArray[np.float64]:
    """R's `as.numeric` of what `Journal.numbers` gives."""
    if numbers.dtype.kind == "f":
        return numbers
    return np.where(numbers == NA_INTEGER, np.nan, numbers)


def _events_in(path: Path) -> Iterator[Event]:
    """Each follows its size. A worker may have been ended before it wrote all of its last."""
    with path.open("rb") as file:
        while size := int.from_bytes(file.read(4), "little"):
            if len(contents := file.read(size)) == size:
                yield _plain(rds.unserialize(contents, "an event that R noted"))


def _in_order(events: list[Event]) -> list[Event]:
    """The script's own order, with each worker's events together, whichever of them ran faster."""
    own = [event for event in events if not event["worker"]]
    times = [event["time"] for event in own]
    workers = [(bisect.bisect(times, event["time"]), 0, event) for event in events]
    ranked = [each for each in workers if each[2]["worker"]]
    ranked += [(position, 1, event) for position, event in enumerate(own)]
    return [event for *_, event in sorted(ranked, key=lambda each: each[:2])]


def _plain(found: Any) -> Any:
    """As JSON's values. A vector of one is its element, unless R marked it with `I()`."""
    if found is None:
        return None
    if found.is_list:
        names, values = found.names, [_plain(item) for item in found.values]
        return dict(zip(names, values, strict=True)) if any(names) else values
    values = found.tolist()
    return values[0] if len(values) == 1 and "AsIs" not in found.classes else values
