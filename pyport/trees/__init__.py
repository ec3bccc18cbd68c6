"""One tree type, its prediction and its files. Nothing here imports the xgboost library."""

from pyport.trees.ensemble import Ensemble, Linear
from pyport.trees.nodes import Trees

__all__ = ["Ensemble", "Linear", "Trees"]
