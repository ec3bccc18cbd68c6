"""What tracing adds to a script's own time, and how that grows with its rows and its calls.

    python -m benchmarks.tracing [TABLE] [--target COL] [--repeats N]

Tracing is the whole of `record_script`, with every variable kept, against Rscript alone. Memory is
the peak of Python or of R, which has ended before Python reads what it saw.
The replay is shown beside it.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import best_of, in_new_process, parse_arguments, peak_megabytes
from pyport.errors import muted_warnings
from pyport.rsession import RSession
from pyport.verify import check_recording, record_script

RELEASE = "1.7"
ROWS, CALLS = (15_000, 150_000), (60, 600)
START = """
library(xgboost)
d <- read.csv("table.csv")
y <- log(d[[commandArgs(TRUE)]]); d[[commandArgs(TRUE)]] <- NULL
"""
WORKFLOW = """
for (name in names(Filter(is.numeric, d))) d[[name]][is.na(d[[name]])] <- 0
d$noise <- runif(nrow(d))
chosen <- sample(nrow(d), 0.8 * nrow(d))
train <- d[chosen, ]
x <- data.matrix(d)
dtrain <- xgb.DMatrix(x[chosen, ], label = y[chosen])
model <- xgb.train(list(max_depth = 4, subsample = 0.8), dtrain, 10)
write.csv(predict(model, x[-chosen, ]), "predictions.csv")
"""
LOOP = """
x <- data.matrix(d)
for (i in seq_len({calls})) {{
  rows <- sample(nrow(x), 100)
  model <- xgb.train(list(max_depth = 3), xgb.DMatrix(x[rows, 1:10], label = y[rows]), 5)
  predict(model, x[-rows, 1:10])
}}
"""
END = """writeLines(c(sum(proc.time()[1:2]), readLines("/proc/self/status")), "usage")"""


def write_case(folder, table, rows, code):
    header, *lines = table.read_bytes().splitlines()
    order = np.random.default_rng(1).permutation(rows) % len(lines)
    Path(folder, "table.csv").write_bytes(b"\n".join([header, *(lines[k] for k in order), b""]))
    Path(folder, "script.R").write_text(START + code + END)
    return Path(folder, "script.R")


def usage_of_r(script):
    seconds, status = script.with_name("usage").read_text().split("\n", 1)
    return float(seconds), peak_megabytes(status)


def alone(script, target):
    code = 'setwd(dirname(path)); system2(R.home("bin/Rscript"), shQuote(c(path, target)))'
    with RSession(RELEASE) as r:
        start = time.perf_counter()
        assert r.eval(code, path=script, target=target)[0] == 0
        return time.perf_counter() - start, *usage_of_r(script)


def trace_and_replay(script, target):
    start, before = time.perf_counter(), time.process_time()
    recording = record_script(script, r_xgboost=RELEASE, args=[target], variables=True)
    traced, used, peak = time.perf_counter(), time.process_time() - before, peak_megabytes()
    with muted_warnings():
        comparison = check_recording(recording).comparison
    assert comparison.count("equal") == len(recording.stages), comparison
    cpu, memory = usage_of_r(script)
    replay = time.perf_counter() - traced, peak_megabytes()
    return traced - start, cpu + used, max(memory, peak), *replay


def traced(script, target):
    return in_new_process(trace_and_replay, script, target)


def main():
    table, target, repeats = parse_arguments(__doc__, repeats=1)
    series = {
        "rows": [(rows, rows, WORKFLOW) for rows in ROWS],
        "trainings": [(calls, 500, LOOP.format(calls=calls)) for calls in CALLS],
    }
    for unit, cases in series.items():
        times = []
        for count, rows, code in cases:
            with tempfile.TemporaryDirectory() as folder:
                script = write_case(folder, table, rows, code)
                own, ours = best_of(repeats, [alone, traced], script, target)
            times.append(ours[0])
            print(
                f"{count:>8,} {unit:<10} Rscript {own[0]:6.1f} s ({own[1]:.1f} CPU-s, "
                f"{own[2]:.0f} MB)  traced {ours[0]:6.1f} s ({ours[1]:.1f} CPU-s, {ours[2]:.0f} MB)"
                f"  {ours[0] / (2 * own[0] + 5):.2f} of twice plus 5 s"
                f"  replay {ours[3]:.1f} s ({ours[4]:.0f} MB)",
                flush=True,
            )
        print(f"Ten times the {unit} take {times[1] / times[0]:.1f} times as long to trace")


if __name__ == "__main__":
    main()
