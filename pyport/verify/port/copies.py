"""Changed copies of a text table. What is not changed keeps its bytes."""

import collections
import re

import numpy as np

_RECORD = re.compile(rb'(?:"[^"]*"|[^\r\n])+')
_DROPPED = (0.1, 0.3)
_BLANKED = 0.03


def changed_copy(contents: bytes, number: int, *, keep_count: bool) -> bytes | None:
    """The table with its rows shuffled, some dropped, and more NA where a column has some.

    Tables of one length change alike, so that files which go together row by row still do. The
    result is `None` for what is not a table of text.
    """
    records = _RECORD.findall(contents)
    if b"\0" in contents or len(records) < 3:
        return None
    last = re.sub(rb'"[^"]*"', b"", records[-1])
    delimiter = max((b",", b";", b"\t", b"|"), key=last.count)
    field = re.compile(rb'(?:^|(?<=%b))(?:"[^"]*"|[^%b])*' % ((re.escape(delimiter),) * 2))
    table = [field.findall(record) for record in records]
    ((width, _),) = collections.Counter(map(len, table)).most_common(1)
    # The header stays, with any title before it. It may lack a name for the row names.
    filled = (2 * sum(map(bool, row)) > width or width < 3 for row in table)
    start = 1 + next((at for at, is_header in enumerate(filled) if is_header), 0)
    rows = table[start:]
    random = np.random.default_rng([number, len(rows)])
    kept = len(rows) if keep_count else round(len(rows) * (1 - random.uniform(*_DROPPED)))
    order = random.permutation(len(rows))[:kept]
    whole = [row for row in rows if len(row) == width]
    for column in range(width):
        if blank := [row[column] for row in whole if row[column] in (b"", b"NA")][:1]:
            for at in random.choice(len(whole), int(np.ceil(_BLANKED * len(whole)))):
                whole[at][column] = blank[0]
    ending = b"\r\n" if b"\r\n" in contents else b"\n"
    return ending.join([*records[:start], *(delimiter.join(rows[at]) for at in order), b""])
