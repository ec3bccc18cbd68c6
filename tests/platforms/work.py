"""Read, train and predict, and print a digest of each result's bits. It needs no xgboost."""

import hashlib
import json
import platform
import sys
import tempfile
from pathlib import Path

import numpy as np

import pyport
from pyport.boosting.losses import has_objective
from pyport.core import libm
from pyport.rbase import summaries
from tests.live_r.losses import CASES, rows_of

SAMPLED = {"subsample": 0.7, "colsample_bytree": 0.8, "colsample_bynode": 0.7, "alpha": 0.1}
METHODS = {
    "hist": {"tree_method": "hist", "max_bin": 32},
    "lossguide": {"tree_method": "hist", "grow_policy": "lossguide", "max_leaves": 9},
    "monotone": {"monotone_constraints": [1, -1, 0, 0, 0], "max_delta_step": 0.5},
    "dart": {"booster": "dart", "rate_drop": 0.4},
    "forest": {"num_parallel_tree": 3},
    "linear": {"booster": "gblinear", "feature_selector": "shuffle"},
    "greedy": {"booster": "gblinear", "updater": "coord_descent", "feature_selector": "greedy"},
}


def arithmetic():
    rng = np.random.default_rng(1)
    x = np.ldexp(rng.uniform(-1, 1, 50_000), rng.integers(-20, 11, 50_000))
    for name in ("expf", "logf", "log1pf", "exp", "log", "log2", "erf"):
        yield name, [getattr(libm, name)(x)]
    rows = x.reshape(50, -1)
    yield "sums", [summaries.total(x), summaries.mean(x)]
    yield "rows", [summaries.row_means(rows), summaries.row_sds(rows)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "numbers.csv")
        lines = (f"{number!r},{number:.22f},{number:.7e}\n" for number in x[:5000].tolist())
        path.write_text("a,b,c\n" + "".join(lines))
        yield "read.csv", [pyport.read_csv_base(path)]
        yield "read_csv", [pyport.read_csv(path)]


def trained(r, params, data, nrounds=6):
    rng = r.set_seed(3)
    model = pyport.xgb_train(params, data, nrounds, rng=rng, evals={"train": data})
    trees = model.ensemble.trees
    nodes = [trees.feature, trees.value, trees.gain, trees.cover]
    return [*nodes, model.evaluation_log, model.predict(data), rng.random_seed]


def training():
    old, new = pyport.RSetup("1.7"), pyport.RSetup("3.2")
    for case, (params, kind, metrics) in CASES.items():
        data = rows_of(kind, 300, weighted=kind != "binary")
        params = params | SAMPLED | {"eval_metric": metrics, "min_child_weight": 0.1}
        for r in (old, new):
            if has_objective(params["objective"], r.release):
                yield f"{case} on {r.xgboost}", trained(r, params, data)
    data = rows_of("binary", 300, weighted=True)
    for method, params in METHODS.items():
        yield method, trained(old, {"objective": "binary:logistic"} | SAMPLED | params, data)

    table = pyport.read_csv_base(pyport.AMES).select_dtypes("number")
    houses = pyport.xgb_dmatrix(table.iloc[:, :-1].astype(float), table.iloc[:, -1])
    for r in (old, new, pyport.RSetup("1.7", platform="macos")):
        name = f"houses on {r.xgboost}, {r.platform}"
        yield name, trained(r, SAMPLED, houses, 30)
        cv = pyport.xgb_cv(SAMPLED, houses, 10, 3, rng=r.set_seed(1))
        yield f"folds of {name}", [cv.evaluation_log]


def digest(parts):
    """NaN's sign and payload are the processor's own, and mean nothing."""
    values = np.concatenate([np.asarray(part, float).ravel() for part in parts])
    return hashlib.sha256(np.where(np.isnan(values), np.nan, values).tobytes()).hexdigest()


if __name__ == "__main__":
    digests = {name: digest(parts) for work in (arithmetic, training) for name, parts in work()}
    json.dump({"machine": platform.machine(), "digests": digests}, sys.stdout)
