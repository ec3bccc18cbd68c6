"""Predictions for a table's rows with some columns held at a grid's points, in bounded batches."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from pyport.boosting import Model
from pyport.boosting.dataset import Floats
from pyport.boosting.model import response_of, summation_of
from pyport.design import Column, ModelMatrix
from pyport.errors import InputError
from pyport.explain.forest import Forest, Indices
from pyport.explain.grids import as_values
from pyport.explain.routes import Routes, find_routes
from pyport.explain.rows import FeatureLayout, Values, length, take
from pyport.explain.shortcut import mean_leaf_sums
from pyport.explain.sweep import Sweep, rows_at_once

PredictionFunction: TypeAlias = Callable[[pd.DataFrame], ArrayLike]

_CELLS_AT_ONCE = 2_000_000

# For the objectives whose predictions are not their margins: the names of both scales.
_LOG = "log of the prediction"
_SCALES = {
    "binary:logistic": ("probability", "log-odds"),
    "reg:logistic": ("probability", "log-odds"),
    "binary:hinge": ("share of rows", "margin"),
    "multi:softprob": ("probability", "margin"),
    "multi:softmax": ("share of rows", "margin"),
    "count:poisson": ("expected count", "log of the expected count"),
    "reg:gamma": ("prediction", _LOG),
    "reg:tweedie": ("prediction", _LOG),
    "survival:cox": ("hazard ratio", "log of the hazard ratio"),
    "survival:aft": ("survival time", "log of the survival time"),
    "binary:logitraw": ("log-odds", "log-odds"),
}
_WITHOUT_LINK = (
    *("reg:squarederror", "reg:squaredlogerror", "reg:absoluteerror", "reg:pseudohubererror"),
    *("reg:quantileerror", "binary:logitraw"),
)


def scale_name(model: Model, *, margin: bool) -> str:
    """What a model's predictions or margins measure, such as "probability of yes"."""
    other = "prediction" if model.objective in _WITHOUT_LINK else "margin"
    name = _SCALES.get(model.objective, ("prediction", other))[margin]
    if model.classes and len(model.output_names) == 1 and name in ("probability", "log-odds"):
        return f"{name} of {model.classes[-1]}"
    return name


@dataclass(frozen=True, eq=False)
class RoutedGrid:
    """A grid, and the routes that spare predicting at each of its points, where there are any."""

    grid: Values
    routes: Routes | None = None

    def __len__(self) -> int:
        """The number of predictions that each row needs."""
        return length(self.grid) if self.routes is None else len(self.routes)

    def __getitem__(self, some: slice) -> "RoutedGrid":
        """A grid that makes some of those predictions."""
        if self.routes is None:
            return RoutedGrid(take(self.grid, some))
        return RoutedGrid(self.grid, replace(self.routes, right=self.routes.right[:, some]))

    def by_point(self, results: Floats) -> Floats:
        return results if self.routes is None else results[self.routes.of_point]


class Batch(NamedTuple):
    grid: int
    points: slice
    rows: slice
    predictions: NDArray[Any]
    """By point, row and output."""


