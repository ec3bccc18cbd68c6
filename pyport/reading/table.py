"""From a file to a DataFrame."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd

from pyport.errors import NotPortedError, warn
from pyport.files import StrPath
from pyport.rbase.columns import align, remember_spellings, resolve
from pyport.rbase.factors import as_factor, distinct
from pyport.rbase.kinds import Kind, column_kind
from pyport.rbase.names import make_names
from pyport.reading import base, doubts, layout, readr
from pyport.reading.arguments import Arguments, ColumnTypes, as_texts, read_typed, row_limit
from pyport.reading.cells import Cells, Parsed
from pyport.reading.frames import read_frame
from pyport.reading.grid import Grid, GridReader
from pyport.reading.names import readr_names
from pyport.reading.options import Reader, ReadOptions
from pyport.wording import flag_hint

_DEFAULTS = ReadOptions()


def read_table(
    source: StrPath | pd.DataFrame,
    options: ReadOptions = _DEFAULTS,
    *,
    kinds: Mapping[str, Kind] | None = None,
) -> pd.DataFrame:
    """Read a delimited file as R does, or take a DataFrame as `data.frame()` does.

    Args:
        source: A path, or a DataFrame, whose names are repaired in a copy.
        options: How to read a file.
        kinds: The kinds that columns must have, in place of a guess: those of the training
            table, when reading rows to score. A column whose name differs from one of these
            only in case or punctuation is renamed. Names that the table lacks are ignored.

    Returns:
        A table with R's column names. From a file, numbers are `float64` (or `Int32` where
        `read.csv` has integers), logicals `boolean`, text `str`, dates `datetime64[s]`,
        timestamps `datetime64[us, UTC]` and times `timedelta64[us]`.

    Raises:
        InputError: The file cannot be read as a table, or a value is not of its column's kind.
    """
    return read_with(source, options, Arguments(), kinds or {})


def read_with(
    source: StrPath | pd.DataFrame,
    options: ReadOptions,
    arguments: Arguments,
    kinds: Mapping[str, Kind],
) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return read_frame(source, kinds)
    file = _open(source, options, arguments)
    rules = base if options.reader == "base" else readr
    unquote = arguments.unquote or rules.unquote
    na = frozenset(rules.NA if arguments.na_strings is None else arguments.na_strings).union(
        options.na
    )
    letters = arguments.letters(file.names, file.header, options.reader)
    columns = {}
    for position, name in enumerate(align(file.names, kinds, file.header)):
        fields = file.grid.columns.pop(0)
        if arguments.max_rows is not None:
            fields = fields.head(arguments.max_rows)
        cells = Cells(name, fields, unquote, na, file.decimal)
        if letters[position] != "?":
            if letters[position] != "_":
                columns[name] = read_typed(cells, letters[position], options.reader)
            continue
        kind = "text" if position in file.text else kinds.get(name)
        if position in file.decimal_comma:
            cells, kind = _with_decimal_points(cells), "numeric"
        parsed = cells.require(rules.read_as(cells, kind)) if kind else _guess(cells, options)
        columns[name] = cells.expand(parsed)
        if arguments.strings_as_factors and parsed.kind == "text":
            columns[name] = as_factor(columns[name])
        if not (kinds or file.header[position]) and pd.isna(columns[name]).all():
            warn(
                f"column {name!r} has no name and no values, but R keeps it; "
                f"leave it out{flag_hint('drop', name)} if it comes of a stray delimiter"
            )
    table = pd.DataFrame(columns, copy=False)
    remember_spellings(table, compress(file.header, (letter != "_" for letter in letters)))
    return table


def reader_of(table: pd.DataFrame) -> Reader:
    """The reader that a table's contents point to. readr stands for one that shows neither.

    Only `read.csv` gives integers, and text that is empty or padded.
    """
    if any(isinstance(dtype, pd.Int32Dtype) for dtype in table.dtypes):
        return "base"
    texts = (distinct(column)[1] for _, column in table.items() if column_kind(column) == "text")
    return reader_of_levels(value for text in texts for value in text if isinstance(value, str))


def reader_of_levels(levels: Iterable[str]) -> Reader:
    return "base" if any(not text or text != text.strip(" \t") for text in levels) else "readr"


def read_csv(
    path: StrPath,
    *,
    col_names: bool | Sequence[str] = True,
    col_types: ColumnTypes | None = None,
    na_strings: str | Sequence[str] | None = None,
    n_max: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """R's `data.frame(readr::read_csv(path))`. Other keywords are the fields of `ReadOptions`.

    `na_strings` is readr's `na`, the whole list. `col_types` is readr's string of letters, or a
    mapping from names, and ".default", to those letters or to words such as "integer".
    """
    arguments = Arguments(
        header=col_names is True,
        names=None if isinstance(col_names, bool) else col_names,
        na_strings=as_texts(na_strings),
        types=col_types,
        max_rows=row_limit(n_max),
    )
    return read_with(path, ReadOptions(reader="readr", **options), arguments, {})


def read_csv_base(
    path: StrPath,
    *,
    header: bool = True,
    col_names: Sequence[str] | None = None,
    col_classes: ColumnTypes | None = None,
    na_strings: str | Sequence[str] | None = None,
    nrows: int | None = None,
    strings_as_factors: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """R's `read.csv(path)`, with its arguments. Other keywords are the fields of `ReadOptions`."""
    arguments = Arguments(
        header=header,
        names=col_names,
        na_strings=as_texts(na_strings),
        types=col_classes,
        max_rows=row_limit(nrows),
        strings_as_factors=strings_as_factors,
    )
    return read_with(path, ReadOptions(reader="base", **options), arguments, {})


