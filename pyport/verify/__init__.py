"""Run the same work in R and compare it with the port."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyport.verify.comparison import Comparison, compare
    from pyport.verify.parts import stages_of
    from pyport.verify.recording import Recording
    from pyport.verify.reference import record_workflow, run_reference
    from pyport.verify.script import record_script
    from pyport.verify.session import RSession
    from pyport.verify.stages import Stage
    from pyport.verify.verification import Verification, check_recording

__all__ = [
    "Comparison",
    "RSession",
    "Recording",
    "Stage",
    "Verification",
    "check_recording",
    "compare",
    "record_script",
    "record_workflow",
    "run_reference",
    "stages_of",
]

# Searched from the lightest, so that starting R does not wait for xgboost to load.
_MODULES = ("session", "recording", "comparison", "parts", "reference", "script", "verification")


def __getattr__(name: str) -> Any:
    if name in __all__:
        for module in _MODULES:
            if found := getattr(importlib.import_module(f"{__name__}.{module}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