class Predictor(ABC):
    """Something that predicts, and the rows that it is asked about."""

    n_rows: int
    outputs: tuple[str, ...]
    _width: int

    def routed(self, grid: Values) -> RoutedGrid:
        return RoutedGrid(grid)

    def has_shortcut(self, routed: RoutedGrid) -> bool:
        return False

    def batches(self, grids: Sequence[RoutedGrid]) -> Iterator[Batch]:
        for number, routed in enumerate(grids):
            yield from self._plain_batches(number, routed.grid)

    def predictions(self, routed: RoutedGrid) -> Floats:
        """By point or route, row and output."""
        result = np.empty((len(routed), self.n_rows, len(self.outputs)))
        for batch in self.batches([routed]):
            result[batch.points, batch.rows] = batch.predictions
        return result

    def means(self, grids: Sequence[RoutedGrid], weights: Floats | None) -> list[Floats]:
        """For each grid, the mean prediction by point or route, and by output."""
        weights = np.ones(self.n_rows) if weights is None else weights
        sums = [np.zeros((len(routed), len(self.outputs))) for routed in grids]
        for batch in self.batches(grids):
            sums[batch.grid][batch.points] += weights[batch.rows] @ batch.predictions
        return [total / weights.sum() for total in sums]

    def _plain_batches(self, number: int, grid: Values) -> Iterator[Batch]:
        size = _CELLS_AT_ONCE // max(self._width, 20) + 1
        n_points = max(size // self.n_rows, 1)
        for first_row in range(0, self.n_rows, size):
            rows = np.arange(first_row, min(first_row + size, self.n_rows))
            for first in range(0, length(grid), n_points):
                points = np.arange(first, min(first + n_points, length(grid)))
                flat = self._predict(
                    np.tile(rows, len(points)), take(grid, points.repeat(len(rows)))
                )
                places = slice(first, first + n_points), slice(first_row, first_row + size)
                yield Batch(number, *places, flat.reshape(len(points), len(rows), -1))

    @abstractmethod
    def _predict(self, rows: Indices, held: Values) -> NDArray[Any]:
        """Predictions for these rows, with `held` in the place of some of their columns."""


class ModelPredictor(Predictor):
    """One of pyport's models, on the rows' `values`."""

    def __init__(
        self, model: Model, values: Values, offsets: Floats | None, *, margin: bool = False
    ) -> None:
        assert model.encoding is not None
        # A curve has a value for each margin, so two classes share one, as in a bare booster.
        self._model, self._values, self._offsets = replace(model, levels=None), values, offsets
        self._margin = margin or model.objective in _WITHOUT_LINK
        self._layout, forest = FeatureLayout.of(model), Forest.of(model)
        self._forest = forest if model.ensemble.kind == "gbtree" else None  # dart weighs its trees
        self.n_rows, self.outputs = length(values), model.output_names
        self._width = len(model.feature_names if model.encoding.dense else model.encoding.terms)

    def routed(self, grid: Values) -> RoutedGrid:
        return RoutedGrid(
            grid, find_routes(self._forest, self._layout, grid) if self._forest else None
        )

    def has_shortcut(self, routed: RoutedGrid) -> bool:
        # A mean of probabilities or counts is no function of the mean margin.
        return self._margin and routed.routes is not None

    def means(self, grids: Sequence[RoutedGrid], weights: Floats | None) -> list[Floats]:
        direct = [g.routes for g in grids if g.routes is not None and self.has_shortcut(g)]
        predicted = iter(super().means([g for g in grids if not self.has_shortcut(g)], weights))
        if not (self._forest and direct):
            return list(predicted)
        start = self._forest.intercept
        if self._offsets is not None:
            start = np.average(self._offsets, axis=0, weights=weights)
        sums = iter(mean_leaf_sums(self._forest, direct, self._matrix, self.n_rows, weights))
        return [start + next(sums) if self.has_shortcut(g) else next(predicted) for g in grids]

    def batches(self, grids: Sequence[RoutedGrid]) -> Iterator[Batch]:
        routes_of = {
            n: routed.routes for n, routed in enumerate(grids) if routed.routes is not None
        }
        for number, routed in enumerate(grids):
            if number not in routes_of:
                yield from self._plain_batches(number, routed.grid)
        if not (self._forest and routes_of):
            return
        forest, step = self._forest, rows_at_once(self._forest)
        for start in range(0, self.n_rows, step):
            rows = slice(start, start + step)
            offsets = None if self._offsets is None else self._offsets[rows]
            sweep = Sweep(forest, self._matrix(rows), offsets, summation_of(self._model))
            for number, routes in routes_of.items():
                for route, margins in enumerate(sweep.margins(routes)):
                    scores = margins
                    if not self._margin:
                        scores = self._outcomes(response_of(self._model, margins))
                    yield Batch(number, slice(route, route + 1), rows, scores[None])

    def _matrix(self, rows: slice) -> csr_array:
        return self._layout.matrix(take(self._values, rows))

    def _predict(self, rows: Indices, held: Values) -> NDArray[Any]:
        matrix = self._layout.matrix({**take(self._values, rows), **held})
        offsets = None if self._offsets is None else self._offsets[rows]
        data = ModelMatrix(matrix, self._layout.encoding, rows)
        scores = self._model.predict(data, base_margin=offsets, output_margin=self._margin)
        scores = scores.reshape(len(rows), -1)
        return scores if self._margin else self._outcomes(scores)

    def _outcomes(self, predictions: NDArray[Any]) -> NDArray[Any]:
        if self._model.objective == "multi:softmax":  # the mean is then each class's share of rows
            return predictions == np.arange(len(self.outputs))
        return predictions


class FunctionPredictor(Predictor):
    """Any function of a table. It gets the table's own names, and levels in their own type."""

    def __init__(
        self,
        function: PredictionFunction,
        table: pd.DataFrame,
        columns: dict[str, Column],
        levels: dict[str, Any],
    ) -> None:
        self._function, self._table, self._columns, self._levels = function, table, columns, levels
        self.n_rows, self._width = table.shape
        self._labels = {str(label): label for label in table.columns}
        probe = function(table.iloc[:2].copy())
        names = getattr(probe, "columns", range(_numbers(probe, min(len(table), 2)).shape[1]))
        self.outputs = tuple(map(str, names)) if len(names) > 1 else ("prediction",)

    def _predict(self, rows: Indices, held: Values) -> NDArray[Any]:
        batch = self._table.iloc[rows].reset_index(drop=True)
        for name, points in held.items():
            batch[self._labels[name]] = self._cells(name, points)
        return _numbers(self._function(batch), len(rows))

    def _cells(self, name: str, points: NDArray[Any]) -> Any:
        if name in self._levels:
            cells = self._levels[name].take(points, allow_fill=True)
            return pd.Series(cells, dtype=object if cells.dtype == object else None)
        cells, dtype = as_values(self._columns[name], points), self._table[self._labels[name]].dtype
        if isinstance(cells, pd.DatetimeIndex) and cells.tz is not None:
            return cells.tz_convert(getattr(dtype, "tz", None))
        return cells


def _numbers(result: ArrayLike, n_rows: int) -> Floats:
    try:
        numbers = np.asarray(result, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            "the prediction function must return numbers; for classes, return probabilities"
        ) from error
    if numbers.ndim not in (1, 2) or len(numbers) != n_rows:
        raise InputError(
            f"the prediction function returned shape {numbers.shape} for {n_rows:,} rows; "
            "it must return a number, or a row of numbers, for each"
        )
    return numbers.reshape(n_rows, -1)
