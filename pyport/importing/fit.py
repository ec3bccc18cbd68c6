"""How well a model's margins fit a table's target, as evidence of how the script coded things."""

import math
from collections.abc import Callable, Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import optimize, special, stats

from pyport.boosting import Model
from pyport.design.inputs import column_values
from pyport.rbase.factors import factorize
from pyport.rbase.kinds import as_numeric, column_kind

Floats = NDArray[np.float64]
Loss = Callable[[Floats], Floats]
"""From a model's scores to a loss for each row."""

_MAX_ROWS, _MAX_CELLS = 20_000, 10_000_000
_MAX_LEVELS_TO_ORDER = 50
_STANDARD_ERRORS = 3
_ROWS_TO_ORDER = 2_000


def sample(model: Model, rows: pd.DataFrame, limit: int = _MAX_ROWS) -> pd.DataFrame:
    """Rows from all over the table, few enough to score many times."""
    limit = max(min(limit, _MAX_CELLS // len(model.feature_names)), 100)
    return rows.iloc[:: len(rows) // limit + 1]


def margins_of(model: Model, rows: pd.DataFrame) -> Floats:
    """A column for each output."""
    return model.predict(rows, output_margin=True).reshape(len(rows), -1)


def n_classes(model: Model) -> int:
    """How many classes the model tells apart, or 0."""
    if model.objective.startswith("multi:"):
        return model.ensemble.n_outputs
    return 2 * (model.objective.startswith("binary:") and model.ensemble.n_outputs == 1)


def class_order(margins: Floats, codes: NDArray[np.integer]) -> tuple[NDArray[np.intp], bool]:
    """For each of the model's labels, the class whose rows it fits, and whether that is clear."""
    margins = _by_class(margins)
    members = [margins[codes == code] for code in range(margins.shape[1])]
    if not all(map(len, members)):
        return np.arange(len(members)), False
    means = np.array([rows.mean(axis=0) for rows in members])
    _, labels = optimize.linear_sum_assignment(np.nan_to_num(means), maximize=True)

    def apart(one: int, other: int) -> bool:
        """By Mann and Whitney's test."""
        a, b = (members[k][:, labels[one]] - members[k][:, labels[other]] for k in (one, other))
        count = len(a) + len(b)
        excess = stats.rankdata(np.append(a, b))[: len(a)].sum() - len(a) * (count + 1) / 2
        return excess > _STANDARD_ERRORS * math.sqrt(len(a) * len(b) * (count + 1) / 12)

    clear = all(apart(one, other) for one in range(len(members)) for other in range(one))
    return np.argsort(labels), clear


def target_loss(model: Model, margins: Floats, target: pd.Series) -> Loss | None:
    """A loss that needs to know neither the order of the classes nor the target's scale."""
    if count := n_classes(model):
        codes, levels = factorize(target, "icu").without_unused_levels()
        if len(levels) != count:
            return None
        truth = codes[:, None] == class_order(margins, codes)[0]
        return lambda x: ((special.softmax(_by_class(x), 1) - truth) ** 2).sum(1) * (codes >= 0)
    if column_kind(target) not in ("numeric", "logical") or target.isna().all():
        return None
    values = as_numeric(target)
    known = ~np.isnan(values)
    ranks, scale = _ranks(values, np.sort(values[known])), np.sort(margins[known, 0])
    return lambda x: (_ranks(x[:, 0], scale) - ranks) ** 2 * known


def clearly_less(loss: Floats, other: Floats, freedom: int = 0) -> bool:
    """Whether a loss is lower than chance would make it, after `freedom` choices in its favour."""
    gain = other - loss
    return bool(gain.sum() > (_STANDARD_ERRORS + math.sqrt(freedom)) * math.sqrt(gain @ gain))


def better_orders(
    model: Model,
    rows: pd.DataFrame,
    names: Collection[str],
    score: Callable[[pd.DataFrame], Floats],
    loss: Callable[[pd.DataFrame], Loss | None],
) -> tuple[dict[str, list[str]], Floats, Floats]:
    """Orders of these factors' levels that lower the loss, and the losses before and after.

    Scoring every row as each level in turn shows which level's place suits each level's rows.
    """
    rows = sample(model, rows, _ROWS_TO_ORDER).copy()
    if model.encoding is None or (losses := loss(rows)) is None:
        return {}, np.zeros(1), np.zeros(1)
    before = losses(score(rows))
    columns = [
        column
        for column in model.encoding.columns
        if column.name in names and 1 < len(column.codes) <= _MAX_LEVELS_TO_ORDER
    ]
    orders = {column.name: list(column.codes) for column in columns}
    # The second pass mends what one factor took on while the others were still wrong.
    for column in columns * min(len(columns), 2):
        name, levels = column.name, list(column.codes)
        codes = np.asarray(column_values(rows, [column], "error")[name], np.intp)
        present = codes >= 0
        cost = np.empty((len(levels), len(levels)))
        for place in range(len(levels)):
            trial = rows.assign(
                **{name: pd.Categorical.from_codes(present * (place + 1) - 1, levels)}
            )
            cost[:, place] = np.bincount(codes[present], losses(score(trial))[present], len(levels))
        _, places = optimize.linear_sum_assignment(cost)
        if cost[np.arange(len(levels)), places].sum() < np.trace(cost):
            rows[name] = pd.Categorical.from_codes(np.where(present, places[codes], -1), levels)
            orders[name] = [orders[name][code] for code in np.argsort(places)]
    changed = {c.name: orders[c.name] for c in columns if orders[c.name] != list(c.codes)}
    return changed, before, losses(score(rows))


def _by_class(margins: Floats) -> Floats:
    return np.column_stack([np.zeros(len(margins)), margins]) if margins.shape[1] == 1 else margins


def _ranks(values: Floats, scale: Floats) -> Floats:
    return (scale.searchsorted(values) + scale.searchsorted(values, "right")) / (2 * len(scale))
