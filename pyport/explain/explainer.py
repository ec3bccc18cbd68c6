"""Partial dependence: the mean prediction as columns are held at one value after another."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pyport.boosting import Model
from pyport.boosting.dataset import Floats
from pyport.design import Column, Unseen
from pyport.errors import InputError, check_choice
from pyport.explain.grids import R_POINTS, Grids, as_values, make_grid
from pyport.explain.inputs import checked_weights, chosen_rows, described, offsets_of
from pyport.explain.predictors import (
    FunctionPredictor,
    ModelPredictor,
    PredictionFunction,
    Predictor,
    RoutedGrid,
    scale_name,
)
from pyport.explain.ranking import column_importance
from pyport.explain.rows import Values, read_values, take
from pyport.rbase.columns import find_column
from pyport.rbase.random import RandomStream

Scale = Literal["response", "margin"]

MAX_PAIR_POINTS = 100_000
MAX_PREDICTIONS = 100_000_000
MAX_INDIVIDUAL_VALUES = 10_000_000


class Explainer:
    """A model, and the rows over which its predictions are averaged.

    Args:
        model: A model that was trained on a table, or any function from a table to a number, or
            a row of numbers, for each of its rows.
        data: The rows, usually the training table. Grids span all of them, even with `sample`.
        scale: "response" for what `predict` gives, or "margin" for the sum before the link.
        weights: A weight for each row, or the name of a column of weights.
        base_margin: An offset for each row, unless the model names its own offset column.
        sample: Average over this many rows, drawn as R's `sample(nrow(data), sample)` does.
        rng: The stream to draw them from; by default, that of `set_seed(1)`.
        unseen: What to make of a level that training did not have.

    Attributes:
        columns: The columns that can be explained, the most important first.
        importance: Their shares of the model's gain, or of a linear booster's absolute weights.
            It is `None` for a function.
        rows: The positions, from 0, of the rows that are averaged.
        outputs: The results' value columns: `prediction`, or one per class or quantile.
        scale: What those measure, such as "probability of yes" or "log-odds".
    """

    def __init__(
        self,
        model: Model | PredictionFunction,
        data: pd.DataFrame,
        *,
        scale: Scale = "response",
        weights: ArrayLike | str | None = None,
        base_margin: ArrayLike | None = None,
        sample: int | None = None,
        rng: RandomStream | None = None,
        unseen: Unseen = "error",
    ) -> None:
        check_choice("scale", scale, Scale)
        check_choice("unseen", unseen, Unseen)
        self.rows = chosen_rows(data, sample, rng)
        kept = self.rows if len(self.rows) < len(data) else slice(None)
        self._weights = None if weights is None else checked_weights(weights, data, kept)
        self.importance: pd.Series | None = None
        self._predictor: Predictor
        if isinstance(model, Model):
            if model.encoding is None:
                raise InputError(
                    "this model was trained on a bare matrix; explain a function of it"
                )
            self.importance = column_importance(model)
            known = {column.name: column for column in model.encoding.columns}
            self._columns = {name: known[name] for name in self.importance.index}
            self._values = read_values(data, known.values(), unseen)
            offsets, margin = offsets_of(model, data, base_margin), scale == "margin"
            offsets = None if offsets is None else offsets[kept]
            self._predictor = ModelPredictor(
                model, take(self._values, kept), offsets, margin=margin
            )
            self.scale = scale_name(model, margin=margin)
        elif not callable(model):
            raise InputError(
                f"cannot explain a {type(model).__name__}; give a pyport model, or a function of "
                "a table such as its predict method"
            )
        elif scale != "response" or base_margin is not None:
            raise InputError("a function has no margin; let it return the scale that you want")
        else:
            self._columns, self._values, levels = described(data)
            self._predictor = FunctionPredictor(model, data.iloc[kept], self._columns, levels)
            self.scale = "prediction"
        self.columns = tuple(self._columns)
        self.outputs = self._predictor.outputs

    def partial_dependence(
        self,
        columns: str | Sequence[str] | None = None,
        *,
        grid: Grids = "r",
        points: int = R_POINTS,
    ) -> pd.DataFrame:
        """The curves of some columns, or of all that have values: `feature`, `value`, `outputs`.

        Args:
            columns: Names in the table. A factor is one column, however it is encoded.
            grid: "r" for even steps over the range, "quantile" for steps of equal shares of the
                rows, or the values themselves; or a mapping from columns to any of these. A
                factor takes each of its levels, unless values are given.
            points: The size of an "r" or "quantile" grid.
        """
        asked = (
            self.columns if columns is None else [columns] if isinstance(columns, str) else columns
        )
        names = list(dict.fromkeys(self.column(name).name for name in asked))
        grids = self._grids(names, grid, points, skip_empty=columns is None)
        if not grids:
            raise InputError("there is no column with values to explain")
        held = [{name: values} for name, values in grids.items()]
        tables = map(self._table, held, self._means(held))
        return pd.concat(tables, ignore_index=True)

    def pair(
        self, first: str, second: str, *, grid: Grids = "r", points: int = R_POINTS
    ) -> pd.DataFrame:
        """The surface of two columns: `feature`, `value`, `feature2`, `value2` and `outputs`."""
        names = [self.column(name).name for name in (first, second)]
        if names[0] == names[1]:
            raise InputError(f"a pair needs two columns, not {names[0]!r} twice")
        grids = self._grids(names, grid, points)
        if (size := math.prod(map(len, grids.values()))) > MAX_PAIR_POINTS:
            raise InputError(
                f"{names[0]!r} by {names[1]!r} makes {size:,} points, and the limit is "
                f"{MAX_PAIR_POINTS:,}; give fewer points, or name the levels in a grid"
            )
        mesh = np.meshgrid(*grids.values(), indexing="ij")
        held = {name: values.ravel() for name, values in zip(names, mesh, strict=True)}
        return self._table(held, self._means([held])[0])

    def individual(
        self, column: str, *, centred: bool = False, grid: Grids = "r", points: int = R_POINTS
    ) -> pd.DataFrame:
        """Each row's own curve: `row` (its position from 0), `feature`, `value` and `outputs`.

        If `centred`, each curve is given as its change from the grid's first point.
        """
        name = self.column(column).name
        values, n_rows = self._grids([name], grid, points)[name], len(self.rows)
        check_individual_size(n_rows * len(values) * len(self.outputs))
        routed = self._predictor.routed({name: values})
        curves = routed.by_point(self._predictor.predictions(routed))
        by_row = (curves - curves[0] if centred else curves).swapaxes(0, 1)
        table = self._table({name: np.tile(values, n_rows)}, by_row.reshape(-1, len(self.outputs)))
        table.insert(0, "row", self.rows.repeat(len(values)), allow_duplicates=True)
        return table

    def column(self, name: str) -> Column:
        """The column that `name` means: its name as R repairs it, its kind and its levels."""
        if name not in self._columns:
            try:
                name = find_column(pd.DataFrame(columns=self.columns), str(name))
            except InputError as error:
                raise InputError(str(error).replace("the table", "the model", 1)) from error
        return self._columns[name]

    def observed(self, name: str) -> pd.Series:
        """A column's values in all of the data, as the model reads them."""
        column = self.column(name)
        values = self._values[column.name]
        if column.levels is None:
            return pd.Series(as_values(column, values), name=column.name)
        values = np.where(values < len(column.levels), values, -1)  # the code of an unseen level
        ordered = column.contrasts is not None
        return pd.Series(
            pd.Categorical.from_codes(values, column.levels, ordered), name=column.name
        )

    def _grids(
        self, names: list[str], grid: Grids, points: int, *, skip_empty: bool = False
    ) -> dict[str, NDArray[Any]]:
        if isinstance(grid, Mapping):
            chosen = {self.column(name).name: choice for name, choice in grid.items()}
        else:
            chosen = dict.fromkeys(names, grid)
        grids = {}
        for name in names:
            values = make_grid(
                self._columns[name], self._values[name], chosen.get(name, "r"), points
            )
            if len(values):
                grids[name] = values
            elif not skip_empty:
                raise InputError(f"{name!r} is missing in every row; give it a grid of values")
        return grids

    def _means(self, grids: Sequence[Values]) -> list[Floats]:
        routed = [self._predictor.routed(grid) for grid in grids]
        self._check_work(routed)
        means = self._predictor.means(routed, self._weights)
        return [grid.by_point(mean) for grid, mean in zip(routed, means, strict=True)]

    def _check_work(self, grids: list[RoutedGrid]) -> None:
        points = sum(len(grid) for grid in grids if not self._predictor.has_shortcut(grid))
        if points * len(self.rows) > MAX_PREDICTIONS:
            raise InputError(
                f"{points:,} points for {len(self.rows):,} rows pass the limit of "
                f"{MAX_PREDICTIONS:,} predictions; take a sample of the rows, or give fewer points"
            )

    def _table(self, grid: Values, results: Floats) -> pd.DataFrame:
        places: dict[str, Any] = {}
        for suffix, (name, points) in zip(("", "2"), grid.items(), strict=False):
            places["feature" + suffix] = name
            places["value" + suffix] = as_values(self._columns[name], points)
        return pd.concat(
            [pd.DataFrame(places), pd.DataFrame(results, columns=self.outputs)], axis=1
        )


def check_individual_size(size: int) -> None:
    if size > MAX_INDIVIDUAL_VALUES:
        raise InputError(
            f"the individual curves would hold {size:,} values, and the limit is "
            f"{MAX_INDIVIDUAL_VALUES:,}; take a sample of the rows, or give a smaller grid"
        )
