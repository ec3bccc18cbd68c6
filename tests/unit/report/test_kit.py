"""What every page is built from."""

import matplotlib as mpl
import numpy as np
import pytest
from jinja2 import UndefinedError

from pyport.report.page import readable, render_page
from pyport.report.svg import house_style, new_figure, shorten, to_svg
from tests.unit.report.pages import Page


@house_style()
def figure(label):
    figure, axes = new_figure()
    axes.plot([1, 2], [3, 4], "o-")
    axes.set_xlabel(label)
    return to_svg(figure, label)


@pytest.mark.filterwarnings("error")
def test_text_stays_text_and_ids_stay_apart():
    labels = ["$a_$ and $b^$", '<script>価格 id="x" & "']
    page = Page("".join(map(figure, labels)).encode())
    assert all(label in page.text for label in labels)
    assert [svg["aria-label"] for svg in page.all("svg")] == labels


def test_a_figure_neither_heeds_nor_changes_the_users_settings():
    plain = figure("x")
    with mpl.rc_context({"lines.linewidth": 9, "axes.linewidth": 9, "text.usetex": True}):
        before = dict(mpl.rcParams)
        assert figure("x") == plain
        assert dict(mpl.rcParams) == before


def test_a_name_that_the_context_lacks_is_an_error():
    with pytest.raises(UndefinedError):
        render_page("explain.html")


@pytest.mark.parametrize(
    ("value", "text"),
    [(15881.68, "15,882"), (0.400385, "0.4004"), (np.int32(2000), "2,000"), (np.nan, "NA")],
)
def test_readable(value, text):
    assert readable(value) == text


def test_a_long_label_keeps_both_ends():
    assert shorten("first\nline" + "x" * 99 + "end", 13) == "first li…xend"
