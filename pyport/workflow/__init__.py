"""The R script's stages, in its order."""

from pyport.workflow.settings import Settings
from pyport.workflow.stages import Run, run

__all__ = ["Run", "Settings", "run"]
