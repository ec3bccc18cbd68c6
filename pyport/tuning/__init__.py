"""Parameter search in which every trial can be repeated exactly, in Python and in R."""

from pyport.tuning.result import Tuning
from pyport.tuning.search import tune
from pyport.tuning.trial import Trial

__all__ = ["Trial", "Tuning", "tune"]
