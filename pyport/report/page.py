"""Pages: each is one HTML file that asks nothing of the network.

A page is a template that extends `base.html` and is put together from `macros.html`.
"""

import math
from numbers import Integral, Real
from pathlib import Path

import jinja2

from pyport.about import __version__
from pyport.wording import counted

TEMPLATES = Path(__file__).with_name("templates")


def render_page(template_name: str, /, **context: object) -> bytes:
    """Fill a template. Text is escaped, and a name that the context lacks is an error."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"readable": readable, "counted": counted}
    environment.globals["pyport_version"] = __version__
    return environment.get_template(template_name).render(context).encode(errors="replace")


def readable(value: object, digits: int = 4) -> str:
    """A value for people to read: a number keeps its whole part and at least `digits` digits."""
    if isinstance(value, str):
        return value  # which may be markup already
    if isinstance(value, bool) or not isinstance(value, Real):
        return "NA" if value is None else str(value)
    if isinstance(value, Integral):
        return f"{int(value):,}"
    number = float(value)
    if math.isnan(number):
        return "NA"
    return f"{number:,.0f}" if 10 ** (digits - 1) <= abs(number) < 1e15 else f"{number:,.{digits}g}"
