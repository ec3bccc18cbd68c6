"""The order in which C++'s `std::sort` leaves equal keys, where a model depends on it."""

from ctypes import c_int64

import numpy as np
from numpy.typing import NDArray

from pyport.core.growth import Shuffle
from pyport.core.libm import Singles
from pyport.core.library import array_of, c_function
from pyport.errors import NotPortedError

_ENTRY = np.dtype([("row", np.int32), ("value", np.float32)])
_sort_entries = c_function("sort_entries", None, array_of(_ENTRY), c_int64)


def unstable_order(keys: Singles, library: Shuffle, purpose: str) -> NDArray[np.int64]:
    """The keys' positions from the least to the greatest. NaN comes last."""
    entries = np.empty(len(keys), _ENTRY)
    entries["row"], entries["value"] = np.arange(len(keys)), np.where(np.isnan(keys), np.inf, keys)
    if library == "llvm" and len(np.unique(entries["value"])) < len(keys):
        raise NotPortedError(
            f"{purpose} depends on how macOS sorts equal values, which is not ported; "
            "choose another platform"
        )
    _sort_entries(entries, len(entries))
    return entries["row"].astype(np.int64)
