"""A dataset's labels, weights and groups as the objectives and metrics read them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.boosting.dataset import Dataset
from pyport.core.libm import Singles
from pyport.errors import InputError


def labels(data: Dataset) -> Singles:
    return data.required_label.astype(np.float32)


def row_weights(data: Dataset, user: str) -> Singles:
    if data.weight is None:
        return np.ones(len(data), np.float32)
    if len(data.weight) != len(data):
        raise InputError(f"{user} needs a weight for each row, and not for each group; drop them")
    return data.weight.astype(np.float32)


def checked_labels(data: Dataset, valid: NDArray[np.bool_], user: str, rule: str) -> Singles:
    if not valid.all():
        row = int(np.argmin(valid))
        raise InputError(
            f"{user} needs labels that are {rule}, "
            f"but row {row + 1} has {data.required_label[row]:g}"
        )
    return labels(data)


def sum_in_order(values: NDArray[Any], dtype: type = np.float64) -> Any:
    """From the first to the last, whereas NumPy's `sum` adds pairwise."""
    return np.cumsum(values, dtype=dtype)[-1] if len(values) else dtype(0)


class Groups:
    """The rows' groups for ranking. Rows without any are one group."""

    def __init__(self, data: Dataset) -> None:
        self.sizes = np.array([len(data)]) if data.group is None else data.group
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.of_row = np.repeat(np.arange(len(self)), self.sizes)
        self.rank = np.arange(len(data)) - self.starts[self.of_row]
        """Each row's position in its group, from 0."""
        weights = np.ones(len(self)) if data.weight is None else data.weight[: len(self)]
        self.weights: Singles = weights.astype(np.float32)

    def __len__(self) -> int:
        return len(self.sizes)

    def falling(self, keys: Singles) -> NDArray[np.int64]:
        """Each group's rows from its largest key down, with equal ones in their own order."""
        return np.lexsort((-keys, self.of_row))

    def sums(self, values: NDArray[Any]) -> NDArray[Any]:
        """Each group's values, added in order in double precision."""
        return np.bincount(self.of_row, values, len(self))

    def split(self, values: Singles) -> list[Singles]:
        return np.split(values, self.starts[1:])
