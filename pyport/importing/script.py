"""What the user says of the script that trained a bare booster, and the table read that way."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from pyport.design import EncodeOptions, formula_response
from pyport.design.options import Encoder
from pyport.errors import InputError, muted_warnings
from pyport.files import StrPath
from pyport.importing.tables import Table, with_levels
from pyport.rbase.columns import find_column
from pyport.rbase.factors import level_text
from pyport.reading import Reader, ReadOptions, read_table
from pyport.reading.table import reader_of
from pyport.wording import option


@dataclass(frozen=True, kw_only=True)
class Script:
    """The arguments of `import_model`. `reader` and `encoder` are None unless they were chosen."""

    target: str | None = None
    drop: Sequence[str] = ()
    offset: str | None = None
    drop_intercept: bool = False
    read: ReadOptions = field(default_factory=ReadOptions)
    reader: Reader | None = None
    encode: EncodeOptions = field(default_factory=EncodeOptions)
    encoder: Encoder | None = None
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    positive: str | None = None

    def __post_init__(self) -> None:
        spelt = {}
        for name, own in self.levels.items():
            spelt[name] = () if isinstance(own, str) else tuple(map(level_text, own))
            if not spelt[name] or len(set(spelt[name])) < len(spelt[name]):
                raise InputError(
                    f"{option('levels')} needs a list of different levels for {name!r}"
                )
        object.__setattr__(self, "levels", spelt)
        if self.positive is not None:
            object.__setattr__(self, "positive", level_text(self.positive))
        if self.target is None and self.encode.formula:
            object.__setattr__(self, "target", formula_response(self.encode.formula))

    def for_table(self, rows: pd.DataFrame) -> Self:
        """With each column under the name that the table gives it."""
        # Rows to score lack the target, whose levels still name the classes.
        absent = {self.target} & self.levels.keys() - set(rows.columns)

        def find(name: str) -> str:
            return name if name in absent else find_column(rows, name)

        return replace(
            self,
            target=self.target and find(self.target),
            drop=[find_column(rows, name) for name in self.drop],
            offset=self.offset and find_column(rows, self.offset),
            levels={find(name): own for name, own in self.levels.items()},
        )

    def tables(self, data: StrPath | pd.DataFrame, rows: pd.DataFrame) -> Iterator[Table]:
        """The rows as they were read, and then as read.csv reads them, unless that is ruled out."""
        is_frame = isinstance(data, pd.DataFrame)
        yield self._table(rows, self.reader or (reader_of(rows) if is_frame else self.read.reader))
        if self.reader is None and not is_frame:
            try:
                with muted_warnings():
                    other = read_table(data, replace(self.read, reader=_other(self.read.reader)))
                table = self._table(other.set_axis(rows.columns, axis=1), _other(self.read.reader))
            except ValueError:
                return  # so the script did not read it that way
            table.rows.attrs = rows.attrs
            yield table

    def _table(self, rows: pd.DataFrame, reader: Reader) -> Table:
        left_out = {self.target, self.offset, *self.drop}
        predictors = tuple(name for name in rows.columns if name not in left_out)
        levels = {name: own for name, own in self.levels.items() if name in rows.columns}
        return Table(with_levels(rows, levels), predictors, reader, self.encode.collation)


def _other(reader: Reader) -> Reader:
    return "base" if reader == "readr" else "readr"


def levels_option(levels: Mapping[str, Sequence[str]]) -> str:
    return option("levels", {name: _Levels(own) for name, own in levels.items()})


class _Levels(list[str]):
    """A list in Python, and a row of CSV on the command line."""

    def __str__(self) -> str:
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(self)
        return line.getvalue()
