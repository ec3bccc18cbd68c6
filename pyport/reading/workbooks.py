"""A sheet's cells, and the spelling of its numbers, which readxl keeps in a column of text."""

import datetime
import io
import posixpath
import re
import zipfile
from collections.abc import Collection
from functools import cached_property
from typing import Any
from xml.etree import ElementTree

from pyport.errors import InputError, NotPortedError
from pyport.files import StrPath, read_bytes
from pyport.reading.layout import MAX_BYTES
from pyport.wording import listed

_CELL = re.compile(r"\$?([A-Z]{1,3})\$?([1-9][0-9]{0,6})")
_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def position(reference: str) -> tuple[int, int]:
    """The row and column, from 0, of a cell such as B3."""
    if not (found := _CELL.fullmatch(reference)):
        raise NotPortedError(f"the cell {reference!r} is not ported; write a range like A1:D10")
    letters = enumerate(reversed(found[1]))
    return int(found[2]) - 1, sum((ord(x) - ord("A") + 1) * 26**n for n, x in letters) - 1


class Sheet:
    """`rows` starts at A1, and has "" for a cell that is empty or an error."""

    def __init__(self, path: StrPath, sheet: str | int) -> None:
        from python_calamine import CalamineError, CalamineWorkbook

        self._contents = read_bytes(path)
        self.is_xlsx = self._contents.startswith(_ZIP)
        try:
            if not self._contents.startswith((_ZIP, _XLS)):
                raise CalamineError("it is neither xls nor xlsx")
            if self.is_xlsx and sum(x.file_size for x in self._zip().infolist()) > MAX_BYTES:
                raise InputError(f"{path} is over the limit of 2 GiB; use fewer rows or columns")
            book = CalamineWorkbook.from_filelike(io.BytesIO(self._contents))
            names = book.sheet_names
            self._name = dict(enumerate(names, 1)).get(sheet) if isinstance(sheet, int) else sheet
            if self._name is None or self._name not in names:
                raise InputError(f"{path} has no sheet {sheet!r}; it has {listed(names)}")
            self.rows = book.get_sheet_by_name(self._name).to_python(skip_empty_area=False)
        except (CalamineError, zipfile.BadZipFile) as error:
            raise InputError(f"cannot read {path}: {error}; save it again as xlsx") from None

    def filled(self) -> Collection[tuple[int, int]]:
        """The places that hold anything."""
        if self.is_xlsx:
            return self._stored
        return [(i, j) for i, row in enumerate(self.rows) for j, x in enumerate(row) if x != ""]

    def has_text(self, row: int, column: int) -> bool:
        """Whether a cell that looks empty is text of no length."""
        return self.is_xlsx and self._stored.get((row, column)) == ""

    def spelling(self, row: int, column: int) -> str:
        """The number in a cell, or a date's serial number, as readxl writes it."""
        if self.is_xlsx:
            return self._stored[row, column]
        value: Any = self.rows[row][column]
        if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
            raise NotPortedError(
                f"a date among other values (row {row + 1}) is not ported for xls; save it as xlsx"
            )
        return str(int(value)) if float(value).is_integer() else f"{value:.17g}"

    def _zip(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(self._contents))

    @cached_property
    def _stored(self) -> dict[tuple[int, int], str]:
        """calamine keeps neither a number's spelling nor the place of an error."""
        stored = {}
        try:
            with self._zip() as archive, archive.open(self._part(archive)) as part:
                for _, element in ElementTree.iterparse(part):
                    if element.tag.endswith("}row"):
                        for cell in filter(len, element.iterfind("{*}c")):
                            is_text = cell.get("t") in ("s", "str", "inlineStr")
                            number = "" if is_text else cell.findtext("{*}v") or "#N/A"
                            stored[position(cell.attrib["r"])] = number
                        element.clear()
        except (KeyError, StopIteration, ElementTree.ParseError):
            raise NotPortedError(
                "a workbook with no address for each cell is not ported; save it again in Excel"
            ) from None
        return stored

    def _part(self, archive: zipfile.ZipFile) -> str:
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        sheet = next(sheet for sheet in sheets if sheet.get("name") == self._name)
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
