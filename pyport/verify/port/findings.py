"""An outcome while it is being worked out, with the leads for finding its cause."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pyport.stages.comparison import Status
from pyport.stages.differences import Difference
from pyport.verify.port.causes import Cause


@dataclass
class Finding:
    """What one of R's calls, files or variables showed when it was held against the port's.

    Attributes:
        stage: Its name, which no comment added to the script changes.
        statement: The R statement that it belongs to, if any.
        cause: What the comparison itself saw, for when no variable shows an earlier cause.
        suspects: The columns or arguments that differ, or `None` if it could be any.
        rows_agree: Whether a call had R's rows, so that no choice of rows is the cause.
        behind: Whether a variable differs only in that R went on to change it.
    """

    stage: str
    status: Status
    statement: int | None
    line: int | None = None
    values: int = 0
    note: str = ""
    difference: Difference | None = None
    cause: Cause | None = None
    suspects: Sequence[str] | None = ()
    rows_agree: bool = False
    behind: bool = False

    def add_note(self, note: str) -> None:
        if note not in self.note:
            self.note += f"; {note}" if self.note else note

    def differs(self, difference: Difference, cause: Cause, suspects: Sequence[str] | None) -> Self:
        self.status, self.difference, self.cause, self.suspects = (
            "differs",
            difference,
            cause,
            suspects,
        )
        return self
