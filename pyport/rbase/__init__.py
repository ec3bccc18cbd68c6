"""The parts of base R that decide a number or an order."""

from pyport.rbase.summaries import mean, quantile, seq

__all__ = ["mean", "quantile", "seq"]
