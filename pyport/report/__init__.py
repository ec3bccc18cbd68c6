"""Results as files and pages. Nothing is computed here."""

from pyport.report.run_files import write_run

__all__ = ["write_run"]
