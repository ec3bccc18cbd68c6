"""What proving a port adds to the port's own time, and how that grows with its rows.

    python -m benchmarks.port [--repeats N]

The port is the example's, on the bundled table repeated. Proving it is all of `--golden --port`:
loading R's recording, running the port under its trace, and comparing. The wrong port has `qcut`
for `ntile`, so that its cause has to be found too. Memory is the peak of either process.
"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import pyport
from benchmarks.harness import (
    Comparison,
    best_of,
    in_new_process,
    parse_arguments,
    peak_megabytes,
    show,
)
from pyport.verify import Recording, check_port, record_script

EXAMPLE = Path(__file__).parent.parent / "examples" / "house_prices"
ROWS = (15_000, 150_000)
MISTAKE = (
    'dplyr.ntile(houses["Gr.Liv.Area"], 10)',
    'pd.qcut(houses["Gr.Liv.Area"], 10, labels=False) + 1',
)


def write_case(root, rows):
    folder = shutil.copytree(EXAMPLE, root / "examples" / "house_prices")
    header, *lines = pyport.AMES.read_bytes().splitlines()
    order = np.random.default_rng(1).permutation(rows) % len(lines)
    (data := root / "pyport" / "data").mkdir(parents=True)
    (data / "ames.csv").write_bytes(b"\n".join([header, *(lines[k] for k in order), b""]))
    (folder / "wrong.py").write_text((folder / "model.py").read_text().replace(*MISTAKE))
    record_script(folder / "model.R", variables=True).save(folder / "golden")
    return folder


def cpu_and_peak(before):
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = time.process_time() - before + children.ru_utime + children.ru_stime
    return cpu, max(peak_megabytes(), children.ru_maxrss / 1000)


def alone(folder):
    before = time.process_time()
    subprocess.run([sys.executable, "model.py"], cwd=folder, check=True, capture_output=True)
    return cpu_and_peak(before)


def proved(folder, name):
    before = time.process_time()
    result = check_port(Recording.load(folder / "golden"), folder / name)
    assert result.comparison.passed if name == "model.py" else result.cause.name == "size_decile"
    return cpu_and_peak(before)


def main():
    *_, repeats = parse_arguments(__doc__)
    contenders = [
        lambda folder: in_new_process(alone, folder),
        lambda folder: in_new_process(proved, folder, "model.py"),
        lambda folder: in_new_process(proved, folder, "wrong.py"),
    ]
    for rows in ROWS:
        with tempfile.TemporaryDirectory() as root:
            plain, *proofs = best_of(
                repeats, contenders, in_new_process(write_case, Path(root), rows)
            )
        for kind, proof in zip(("right", "wrong"), proofs, strict=True):
            work = f"Proving a {kind} port, {rows:,} rows"
            show(
                Comparison(work, "the port alone", ours, theirs, unit)
                for ours, theirs, unit in zip(proof, plain, ("s", "MB"), strict=True)
            )


if __name__ == "__main__":
    main()
