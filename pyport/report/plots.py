"""The line plots and heat maps of the run's page and the explanation's."""

from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray

from pyport.report import svg
from pyport.report.page import readable
from pyport.report.svg import house_style, plain_numbers, shorten, to_svg

Floats = NDArray[np.float64]

_BINS = 40
_CLOSE_UP = 0.03  # of the way back from the best score to the first
_LABELS = 30


@house_style()
def validation_plots(log: pd.DataFrame, metric: str, best: int) -> list[Markup]:
    """All the rounds, and then a close-up if the first ones dwarf the rest."""
    rounds, test = log["iter"].to_numpy(), log[f"test_{metric}_mean"].to_numpy()
    spread = log[f"test_{metric}_std"].to_numpy()
    figure, axes = _plot(svg.HALF, 2.9, bottom=0.5)
    marker = "o" if len(log) < 15 else None
    axes.fill_between(rounds, test - spread, test + spread, color=svg.BLUE, alpha=0.18, lw=0)
    axes.plot(rounds, test, marker=marker, ms=4, label="Held-out")
    axes.plot(rounds, log[f"train_{metric}_mean"], marker=marker, ms=4, label="Training")
    plots = [_with_best(figure, axes, best, test, f"Cross-validated {metric} by round")]

    with np.errstate(invalid="ignore"):
        gap = np.abs(test - test[best - 1])
        start = int(np.argmax(gap <= _CLOSE_UP * gap[0]))
    if start > 0 and len(log) - start >= 15:
        figure, axes = _plot(svg.HALF, 2.9, bottom=0.5)
        axes.plot(rounds[start:], test[start:], lw=1.4, label="Held-out")
        plots.append(_with_best(figure, axes, best, test, f"Held-out {metric} near its best"))
    return plots


def _with_best(figure: Figure, axes: Axes, best: int, test: Floats, description: str) -> Markup:
    axes.axvline(best, color=svg.MUTED, lw=0.8, ls=(0, (4, 3)))
    axes.plot(best, test[best - 1], "o", color=svg.INK, ms=5, label=f"Best round: {best:,}")
    figure.subplots_adjust(top=0.88)
    figure.legend(loc="upper left", ncols=3, borderaxespad=0, columnspacing=1.2, handlelength=1.2)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5], min_n_ticks=1))
    axes.set_xlabel("Round")
    return _finish(figure, axes, f"{description}. The best round is {best}.")


@house_style()
def curve_plot(
    grid: pd.Index, means: Floats, observed: pd.Series, individual: Floats | None, description: str
) -> Markup:
    """A line per output above a histogram. `individual` holds curves by row, point and output."""
    x = _positions(grid)
    order = np.argsort(x)[: np.isfinite(x).sum()]
    figure, axes = _plot(svg.THIRD, 2.5, bottom=0.45 if grid.dtype.kind == "M" else 0.3)
    for output, colour in zip(range(means.shape[1]), svg.PALETTE, strict=False):
        if individual is not None:
            lines = [np.column_stack([x[order], row[order, output]]) for row in individual]
            axes.add_collection(LineCollection(lines, colors=colour, alpha=0.2, linewidths=0.6))
        marker = "o" if len(order) < 12 else None
        axes.plot(x[order], means[order, output], color=colour, marker=marker, ms=4, lw=2)
    low, high = axes.get_ylim()
    ticks = MaxNLocator(5, steps=[1, 2, 2.5, 5]).tick_values(low, high)
    axes.set_yticks([tick for tick in ticks if low <= tick <= high])
    axes.set_ylim(low - (high - low) / 5, high)  # the foot is the histogram's
    _histogram(axes, _positions(pd.Index(observed.dropna())))
    _label_axis(axes.xaxis, grid)
    return _finish(figure, axes, description)


def _histogram(axes: Axes, values: Floats) -> None:
    low, high = axes.get_xlim()
    values = values[(low <= values) & (values <= high)]
    if not len(values):
        return
    places, counts = np.unique(values, return_counts=True)
    width = (high - low) / _BINS
    if len(places) > _BINS:
        edges = np.linspace(places[0], places[-1], _BINS + 1)
        whole = np.ptp(places) < 10 * _BINS and not (places % 1).any()
        if whole:  # or some bins would hold one more of the possible values than others
            step = np.ceil(np.ptp(places) / _BINS)
            edges = np.arange(places[0] - 0.5, places[-1] + step, step)
        counts, _ = np.histogram(values, edges)
        places, width = ((edges[1:] + edges[:-1]) / 2)[counts > 0], edges[1] - edges[0]
        counts = counts[counts > 0]
    heights = 0.006 + 0.15 * counts / counts.max()
    corners = (places[:, None] + 0.43 * width * np.array([-1, -1, 1, 1])).ravel()
    tops = np.outer(heights, [0, 1, 1, 0]).ravel()
    axes.fill(corners, tops, color=svg.GREY, lw=0, transform=axes.get_xaxis_transform())
    axes.set_xlim(low, high)


