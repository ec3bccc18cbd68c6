"""What the timing benchmarks share."""

import argparse
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pyport


class Comparison(NamedTuple):
    work: str
    peer: str
    ours: float
    theirs: float
    unit: str


def parse_arguments(description, repeats=3):
    """The table, its target and the number of repeats."""
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("table", nargs="?", type=Path, default=pyport.AMES)
    parser.add_argument("--target", default="SalePrice")
    parser.add_argument("--repeats", type=int, default=repeats)
    arguments = parser.parse_args()
    return arguments.table.absolute(), arguments.target, arguments.repeats


def best_of(repeats, contenders, *arguments):
    """Each contender's fastest result, which starts with its seconds. They take turns."""
    rounds = [[contender(*arguments) for contender in contenders] for _ in range(repeats)]
    return [min(results, key=lambda result: result[0]) for results in zip(*rounds, strict=True)]


def in_new_process(function, *arguments):
    """So that the peak memory is this call's alone."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def peak_megabytes(status=None):
    """This process's peak resident memory, or that in another's /proc/self/status."""
    status = status or Path("/proc/self/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000


def show(comparisons):
    for work, peer, ours, theirs, unit in comparisons:
        ratio = ours / theirs
        print(
            f"{work:<44}{ours:9.2f} {unit:<3} {peer:<32}{theirs:9.2f} {unit:<3}"
            f" ratio {ratio:.3g} (1/{1 / ratio:.3g})",
            flush=True,
        )
