"""`read.table`'s white space, quotes and comments, respelt as `read.csv` would have them."""

import re
from dataclasses import dataclass

from pyport.errors import InputError, warn
from pyport.reading.fields import line_number

_QUOTES = b"\"'`"


@dataclass(frozen=True)
class Marks:
    """The arguments of R's `scan`. An empty separator is white space, which is respelt as a tab."""

    separator: bytes
    quotes: bytes
    comment: bytes
    strip_white: bool

    def __post_init__(self) -> None:
        if self.quotes.strip(_QUOTES):
            raise InputError(f"quote cannot be {self.quotes.decode()!r}; give quotation marks")
        if len(self.comment) > 1 or (self.comment and self.comment in self.separator + self.quotes):
            raise InputError("comment_char must be one character with no other use, or empty")

    def respell(self, data: bytes, start: int) -> bytes:
        """The text from `start` on. Every line keeps its number."""
        unusual = {*self.quotes, *self.comment} ^ {ord('"')}
        if self.separator and not self.strip_white and not any(mark in data for mark in unusual):
            return data[start:]
        delimiter, pattern = self.separator or b"\t", self._field()
        quoted = re.compile(self._quoted())
        pieces: list[bytes] = []
        swallowing = []
        while start < len(data):
            if not (found := pattern.match(data, start)):
                raise InputError(
                    f"a quote on line {line_number(data, start)} is never closed; close or remove "
                    """it, or if it is an apostrophe, pass quote='"'"""
                )
            field, start = found["field"], found.end()
            if b"\n" in field and field[:1] not in self.quotes:
                swallowing.append(found.start())
            if self.strip_white:
                field = field.strip(b" \t")
            if self.separator or quoted.fullmatch(field):
                text = quoted.sub(self._unquoted, field)
            else:
                text = field
            if text != field or b'"' in text:
                text = b'"%s"' % text.replace(b'"', b'""')
            pieces += text, delimiter if found["end"] is None else found["end"]
        if swallowing:
            warn(
                f"a stray quote on line {line_number(data, swallowing[0])} makes read.table "
                """swallow the lines up to the next one; pass quote='"' or quote="" instead"""
            )
        return b"".join(pieces)

    def _quoted(self) -> bytes:
        """A quote within quotes is doubled, but follows a backslash if white space separates."""
        form = rb"(?:Q[^Q]*+Q)++" if self.separator else rb"Q(?:[^Q\\]++|\\[\s\S])*+Q"
        return b"|".join(form.replace(b"Q", bytes([mark])) for mark in self.quotes) or b"(?!)"

    def _unquoted(self, found: re.Match[bytes]) -> bytes:
        mark, inner = found[0][:1], found[0][1:-1]
        if self.separator:
            return inner.replace(mark * 2, mark)
        return re.sub(rb"\\[\s\S]", lambda pair: mark if pair[0][1:] == mark else pair[0], inner)

    def _field(self) -> re.Pattern[bytes]:
        """With a separator a quote opens anywhere, and without one only at a field's start."""
        separator, quotes, comment = map(re.escape, (self.separator, self.quotes, self.comment))
        end = (rb"(?:%s[^\r\n]*+)?+" % comment if comment else b"") + rb"(?P<end>\r\n?|\n|\Z)"
        if separator:
            plain = rb"[^%s\r\n]++" % (separator + quotes + comment)
            parts = plain, self._quoted(), separator, end
            return re.compile(rb"(?P<field>(?:%s|%s)*+)(?:%s|%s)" % parts)
        plain = rb"(?![%s\0])[^ \t\r\n%s]*+" % (quotes, comment)
        return re.compile(rb"[ \t]*+(?P<field>%s|%s)[ \t]*+(?:%s)?" % (self._quoted(), plain, end))
