"""Figures in the house style, as SVG to put inline in a page.

    with house_style():
        figure, axes = new_figure()
        axes.plot(x, y)
        svg = to_svg(figure, "What the figure shows, for those who cannot see it")

matplotlib reads its settings both as artists are made and as they are drawn, so all three steps
belong inside `house_style`, which also serves as a decorator: `@house_style()`.
"""

import hashlib
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import Formatter, FuncFormatter

INK, MUTED, FAINT = "#1c2430", "#5b6675", "#e3e7ec"
BLUE, ORANGE, GREEN, RED, GREY = "#1f66b3", "#d9730d", "#14866d", "#c0392b", "#a3adba"
PALETTE = (BLUE, ORANGE, GREEN, "#b0569b", "#56aee2", "#c9a400", RED, MUTED)

# Inches. A HALF figure fills one of two columns, or a phone's width; a WIDE one scrolls there.
THIRD, HALF, WIDE = 3.6, 4.8, 10.0

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.formatter.limits": (-5, 10),
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.labelcolor": MUTED,
    "axes.prop_cycle": f"cycler(color={PALETTE})",
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 9.5,
    "grid.color": FAINT,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "svg.fonttype": "none",  # the browser sets the text, so any script shows and can be searched
    "svg.hashsalt": "pyport",
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": GREY,
    "xtick.labelcolor": MUTED,
    "ytick.color": GREY,
    "ytick.labelcolor": MUTED,
    "ytick.major.size": 0,
    "ytick.minor.size": 0,
}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw in pyport's style whatever the user's own settings, and then put theirs back."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        # matplotlib's font only measures the text.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def new_figure(width: float = HALF, height: float = 3.0) -> tuple[Figure, Axes]:
    """A figure of one plot, with room made for its labels."""
    figure = Figure(figsize=(width, height), layout="constrained")
    FigureCanvasSVG(figure)
    return figure, figure.add_subplot()


def plain_numbers() -> Formatter:
    """Tick labels such as 250,000. A log axis needs them: its own labels are mathtext."""
    return FuncFormatter(lambda value, _: f"{round(value, 14) + 0.0:,.10g}")


def shorten(text: object, length: int = 24) -> str:
    """A user's text as a one-line label. The middle goes, since names often differ at the end."""
    line = "".join(c if c.isprintable() else " " for c in str(text))
    if not line.isascii() and sum(c >= "\u2e80" for c in line[:length]) > length // 4:
        length = length * 3 // 5  # East Asian characters are nearly twice as wide
    tail = (length - 1) // 3
    return line if len(line) <= length else f"{line[: length - 1 - tail]}…{line[-tail:]}"


def to_svg(figure: Figure, description: str) -> Markup:
    """The figure as an `<svg>` element, which screen readers announce by `description`."""
    buffer = io.StringIO()
    figure.savefig(buffer, format="svg", transparent=True)
    body = buffer.getvalue().partition("</defs>")[2]  # past the metadata and a page-wide style
    # Ids are shared by the whole page, so each figure's get a prefix of their own.
    prefix = "f" + hashlib.sha256((description + body).encode(errors="replace")).hexdigest()[:8]

    def tidy(match: re.Match[str]) -> str:
        tag = re.sub(r'^<g id="[^"]*"', "<g", " ".join(match[0].split()))
        tag = re.sub(r"(?<=\.\d\d)\d{3,4}(?= [-\dLMCz]| ?\")", "", tag) if " d=" in tag else tag
        tag = re.sub(r"; font-family: [^;\"]*", "", tag)
        return re.sub(r'( id="|href="#|url\(#)', rf"\1{prefix}", tag)

    width, height = figure.get_size_inches() * 72
    return Markup(
        f'<svg class="plot" viewBox="0 0 {width:g} {height:g}" role="img" '
        f'style="--width: {width:g}pt" aria-label="{escape(description)}">'
        + re.sub(r"<[^>]*>", tidy, re.sub(r">\n\s*<", "><", body))
    )
