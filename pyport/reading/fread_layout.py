"""How fread finds a file's separator, first row and decimal mark, from its first 100 lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice

from pyport.core.delimited import NO_MARK
from pyport.errors import NotPortedError

SAMPLE_ROWS = 100

_SEPARATORS = ",|;\t "
_WHOLE = re.compile(rb"[-+]?[0-9]*")
_DECIMAL = re.compile(rb"[-+]?(?=[.,]?[0-9])[0-9]*([.,]?)[0-9]*(?:[eE][-+]?[0-9]{1,2})?")
_ALSO_VOTES = re.compile(
    rb"(?i)[-+]?(?:inf|[qs]?nan|#|1\.#|[0-9.,]+e[-+]?[0-9]{3}|[-0-9]+[ T][0-9]+:)"
)


@dataclass(frozen=True)
class Line:
    """A row's place and raw fields. A blank one has none."""

    start: int
    end: int
    fields: list[bytes]


@dataclass(frozen=True)
class Layout:
    """A separator, the first rows of the table that it gives, and the line just above them."""

    separator: str
    rows: list[Line]
    above: Line | None = None

    @property
    def width(self) -> int:
        return max(len(row.fields) for row in self.rows)


def find_layout(
    text: bytes, span: range, separators: str | None, quote: str, *, fill: bool, skip_blank: bool
) -> Layout:
    """The separator that gives the longest run of rows of one width, or with `fill` the widest."""
    best, score = None, (0, 1)
    for separator in separators or _SEPARATORS:
        lines = list(islice(_lines(text, span, separator, quote), SAMPLE_ROWS))
        lines = [line for line in lines if line.fields or not skip_blank]
        if not lines or (fill and len(lines[0].fields) < 2):
            continue
        found = Layout(separator, lines) if fill else _first_run(separator, lines)
        height = 0 if fill else len(found.rows)
        wider = found.width > score[1] and (fill or separator != " " or best is None)
        if found.width > 1 and (height > score[0] or (height == score[0] and wider)):
            best, score = found, (height, found.width)
    if best:
        return best
    lines = list(islice(_lines(text, span, NO_MARK, quote), SAMPLE_ROWS))
    sample = b"".join(field for line in lines for field in line.fields)
    if not lines or (quote == '"' and re.search(rb'"[^"]*[,|;\s]', sample)):
        raise NotPortedError(
            "fread's repair of quotes in a file with no clear separator is not ported; "
            'correct the quotes, or pass quote=""'
        )
    return Layout(NO_MARK, lines)


def _first_run(separator: str, lines: list[Line]) -> Layout:
    """The first two or more rows in a run with several fields, or failing that the last row."""
    found, above = Layout(separator, lines[:1]), None
    for width, alike in groupby(lines, lambda line: len(line.fields)):
        run = list(alike)
        if width:
            found = Layout(separator, run, above)
            if width > 1 and len(run) > 1:
                break
        above = run[-1] if width else None
    return found


def _lines(text: bytes, span: range, separator: str, quote: str) -> Iterator[Line]:
    """The rows up to the first with improper quotes."""
    mark, q = re.escape(separator.encode("latin-1")), quote.encode("latin-1")
    blank = b"[%s]*+" % b" \t\r".replace(separator.encode(), b"")
    ending = rb" *\r*\n| +" if separator == " " else rb"\n|" + mark
    quoted = rb"(?:%s[^%s]*+%s)++%s" % (q, q, q, blank)
    field = re.compile(rb" *+(%s|(?!%s)[^%s\n]*+)(%s)" % (quoted, q, mark, ending))
    nothing = re.compile(rb" *+%s\n" % blank)
    start = span.start
    while start < span.stop:
        end, fields = start, []
        if found := nothing.match(text, start):
            end = found.end()
        while text[end - 1 : end] != b"\n" or end == start:
            if not (found := field.match(text, end)):
                return
            end = found.end()
            fields.append(found[1])
        yield Line(start, end, fields)
        start = end


def decimal_mark(rows: list[Line], na: frozenset[str]) -> str:
    """A vote. From a column's first fraction on, whatever needs no comma counts for the point."""
    balance, commas = 0, False
    for column in range(max((len(row.fields) for row in rows), default=0)):
        voting = False
        for row in rows:
            word = b"".join(row.fields[column : column + 1]).strip(b" \t\r")
            word = b"" if word.decode() in na else word.strip(b'"')
            if _WHOLE.fullmatch(word):
                balance += voting
            elif found := _DECIMAL.fullmatch(word):
                voting, commas = True, commas or found[1] == b","
                balance += -1 if found[1] == b"," else 1
            else:
                break
    others = (_ALSO_VOTES.match(field.strip(b' \t"')) for row in rows for field in row.fields)
    if commas and (any(others) or balance >= 0):
        raise NotPortedError(
            "some numbers have a decimal comma, and fread's close vote on the mark is not ported; "
            'pass dec="," or dec="."'
        )
    return "," if commas else "."
