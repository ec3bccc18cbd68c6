"""CSV text as the readers' rules find it hardest: near misses of every type, quoted any way."""

from hypothesis import strategies as st


def _words(text):
    return st.sampled_from(text.split("|"))


def _joined(*parts):
    return st.tuples(*parts).map("".join)


def _digits(least, most):
    return st.text("0123456789", min_size=least, max_size=most)


def _two(most):
    return st.integers(0, most).map("{:02}".format)


MISSING = _words("||NA|NA|NA| | NA|NA |\t")
LOGICALS = _words("T|F|TRUE|FALSE") | _words("T|F|t|f|true|False|TRUE|tRUE|0|1| T")
INTEGERS = st.integers(-20, 2000).map(str) | _words("0|0|-0|+1|2147483647|-2147483648|007|-007")
DOUBLES = st.one_of(
    INTEGERS,
    st.floats().map(repr),
    st.floats(-1e6, 1e6).map("{:.6f}".format),
    _joined(_words("|-|+"), _words("0|1|9|"), _digits(0, 22), _words(".|.|"), _digits(0, 26)),
    _joined(_words("1|-7|0.|."), _digits(0, 20), _words("e|E|e-|E+|d|L|f|s"), _digits(0, 3)),
    _words("NaN|nan|NAN|-nan|Inf|-inf|Infinity|0x1A|0X1p3|1e400|1e-400|9007199254740993|1 | 1|.|-"),
)
GROUPED = st.one_of(
    st.integers(-(10**9), 10**9).map("{:,}".format),
    st.floats(-1e7, 1e7).map("{:,.3f}".format),
    st.text("0112,,.-e", min_size=1, max_size=7),
    _words("1,5|0,5|1,|,1|$1,200|12%"),
)
_YEARS = st.integers(1960, 2030).map(str) | _words("0000|0001|1600|1900|9999|999")
_DAYS = _joined(_YEARS, _words("-0|-0|-0|/0|-"), _words("1|2|2|9"), _words("-|-|-|/"), _two(31))
DATES = _DAYS | _words("2020-02-29|2021-02-29|20200102|01/02/2020|2020-13-01|2020- 1- 2")
TIMES = _joined(
    _two(25) | _words("1|12|99"),
    st.just(":"),
    _two(60),
    _words("||:|:00|:07|:59.75|:60|:5|30"),
    _words("||| PM| am|pm| PMT"),
)
TIMESTAMPS = _joined(
    _words("2020-01-02|1970-01-01|1969-12-31|20240229|0001-01-01") | _DAYS,
    _words("T| "),
    _two(24),
    _words("|:05|:59:60|0507|:5|:30:") | _joined(_words(":17:0|:59:5"), _words("3|9")),
    _words("|||Z|Z|+01:00|-0530|+02| UTC"),
) | _joined(_words("2020-01-02T|1970-01-01 "), _two(23), _words(":00:00.|:41:59."), _digits(1, 6))
LEVELS = _words(
    "a|b|A|None|N/A|null|#N/A|na|é|価格|a b|[0,5)|<5|1D|2F|x;y|\u00a0a|it's|a\\b|#|a\\"
) | st.text('ab1 ,;"\n\té', max_size=40)
NAMES = st.one_of(
    _words("a|b|c|y|a||a b|a.b|a-b|a.1|1st|X1st|X|if|TRUE|NA|_x|.5x|.|é|価格|x²|m€| a |a,b"),
    _words("b...3|...1|...|..1|..0|a...1...2|a....1|a...01|...a|a\nb"),
    st.text("aX1._ ", max_size=4),
)
FAMILIES = [MISSING, LOGICALS, INTEGERS, DOUBLES, GROUPED, DATES, TIMES, TIMESTAMPS, LEVELS]


@st.composite
def _written(draw, cells, delimiter, *, stray_quotes):
    cell = draw(cells)
    style = draw(st.integers(0, 19))
    quoted = '"' + cell.replace('"', '""') + '"'
    if style == 17 and stray_quotes:
        return draw(st.sampled_from([f" {quoted}", f"{quoted} ", f"{quoted}x", f'x"{cell}"']))
    return quoted if style > 17 or any(mark in cell for mark in delimiter + '"\n') else cell


@st.composite
def csv_texts(draw, delimiter=",", decimal="."):
    """A header and a few rows, in columns that are mostly of one family."""
    width, height = draw(st.integers(1, 5)), draw(st.integers(1, 8))
    columns = []
    for _ in range(width):
        family = draw(st.sampled_from(FAMILIES))
        others = draw(st.sampled_from([family, family, MISSING, MISSING, *FAMILIES]))
        cells = family | others
        if decimal == ",":
            cells = cells.map(lambda cell: cell.translate(str.maketrans(".,", ",.")))
        written = _written(cells, delimiter, stray_quotes=True)
        name = draw(_written(NAMES, delimiter, stray_quotes=False))
        columns.append([name, *(draw(written) for _ in range(height))])
    rows = [list(row) for row in zip(*columns, strict=True)]
    if not "".join(rows[0]).strip(' "'):
        rows[0][0] = "id"
    for _ in range(draw(st.sampled_from([0, 0, 0, 1, 2]))):
        at = len(rows) - draw(st.integers(1, len(rows) - 1))
        row = rows[at]
        flawed = [[row[:-1]], [[*row, "9"]], [[*row, ""]], [row * 2], [[], row], [[" "], row]]
        rows[at : at + 1] = draw(st.sampled_from([*flawed, [row, [""] * width]]))
    ending = draw(st.sampled_from(["\n", "\n", "\n", "\r\n", "\r\n", "\r"]))
    text = ending.join(map(delimiter.join, rows))
    return text + draw(st.sampled_from([ending, ending, "", "", ending * 2, ending + " "]))
