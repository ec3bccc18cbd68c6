"""Models that R trained and saved, as pyport models."""

from pyport.importing.opening import import_model

__all__ = ["import_model"]
