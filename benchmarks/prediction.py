"""Predicting from a 500-tree model, beside the xgboost library on the same matrix.

python -m benchmarks.prediction [TABLE] [--target COL] [--repeats N]
"""

import time

import numpy as np
from scipy.sparse import csr_matrix

import pyport
from benchmarks.harness import Comparison, best_of, parse_arguments, show


def by_pyport(model, matrix, calls):
    return _timed(model.predict, matrix, calls)


def by_library(model, matrix, calls):
    return _timed(model.booster.inplace_predict, matrix, calls)


def _timed(predict, matrix, calls):
    start = time.perf_counter()
    for _ in range(calls):
        predictions = predict(matrix)
    return (time.perf_counter() - start) / calls, predictions


def main():
    path, target, repeats = parse_arguments(__doc__)
    table = pyport.read_csv(path)
    data = pyport.xgb_dmatrix(pyport.sparse_model_matrix(table, target=target), table[target])
    model = pyport.xgb_train({"eta": 0.02}, data, 500, rng=pyport.set_seed(1))
    for n_rows, calls in ((1, 1000), (100_000, 1)):
        matrix = csr_matrix(data.matrix[np.arange(n_rows) % len(data)])
        ours, theirs = best_of(repeats, [by_pyport, by_library], model, matrix, calls)
        assert np.array_equal(ours[1], theirs[1])
        work = f"Predicting {n_rows:,} at once"
        show([Comparison(work, "xgboost, in place", 1000 * ours[0], 1000 * theirs[0], "ms")])


if __name__ == "__main__":
    main()
