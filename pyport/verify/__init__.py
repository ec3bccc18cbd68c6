"""Run the same work in R and compare it with the port."""

from typing import TYPE_CHECKING

from pyport.lazy import lazy_exports

if TYPE_CHECKING:
    from pyport.rsession import RSession
    from pyport.stages.comparison import Comparison, compare
    from pyport.stages.recording import Recording
    from pyport.stages.stage import Stage
    from pyport.verify.parts import stages_of
    from pyport.verify.port.checking import check_port
    from pyport.verify.port.taking import r_stream, r_value
    from pyport.verify.reference import record_workflow, run_reference
    from pyport.verify.script import record_script
    from pyport.verify.verification import Verification, check_recording

__all__ = [
    "Comparison",
    "RSession",
    "Recording",
    "Stage",
    "Verification",
    "check_port",
    "check_recording",
    "compare",
    "r_stream",
    "r_value",
    "record_script",
    "record_workflow",
    "run_reference",
    "stages_of",
]

_BELOW = ("..rsession", "..stages.recording", "..stages.comparison")
_MODULES = ("port.taking", "parts", "reference", "script", "verification", "port.checking")
__getattr__ = lazy_exports(__name__, __all__, *_BELOW, *_MODULES)
