"""The table that a booster is matched to, with the levels that the user gave."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from pyport.design import Column
from pyport.errors import InputError
from pyport.rbase.collation import Collation
from pyport.rbase.factors import LOGICAL_LEVELS, distinct, factorize, level_text, recode
from pyport.rbase.kinds import Kind, column_kind
from pyport.reading import Reader
from pyport.wording import listed, option


@dataclass(frozen=True, eq=False)
class Table:
    """Rows as one reader gives them.

    Attributes:
        predictors: The columns from which features may come.
    """

    rows: pd.DataFrame
    predictors: tuple[str, ...]
    reader: Reader
    collation: Collation
    _factors: dict[str, Column] = field(default_factory=dict, init=False)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        kinds = {name: column_kind(self.rows[name]) for name in self.predictors}
        # A column that is all NA is read as a logical, which says nothing of other rows.
        empty = (n for n, kind in kinds.items() if kind == "logical" and self.rows[n].count() == 0)
        return kinds | dict.fromkeys(empty if len(self.rows) else (), "numeric")

    def is_factor(self, name: str) -> bool:
        return self.kinds[name] in ("text", "logical")

    def has_order(self, name: str) -> bool:
        """Whether the order of a column's levels is known, and is not merely the sorted one."""
        return self.kinds[name] == "logical" or self.rows[name].dtype == "category"

    def factor(self, name: str) -> Column:
        """A column as R's `factor` makes it, even of numbers."""
        if name not in self._factors:
            if self.kinds[name] == "logical":
                self._factors[name] = Column(name, "logical", LOGICAL_LEVELS)
            else:
                levels = factorize(self.rows[name], self.collation).levels
                if self.kinds[name] == "numeric":
                    levels = tuple(map(as_written, levels))
                self._factors[name] = Column(name, "text", levels)
        return self._factors[name]


def as_written(number: str) -> str:
    """A number as a file has it, where R's level for it is such as "1e+05"."""
    return str(int(float(number))) if "e+" in number and float(number) < 1e15 else number


def with_levels(rows: pd.DataFrame, levels: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """The rows, with each of these columns as a factor of these levels."""
    rows = rows.copy(deep=False)
    for name, own in levels.items():
        codes, values = distinct(rows[name])
        position = {level: code for code, level in enumerate(own)}
        spellings = [(level_text(value), str(value).removesuffix(".0")) for value in values]
        found = [position.get(first, position.get(other, -1)) for first, other in spellings]
        used = set(codes.tolist())
        if others := [repr(spellings[k][0]) for k in sorted(used - {-1}) if found[k] < 0]:
            raise InputError(
                f"column {name!r} has {listed(others)}, which {option('levels')} lacks; list "
                "every level"
            )
        rows[name] = pd.Categorical.from_codes(recode(codes, found), pd.Index(own, dtype="str"))
    return rows