def read_csv2_base(path: StrPath, **options: Any) -> pd.DataFrame:
    """R's `read.csv2(path)`, for semicolons and decimal commas."""
    return read_csv_base(path, **{"delimiter": ";", "decimal": ",", **options})


def r_arguments(path: StrPath, options: ReadOptions = _DEFAULTS) -> dict[str, Any]:
    """How `read_table` understands a file, as plain values for `read_input` in `reading.R`.

    `text` and `decimal_comma` are column numbers, from 1. `cut_from` and `cut_to` are the first
    and last bytes, from 1, of what is left out of the file's text in UTF-8: a BOM, a title,
    empty rows and whatever `ragged` removes.
    """
    file = _open(path, options, Arguments())
    cuts = sorted(file.grid.cuts)
    return {
        "reader": options.reader,
        "encoding": layout.iconv_name(options.encoding),
        "delimiter": file.delimiter,
        "decimal": file.decimal,
        "guess_max": options.guess_max,
        "na": list(options.na),
        "text": [position + 1 for position in file.text],
        "decimal_comma": [position + 1 for position in file.decimal_comma],
        "cut_from": [start + 1 for start, _ in cuts],
        "cut_to": [end for _, end in cuts],
    }


@dataclass(frozen=True)
class _File:
    """A file with every question of layout settled, and no field yet parsed."""

    grid: Grid
    delimiter: str
    decimal: str
    header: list[str]
    names: list[str]
    text: list[int]
    decimal_comma: list[int]


def _open(path: StrPath, options: ReadOptions, arguments: Arguments) -> _File:
    if not arguments.header:  # without one, nothing tells a title from a row
        options = replace(options, skip=options.skip or 0)
    data = layout.load(Path(path), options.encoding)
    delimiter, start = layout.locate(data, options)
    if arguments.respell:
        data = data[:start] + arguments.respell(data, start)
    grid = GridReader(data, start, delimiter, options, arguments).read()
    header = _header(grid, options.reader, arguments)
    names = make_names(header, unique=True) if options.reader == "base" else readr_names(header)
    spelt = dict(zip(names, header, strict=True))
    text = [names.index(resolve(names, name, spelt)) for name in options.text]
    commas = [names.index(resolve(names, name, spelt)) for name in options.decimal_comma]
    decimal: str = options.decimal or "."
    if options.decimal is None and delimiter != ",":
        judged = (column for i, column in enumerate(grid.columns) if i not in text + commas)
        decimal = layout.decimal_mark(judged, delimiter)
    return _File(grid, delimiter, decimal, header, names, text, commas)


def _header(grid: Grid, reader: Reader, arguments: Arguments) -> list[str]:
    width = len(grid.header)
    if arguments.names is not None:
        if len(arguments.names) != width:
            raise NotPortedError(f"{len(arguments.names)} names for {width} columns; give one each")
        return list(arguments.names)
    if not grid.has_header:
        return [f"{'V' if reader == 'base' else 'X'}{position + 1}" for position in range(width)]
    unquote = base.unquote_name if reader == "base" else arguments.unquote or readr.unquote
    return list(map(unquote, grid.header))


def _guess(cells: Cells, options: ReadOptions) -> Parsed:
    if options.reader == "base":
        parsed = base.read_column(cells)
    else:
        parsed = readr.read_column(cells, options.guess_max)
    if parsed.kind == "text":
        doubts.check_text(cells, options.reader)
        doubts.check_levels(cells, parsed.values.tolist())
    return parsed


def _with_decimal_points(cells: Cells) -> Cells:
    def unquote(raw: bytes) -> str:
        text = cells.unquote(raw)
        return text if text in cells.na else text.replace(",", ".")

    return replace(cells, unquote=unquote, decimal=".")
