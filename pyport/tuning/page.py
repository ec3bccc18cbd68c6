"""The page of a search, and its figures."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from pyport.provenance import versions
from pyport.report import svg
from pyport.report.page import readable, render_page
from pyport.tuning.effects import Effect, effects
from pyport.tuning.result import Tuning
from pyport.tuning.space import Dimension, Range, Search, Space
from pyport.tuning.trial import Trial, ranked
from pyport.wording import counted
from pyport.workflow.preparation import Prepared

_SEARCHES = {"grid": "grid search", "random": "random search", "bayes": "Bayesian search"}
_MOST_DOTS = 1500


def tuning_page(
    tuning: Tuning,
    prepared: Prepared,
    search: Search,
    space: Space,
    maximize: bool,
    seconds: float,
    warnings: Sequence[str],
) -> bytes:
    scored = ranked(tuning.trials, maximize)
    metric = tuning.cv.metric.removeprefix("test_").removesuffix("_mean")
    with svg.house_style():
        plots = _Plots(scored, metric, maximize)
        history = plots.history(tuning.baseline)
        panels = [(each, plots.effect(each, space[each.name])) for each in effects(scored, space)]
    return render_page(
        "tune.html",
        tuning=tuning,
        prepared=prepared,
        search=_SEARCHES[search],
        space={name: _described(values) for name, values in space.items()},
        validation=_validation(prepared, len(tuning.cv.folds)),
        metric=metric,
        maximize=maximize,
        spread=tuning.cv.evaluation_log.iloc[tuning.cv.best_iteration - 1, -1],
        duration=_duration(seconds),
        scored=scored,
        failed=[trial for trial in tuning.trials if trial.score is None],
        history=history,
        off_scale=plots.off_scale,
        thinned=len(scored) > _MOST_DOTS,
        panels=panels,
        versions=versions(),
        warnings=warnings,
    )


class _Plots:
    """Scores on one scale for all the figures. The trials come ranked, so the winner is first."""

    def __init__(self, trials: Sequence[Trial], metric: str, maximize: bool) -> None:
        self._metric, self._maximize = metric, maximize
        self._numbers = np.array([trial.number for trial in trials])
        self._scores = np.array([trial.score for trial in trials], dtype=float)
        # A few diverged trials would flatten the rest, so they are drawn at the edge.
        gaps = np.abs(self._scores - self._scores[0])
        reach = 3 * np.quantile(gaps, 0.75, method="lower") or gaps.max()
        self._inside = gaps <= reach
        self._limits = self._scores[0] - reach, self._scores[0] + reach
        self.off_scale = int((~self._inside).sum())

    def history(self, baseline: Trial | None) -> Markup:
        figure, axes = svg.new_figure(svg.WIDE, 3.4)
        self._dots(axes, self._numbers)
        order = np.argsort(self._numbers)
        better = np.maximum if self._maximize else np.minimum
        leading = np.clip(better.accumulate(self._scores[order]), *self._limits)
        axes.step(self._numbers[order], leading, where="post", label="Best so far")
        if baseline and baseline.score is not None:
            level = float(np.clip(baseline.score, *self._limits))
            axes.axhline(level, color=svg.MUTED, ls="--", lw=1, label="Starting parameters")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.set(xlabel="Trial", ylabel=f"Validation {self._metric}")
        figure.legend(loc="outside upper right", ncols=4)
        return svg.to_svg(figure, f"Each trial's {self._metric}, and the best so far")

    def effect(self, effect: Effect, values: Dimension) -> Markup:
        figure, axes = svg.new_figure(svg.THIRD, 2.5)
        self._dots(axes, effect.position.to_numpy())
        medians = np.clip(effect.medians["score"], *self._limits)
        is_ordered = isinstance(values, Range) or not any(isinstance(v, str) for v in values)
        axes.plot(effect.medians["position"], medians, "o-" if is_ordered else "o", ms=4)
        if not isinstance(values, Range):
            shown = range(0, len(values), -(-len(values) // 7))
            axes.set_xticks(shown, [svg.shorten(values[place], 12) for place in shown])
            axes.set_xlim(-0.5, len(values) - 0.5)
        elif values.log and values.high > 10 * values.low:
            axes.set_xscale("log")
            steps = (1, 3) if values.high < 500 * values.low else (1,)
            axes.xaxis.set_major_locator(LogLocator(subs=steps, numticks=6))
            axes.xaxis.set_minor_locator(NullLocator())
            axes.xaxis.set_major_formatter(svg.plain_numbers())
        else:
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=values.whole, steps=[1, 2, 5, 10]))
        return svg.to_svg(figure, f"Each trial's {self._metric} against its {effect.name}")

    def _dots(self, axes: Axes, x: np.ndarray) -> None:
        y = np.clip(self._scores, *self._limits)
        drawn = np.arange(len(y)) % -(-len(y) // _MOST_DOTS) == 0
        inside, outside = drawn & self._inside, drawn & ~self._inside
        size = 4.5 if len(y) < 200 else 2.5
        axes.plot(x[inside], y[inside], "o", color=svg.GREY, ms=size, mew=0, label="Trial")
        edge = "v" if self._maximize else "^"
        axes.plot(x[outside], y[outside], edge, color=svg.GREY, ms=size, mfc="none")
        axes.plot(x[0], y[0], "o", color=svg.ORANGE, ms=8, mec="white", zorder=3, label="Winner")
        axes.yaxis.set_major_formatter(svg.plain_numbers())
        axes.locator_params(axis="y", nbins=5)


def _described(values: Dimension) -> str:
    if isinstance(values, Range):
        return f"{values.low:g} to {values.high:g}" + (", log scale" if values.log else "")
    return ", ".join(map(str, values[:12])) + (", …" if values[12:] else "")


def _validation(prepared: Prepared, folds: int) -> str:
    settings = prepared.settings
    if settings.backtest:
        return f"a backtest of {folds} periods of {settings.backtest}"
    if settings.group:
        return f"{folds} folds that keep each {settings.group} together"
    return f"the {folds} folds in {settings.folds}" if settings.folds else f"{folds} folds"


def _duration(seconds: float) -> str:
    for unit, length in (("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{readable(seconds / length, 2)} {unit}"
    return counted(max(round(seconds), 1), "second")
