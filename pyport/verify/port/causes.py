"""A cause, and how one is put into words."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pyport.stages.differences import Flags
from pyport.verify.port.values import Column
from pyport.wording import counted

_ROWS_SHOWN = 5


@dataclass(frozen=True)
class Cause:
    """The earliest thing that is known to differ on the way to a difference.

    Attributes:
        summary: One sentence, which ends with R's line where that is known.
        name: The column, variable or parameter.
        line: The line of the R script that set it.
        python: The port's line that set it, such as "model.py, line 40".
        rows: A header, and a few of the rows that differ.
        trap: The entry of docs/porting.md that fits.
        statement: The R statement's position, by which causes are put in order.
    """

    summary: str
    name: str | None = None
    line: int | None = None
    python: str | None = None
    rows: tuple[tuple[str, ...], ...] = ()
    trap: str | None = None
    statement: int = field(default=0, repr=False)

    @property
    def order(self) -> tuple[int, int]:
        return self.statement, self.line or 0


def extent(r: Column, python: Column, unequal: Flags) -> str:
    """Such as "differs in 25 of 3,339 rows, first at row 118 (R 4, Python 5)"."""
    row = int(unequal.argmax())
    values = f"(R {r.shown(row, python)}, Python {python.shown(row, r)})"
    if len(unequal) == 1:
        return f"differs {values}"
    count = f"{np.count_nonzero(unequal):,} of {counted(len(unequal), 'row')}"
    return f"differs in {count}, first at row {row + 1:,} {values}"


def sample_rows(
    r: Column, python: Column, unequal: Flags, beside: Sequence[Column] = ()
) -> tuple[tuple[str, ...], ...]:
    """The first rows that differ, with R's values of the columns that they were made from."""
    if len(unequal) == 1:
        return ()
    rows = [
        (
            f"{row + 1:,}",
            *(column.shown(row) for column in beside),
            r.shown(row, python),
            python.shown(row, r),
        )
        for row in np.flatnonzero(unequal)[:_ROWS_SHOWN].tolist()
    ]
    return ("row", *(column.name for column in beside), "R", "Python"), *rows