@house_style()
def heat_map(surface: pd.DataFrame, scale: str, description: str) -> Markup:
    """A cell for each of a table's values. The longer list of levels runs up the side."""
    n_levels = [len(axis) if axis.dtype == object else 0 for axis in surface.axes]
    if n_levels[1] > n_levels[0]:
        surface, n_levels = surface.T, n_levels[::-1]
    height = max(3.6, 1.2 + 0.16 * n_levels[0]) + 0.5 * bool(n_levels[1])
    figure, axes = svg.new_figure(svg.HALF + 0.16 * max(n_levels[1] - 10, 0), height)
    image = axes.imshow(surface, origin="lower", aspect="auto", interpolation="none")
    for axis, grid, levels in zip((axes.yaxis, axes.xaxis), surface.axes, n_levels, strict=True):
        shown = np.unique(np.linspace(0, len(grid) - 1, _LABELS if levels else 6).round())
        axis.set_ticks(shown, [shorten(point_text(grid[int(place)]), 18) for place in shown])
        axis.set_label_text(shorten(grid.name, 40))
    if surface.columns.dtype.kind != "f" or np.abs(surface.columns).max() >= 1e4:
        for label in axes.get_xticklabels():
            label.set(rotation=45, ha="right", rotation_mode="anchor")
    axes.grid(visible=False)
    bar = figure.colorbar(image, format=plain_numbers(), label=shorten(scale, 40), aspect=25)
    bar.outline.set_visible(False)
    return to_svg(figure, description)


def point_text(value: Any) -> str:
    """A grid's point, for people."""
    if pd.isna(value):
        return "missing"
    if isinstance(value, pd.Timestamp):
        return value.strftime("%Y-%m-%d %H:%M" if value.tz else "%Y-%m-%d")
    if isinstance(value, pd.Timedelta):
        return str(value.round("s")).removeprefix("0 days ")
    text = readable(value)
    return text if isinstance(value, str) or abs(value) >= 10_000 else text.replace(",", "")


def _positions(values: pd.Index) -> Floats:
    if isinstance(values, pd.DatetimeIndex):
        return np.asarray(dates.date2num(values.tz_localize(None).to_numpy()))  # type: ignore[no-untyped-call]
    if isinstance(values, pd.TimedeltaIndex):
        return np.asarray(values.total_seconds() / 3600)
    return np.asarray(values, dtype=np.float64)


def _label_axis(axis: Axis, grid: pd.Index) -> None:
    low, high = axis.get_view_interval()
    # matplotlib's dates end at the years 1 and 9999, which tables use to mean "never".
    if isinstance(grid, pd.DatetimeIndex):
        axis.axes.set_xlim(max(low, -719_162), min(high, 2_932_896))
        locator = dates.AutoDateLocator(minticks=2, maxticks=5)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        return
    axis.set_major_locator(MaxNLocator(3 if max(-low, high) >= 1e5 else 5, steps=[1, 2, 5]))
    if isinstance(grid, pd.TimedeltaIndex):
        axis.set_major_formatter(FuncFormatter(lambda hours, _: f"{hours:g} h"))
    elif max(-low, high) < 10_000:  # these may be years
        axis.set_major_formatter(FuncFormatter(lambda x, _: f"{round(x, 14) + 0.0:.10g}"))


def _plot(width: float, height: float, *, bottom: float) -> tuple[Figure, Axes]:
    """A plot with set margins, which takes half the time that measuring its labels would."""
    figure, axes = svg.new_figure(width, height)
    figure.set_layout_engine(None)
    figure.subplots_adjust(right=1 - 0.2 / width, bottom=bottom / height, top=1 - 0.1 / height)
    axes.xaxis.set_major_formatter(plain_numbers())
    axes.yaxis.set_major_formatter(plain_numbers())
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5]))
    return figure, axes


def _finish(figure: Figure, axes: Axes, description: str) -> Markup:
    ticks = list(axes.get_yticks())
    longest = max(map(len, axes.yaxis.get_major_formatter().format_ticks(ticks)), default=1)
    figure.subplots_adjust(left=(0.12 + 0.08 * longest) / figure.get_figwidth())
    return to_svg(figure, description)
