"""`fread` on the table's rows repeated 100 times, beside data.table's on one thread.

    python -m benchmarks.fread [TABLE] [--repeats N]

Both sides report the CPU time of the call, with their packages loaded.
"""

import tempfile
import time

import numpy as np

from benchmarks.harness import Comparison, best_of, parse_arguments, show
from benchmarks.tables import repeated
from pyport.reading import as_numeric, fread
from pyport.rsession import RSession

IN_R = """
spent <- system.time(table <- data.table::fread(path, nThread = 1, showProgress = FALSE))
size <- function(x) sum(if (is.character(x)) nchar(x) else as.numeric(x), na.rm = TRUE)
list(spent[["user.self"]] + spent[["sys.self"]], unname(sapply(table, size)), nrow(table))
"""


def in_python(path, _):
    start = time.process_time()
    table = fread(path)
    seconds = time.process_time() - start
    return seconds, [(x.str.len() if x.dtype == "str" else as_numeric(x)) for _, x in table.items()]


def in_r(path, r):
    [seconds], sums, [rows] = r.eval(IN_R, path=path)
    return seconds, sums, rows


def compare(table, _, repeats):
    with tempfile.TemporaryDirectory() as folder, RSession() as r:
        path = repeated(table, 100, folder)
        (ours, sizes), (theirs, sums, rows) = best_of(repeats, [in_python, in_r], path, r)
    np.testing.assert_allclose([np.nansum(column) for column in sizes], sums, rtol=1e-12)
    yield Comparison(f"fread {rows:,} rows", "data.table, one thread", ours, theirs, "s")


if __name__ == "__main__":
    show(compare(*parse_arguments(__doc__)))
