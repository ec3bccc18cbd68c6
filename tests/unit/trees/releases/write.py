"""Have one release's own library write tiny models in each of its formats, with their margins.

    python write.py RELEASE PATH/TO/libxgboost.so

The libraries up to 2.1 were conda-forge's `libxgboost`, and the later ones PyPI's `xgboost-cpu`.
"""

import ctypes
import sys
import tempfile
from ctypes import POINTER, byref, c_char, c_float, c_uint64, c_void_p
from pathlib import Path

import numpy as np

ROUNDS = 4
CASES = {
    "pruned": {"tree_method": "exact", "gamma": 1.5, "objective": "reg:linear"},
    "logistic": {"objective": "binary:logistic", "base_score": 0.3},
    "logitraw": {"objective": "binary:logitraw", "base_score": 0.3},
    "poisson": {"objective": "count:poisson", "base_score": 0.7},
    "forests": {"objective": "multi:softprob", "num_class": 2, "num_parallel_tree": 2},
    "dart": {"booster": "dart", "rate_drop": 0.6, "one_drop": 1},
    "linear": {"booster": "gblinear", "objective": "multi:softprob", "num_class": 2},
}
LATER_CASES = {
    "vectors": {
        "objective": "multi:softprob",
        "num_class": 2,
        "multi_strategy": "multi_output_tree",
    },
    "quantiles": {"objective": "reg:quantileerror", "quantile_alpha": "[0.1, 0.9]"},
}


def main(release, path):
    library, number = ctypes.CDLL(path), tuple(map(int, release.split(".")))
    library.XGBGetLastError.restype = ctypes.c_char_p

    def call(name, *arguments):
        if getattr(library, name)(*arguments):
            raise RuntimeError(library.XGBGetLastError().decode())

    def handle(name, *arguments):
        call(name, *arguments, byref(made := c_void_p()))
        return made

    def array(kind, name, *arguments):
        call(name, *arguments, byref(size := c_uint64()), byref(start := POINTER(kind)()))
        return start[: size.value]

    def matrix():
        shape = map(c_uint64, rows.shape)
        return handle("XGDMatrixCreateFromMat", c_void_p(rows.ctypes.data), *shape, c_float(np.nan))

    def predicted(booster, option):
        # Before 1.0, dart drops trees at random when it predicts, unless it is given a limit.
        options = (option, ROUNDS * (case == "dart")) if number < (1,) else (option, 0, 0)
        return np.float32(array(c_float, "XGBoosterPredict", booster, matrix(), *options))

    random = np.random.default_rng(1)
    rows = random.normal(size=(60, 3)).astype(np.float32)
    label = np.float32(rows[:, 0] * rows[:, 1] + rows[:, 2] + random.normal(size=60) > 0)
    rows[random.random(rows.shape) < 0.15] = np.nan
    formats = ["deprecated"] * (number < (3,)) + ["json"] * (number > (1,))
    formats += ["ubj"] * (number > (1, 6))
    written = {"rows": rows}
    for case, parameters in (CASES | (LATER_CASES if number > (2,) else {})).items():
        train = matrix()
        call("XGDMatrixSetFloatInfo", train, b"label", c_void_p(label.ctypes.data), c_uint64(60))
        booster = handle("XGBoosterCreate", byref(train), c_uint64(1))
        for name, value in {"max_depth": 3, "nthread": 1, "verbosity": 0, **parameters}.items():
            call("XGBoosterSetParam", booster, name.encode(), str(value).encode())
        for iteration in range(ROUNDS):
            call("XGBoosterUpdateOneIter", booster, iteration, train)
        written[f"{case} margins"] = predicted(booster, 1)
        written[f"{case} predictions"] = predicted(booster, 0)
        with tempfile.TemporaryDirectory() as folder:
            for suffix in formats[-2:] if case == "vectors" else formats:  # they have no binary
                call("XGBoosterSaveModel", booster, bytes(file := Path(folder, f"model.{suffix}")))
                written[f"{case}.{suffix}"] = np.fromfile(file, np.uint8)
        if number > (1,):
            snapshot = array(c_char, "XGBoosterSerializeToBuffer", booster)
            written[f"{case}.snapshot"] = np.frombuffer(snapshot, np.uint8)
    np.savez_compressed(Path(__file__).with_name(f"{release}.npz"), **written)


if __name__ == "__main__":
    main(*sys.argv[1:])
