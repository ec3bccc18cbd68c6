"""R's `xgb.importance`, and the clusters that `xgb.ggplot.importance` colours it by."""

import numpy as np
import pandas as pd

from pyport.boosting.ckmeans import ckmeans
from pyport.boosting.model import Model
from pyport.errors import InputError, ParityWarning, warn
from pyport.rbase import summaries
from pyport.rbase.releases import DEFAULT_RELEASE, find_release
from pyport.wording import option

_MEASURES = {"Gain": "total_gain", "Cover": "total_cover", "Frequency": "weight"}


def xgb_importance(model: Model) -> pd.DataFrame:
    """Each used feature's share of the `Gain`, `Cover` and `Frequency` of all splits.

    For the linear booster, each feature's `Weight`, by `Class` if there are several. The index
    holds the features' 0-based columns, since their names need not be unique.
    """
    if model.is_linear:
        return _weights(model)
    scores = {name: _scores(model, measure) for name, measure in _MEASURES.items()}
    table = pd.DataFrame(scores, dtype=np.float64).sort_index()
    table /= [summaries.total(table[name].to_numpy()) for name in table]
    return _named(table, model).sort_values("Gain", ascending=False, kind="stable")


def importance_clusters(
    importance: pd.DataFrame,
    *,
    top_n: int | None = 20,
    n_clusters: tuple[int, int] = (1, 2),
    r_xgboost: str | None = None,
) -> pd.DataFrame:
    """The bars of `xgb.ggplot.importance`: `Feature`, `Importance` and `Cluster`.

    The number of clusters is chosen within `n_clusters`, and larger values get higher labels.
    The release matters only if features share a name.
    """
    if not 1 <= min(n_clusters) <= max(n_clusters) or (top_n is not None and top_n < 1):
        raise InputError("n_clusters and top_n must be 1 or more")
    measure = "Gain" if "Gain" in importance else "Weight"
    totals = _summed_by_name(importance.set_index("Feature")[measure], r_xgboost)
    bars = totals.sort_values(key=np.abs, ascending=False, kind="stable").iloc[:top_n]
    clusters = ckmeans(bars.to_numpy(), min(n_clusters), max(n_clusters))
    return pd.DataFrame({"Feature": bars.index, "Importance": bars.to_numpy(), "Cluster": clusters})


def _summed_by_name(values: pd.Series, r_xgboost: str | None) -> pd.Series:
    release = find_release(r_xgboost or DEFAULT_RELEASE)
    if r_xgboost is None and not values.index.is_unique:
        warn(
            f"features share a name, and are summed as in R xgboost {release.name}; "
            f"pass {option('r_xgboost')} to say which release to follow",
            ParityWarning,
        )
    by_name = values.groupby(level=0, sort=False)
    if release.merges_repeated_features:
        return by_name.agg(lambda same: same.to_numpy().cumsum()[-1])
    return by_name.transform(lambda same: summaries.total(same.to_numpy()))


def _scores(model: Model, measure: str) -> dict[int, float | list[float]]:
    scores = model.booster.get_score(importance_type=measure)
    return {int(name.removeprefix("f")): score for name, score in scores.items()}


def _named(table: pd.DataFrame, model: Model) -> pd.DataFrame:
    names = pd.array([model.feature_names[column] for column in table.index], dtype="str")
    return table.assign(Feature=names)[["Feature", *table.columns]]


def _weights(model: Model) -> pd.DataFrame:
    weights = pd.DataFrame.from_dict(_scores(model, "weight"), orient="index")
    tables = [
        pd.DataFrame({"Weight": column, "Class": number}).sort_values(
            "Weight", key=np.abs, ascending=False, kind="stable"
        )
        for number, column in weights.items()
    ]
    table = _named(pd.concat(tables), model)
    return table if len(tables) > 1 else table.drop(columns="Class")
