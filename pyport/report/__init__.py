"""Results as files and pages. Nothing is computed here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyport.report.run_files import write_run

__all__ = ["write_run"]

# Loaded on first use, so that a page which needs no model does not wait for xgboost.
_HOMES = {"write_run": "run_files"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
