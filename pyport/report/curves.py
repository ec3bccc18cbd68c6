"""Partial dependence as the panels of a page: a plot for a number, a list for a factor."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from pyport.explain import Explainer
from pyport.report.page import readable
from pyport.report.plots import Floats, curve_plot, heat_map, point_text
from pyport.report.svg import PALETTE
from pyport.wording import counted

MAX_LEVELS = 30
MAX_INDIVIDUAL = 50


class Level(NamedTuple):
    """One line of a factor's panel. Places run from 0 to 1 across the panel."""

    name: str
    rows: int
    share: float
    """Its rows, against the commonest level's."""
    values: list[float]
    places: list[float]
    bands: list[tuple[float, float]]


@dataclass
class Panel:
    title: str
    importance: float | None = None
    notes: list[str] = field(default_factory=list)
    plot: Markup | None = None
    levels: list[Level] = field(default_factory=list)
    ends: tuple[float, float] = (0, 0)
    """The values at the levels' places 0 and 1."""


def legend(explainer: Explainer) -> list[tuple[str, str]]:
    """The outputs that are drawn, with their colours, if there are several."""
    outputs = explainer.outputs
    return list(zip(outputs, PALETTE, strict=False)) if len(outputs) > 1 else []


def curve_panels(
    explainer: Explainer,
    curves: pd.DataFrame,
    individual: dict[str, pd.DataFrame] | None = None,
    *,
    centred: bool = False,
) -> list[Panel]:
    """A panel for each column in `curves`, the most important first."""
    panels = {}
    # By position, since a class may be called "feature" or "value".
    for name, curve in curves.groupby(curves.iloc[:, 0], sort=False):
        means, own = curve.iloc[:, 2:].to_numpy(float), None
        if individual:
            own = individual[name].iloc[:, 3:].to_numpy(float).reshape(-1, *means.shape)
            means = means - means[0] if centred else means
        panels[name] = _panel(explainer, name, curve.iloc[:, 1], means, own)
    return [panels[name] for name in explainer.columns if name in panels]


def _panel(
    explainer: Explainer, name: str, points: pd.Series, means: Floats, individual: Floats | None
) -> Panel:
    observed = explainer.observed(name)
    panel = Panel(name, None if explainer.importance is None else explainer.importance[name])
    if span := float(np.ptp(means, axis=0).max()):
        panel.notes.append(f"Moves the mean by {readable(span, 3)}.")
    elif len(means) > 1:
        panel.notes.append("The mean is the same at every point.")
    if observed.dtype == "category":
        _add_levels(panel, points, means[:, : len(PALETTE)], observed, individual)
    else:
        grid = pd.Index(points.tolist())
        if individual is not None:
            individual = individual[:: -(-len(individual) // MAX_INDIVIDUAL)]
        description = (
            f"Mean {explainer.scale} as {name} goes from {point_text(grid.min())} to "
            f"{point_text(grid.max())}: between {readable(means.min())} and {readable(means.max())}"
        )
        panel.plot = curve_plot(grid, means, observed, individual, description)
        if grid.hasnans:
            values = ", ".join(map(readable, means[grid.isna()][0]))
            panel.notes.append(f"Held missing: {values}.")
    if missing := int(observed.isna().sum()):
        panel.notes.append(f"Missing in {missing:,} of {counted(len(observed), 'row')}.")
    return panel


def _add_levels(
    panel: Panel, points: pd.Series, means: Floats, observed: pd.Series, individual: Floats | None
) -> None:
    counts = _counts(observed, points)
    shown = _commonest(counts)
    if not observed.cat.ordered and len(shown) > 2:
        shown = shown[np.argsort(-means[shown, 0], kind="stable")]
    bands = np.empty((0, 0, 2))
    if individual is not None:
        bands = np.quantile(individual[:, shown, : means.shape[1]], [0.1, 0.9], axis=0)
        bands = np.moveaxis(bands, 0, -1)
    extent = np.append(means[shown], bands)
    panel.ends = extent.min(), extent.max()

    def place(values: Floats) -> list[Any]:
        return ((values - extent.min()) / (np.ptp(extent) or 1)).tolist()

    panel.levels = [
        Level(
            point_text(points.iloc[point]),
            int(counts[point]),
            counts[point] / (counts.max() or 1),
            means[point].tolist(),
            place(means[point]),
            place(bands[line]) if len(bands) else [],
        )
        for line, point in enumerate(shown)
    ]
    if len(shown) < (n_levels := len(observed.cat.categories)):
        which = "commonest " if len(shown) == MAX_LEVELS else ""
        panel.notes.append(f"The {len(shown)} {which}of {n_levels:,} levels.")


def pair_panels(explainer: Explainer, pair: pd.DataFrame) -> list[Panel]:
    """A heat map for each output."""
    across, up = pair.iloc[0, 0], pair.iloc[0, 2]
    pair = pair[~pair.iloc[:, [1, 3]].set_axis([0, 1], axis=1).duplicated()]
    grids = [pair.iloc[:, place].drop_duplicates() for place in (3, 1)]
    surfaces = pair.iloc[:, 4:].to_numpy(float).reshape(len(grids[1]), len(grids[0]), -1).T
    axes, shown, notes = [], [], []
    for name, points in zip((up, across), grids, strict=True):
        observed = explainer.observed(name)
        is_factor = observed.dtype == "category"
        shown.append(_commonest(_counts(observed, points)) if is_factor else np.arange(len(points)))
        axes.append(pd.Index(points.iloc[shown[-1]], object if is_factor else None, name=name))
        if len(shown[-1]) < len(points):
            notes.append(f"The {MAX_LEVELS} commonest of {len(points):,} levels of {name}.")
    panels = []
    for output, surface in zip(explainer.outputs[: len(PALETTE)], surfaces, strict=False):
        title = f"{across} and {up}" + (f": {output}" if len(explainer.outputs) > 1 else "")
        description = f"Heat map of the mean {explainer.scale} by {title}"
        table = pd.DataFrame(surface[np.ix_(*shown)], *axes)
        plot = heat_map(table, f"Mean {explainer.scale}", description)
        panels.append(Panel(title, notes=notes, plot=plot))
    return panels


def _counts(observed: pd.Series, points: pd.Series) -> np.ndarray:
    counts = observed.value_counts().to_dict()
    missing = observed.isna().sum()
    return np.array([counts.get(point, missing) for point in points.tolist()])


def _commonest(counts: np.ndarray) -> np.ndarray:
    return np.sort(np.argsort(-counts, kind="stable")[:MAX_LEVELS])
