"""One tree type, its prediction and its files. Nothing here imports the xgboost library."""

from pyport.trees.ensemble import Ensemble, Linear
from pyport.trees.nodes import Trees
from pyport.trees.prediction import leaf_indices, margins
from pyport.trees.reader import read_ensemble
from pyport.trees.writer import ensemble_bytes

__all__ = [
    "Ensemble",
    "Linear",
    "Trees",
    "ensemble_bytes",
    "leaf_indices",
    "margins",
    "read_ensemble",
]
