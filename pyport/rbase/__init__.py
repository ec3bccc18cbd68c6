"""The parts of base R that decide a number or an order."""

from typing import TYPE_CHECKING

from pyport.lazy import lazy_exports

if TYPE_CHECKING:
    from pyport.rbase.summaries import mean, quantile, seq

__all__ = ["mean", "quantile", "seq"]

__getattr__ = lazy_exports(__name__, __all__, "summaries")
