"""Results as files and pages. Nothing is computed here."""

from typing import TYPE_CHECKING

from pyport.lazy import lazy_exports

if TYPE_CHECKING:
    from pyport.report.run_files import write_run

__all__ = ["write_run"]

__getattr__ = lazy_exports(__name__, __all__, "run_files")
