"""Rows for every objective, and R's scores of any margins on them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import pyport
from pyport.boosting.losses import Loss, logged, scorer
from pyport.boosting.parameters import Parameters
from pyport.core.links import LINKS
from pyport.rbase.printing import as_character
from pyport.rbase.releases import find_release
from tests.bits import assert_same_bits
from tests.live_r.boosting import assert_training_as_r, start

ROW_WISE = ("rmse", "mae", "mphe")
BINARY = (*ROW_WISE, "logloss", "error", "error@0.3", "auc", "aucpr", "ams@0.15", "ams@0")
POSITIVE = (*ROW_WISE, "rmsle", "mape", "poisson-nloglik", "gamma-nloglik", "gamma-deviance")
RANKED = ("ndcg", "ndcg@3", "ndcg-", "ndcg@5-", "map", "map@4", "map@2-", "pre@3")
AFT = ("aft-nloglik", "interval-regression-accuracy")

# Each objective with its parameters, its kind of label, and the metrics that suit it.
CASES = {
    "squared": ({"objective": "reg:squarederror"}, "real", ROW_WISE),
    "squared log": ({"objective": "reg:squaredlogerror", "scale_pos_weight": 3}, "count", ROW_WISE),
    "absolute": ({"objective": "reg:absoluteerror"}, "real", ROW_WISE),
    "huber": ({"objective": "reg:pseudohubererror", "base_score": 7}, "real", ROW_WISE),
    "sloped": ({"objective": "reg:pseudohubererror", "huber_slope": 2.3}, "real", ROW_WISE),
    "share": ({"objective": "reg:logistic"}, "share", ("rmse", "logloss", "auc", "aucpr")),
    "logistic": ({"objective": "binary:logistic"}, "binary", (*BINARY, "ndcg", "map@9")),
    "favoured": ({"objective": "binary:logistic", "scale_pos_weight": 1.7}, "binary", BINARY),
    "raw": ({"objective": "binary:logitraw", "base_score": 0.3}, "binary", BINARY),
    "hinge": ({"objective": "binary:hinge"}, "binary", BINARY),
    "softprob": ({"objective": "multi:softprob", "num_class": 4}, "class", ("auc", "aucpr")),
    "softmax": ({"objective": "multi:softmax", "num_class": 4}, "class", ("merror", "mlogloss")),
    "poisson": ({"objective": "count:poisson"}, "count", ("poisson-nloglik", "rmsle")),
    "gamma": ({"objective": "reg:gamma", "scale_pos_weight": 2}, "positive", POSITIVE),
    "tweedie": (
        {"objective": "reg:tweedie", "tweedie_variance_power": 1.37},
        "count",
        ("tweedie-nloglik@1.2",),
    ),
    "cox": ({"objective": "survival:cox"}, "time", ("cox-nloglik",)),
    **{
        f"aft {noise}": (
            {
                "objective": "survival:aft",
                "aft_loss_distribution": noise,
                "aft_loss_distribution_scale": 0.8,
            },
            "bounds",
            AFT,
        )
        for noise in ("normal", "logistic", "extreme")
    },
    "pairwise": ({"objective": "rank:pairwise", "nthread": 1}, "grade", ("ndcg", "ndcg@4-", "auc")),
    "ndcg": ({"objective": "rank:ndcg", "nthread": 1}, "grade", ("ndcg@3",)),
    "map": ({"objective": "rank:map", "nthread": 1}, "relevance", (*RANKED, "auc", "aucpr")),
}


def rows_of(kind, n_rows, *, weighted, seed=0):
    """Five features with ties and missing values, and labels that follow the first two."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n_rows, 5)).round(2)
    signal = x[:, 0] - x[:, 1] / 2 + rng.normal(size=n_rows)
    x[rng.random(x.shape) < 0.05] = np.nan
    time, chance = np.exp(signal / 2).round(1) + 0.1, rng.random(n_rows)
    fields = {
        "label": {
            "real": 3 * signal + 7,
            "share": (1 / (1 + np.exp(-signal))).round(2),
            "count": rng.poisson(time),
            "positive": time,
            "class": np.digitize(signal, [-1, 0, 1.5]),
            "grade": np.digitize(signal, [0, 1, 2]),
            "time": np.where(chance < 0.3, -time, time),
            "bounds": None,
        }.get(kind, (signal > 0.7) * 1)
    }
    if kind == "bounds":
        fields["label_lower_bound"] = np.where(chance < 0.15, 0, time)
        fields["label_upper_bound"] = np.select(
            [chance < 0.4, chance < 0.7], [time + 1, np.inf], time
        )
    if kind in ("grade", "relevance"):
        ends = np.unique([1, 3, *rng.integers(50, n_rows, n_rows // 12), n_rows])
        fields["group"] = np.diff(ends, prepend=0)
    if weighted:
        fields["weight"] = rng.uniform(0.1, 3, len(fields.get("group", x)))
    return pyport.xgb_dmatrix(x, **fields)


def awkward_margins(kind, n_rows):
    """With ties, and for classes with some so large that their probabilities are 0 or 1."""
    shape = (n_rows, 4) if kind == "class" else n_rows
    margins = np.random.default_rng(1).normal(0.2, 1.5, shape).astype(np.float32)
    margins[::3] = margins[::3].round(1) + 0
    if kind in ("binary", "class"):
        margins[::50] *= 60
    return margins


def train_as_r(r, case, *, weighted=True, **settings):
    params, kind, _ = CASES[case]
    train, test = (rows_of(kind, 240, weighted=weighted, seed=seed) for seed in (1, 2))
    evals = {"train": train, "test": test}
    return assert_training_as_r(r, start(r, 5), params | settings, train, evals, nrounds=6)


def as_parameters(params, metrics=()):
    text = {k: v if isinstance(v, str) else as_character(float(v)) for k, v in params.items()}
    return Parameters(text, tuple(metrics))


def scores_in_r(r, params, metrics, data):
    names = ("group", "label", "weight", "base_margin", "label_lower_bound", "label_upper_bound")
    fields = {name: getattr(data, name) for name in names}
    if data.group is not None:
        fields["group"] = data.group.astype(np.int32)
    return r.eval(
        'if (!exists("scores_in_r")) source(path); scores_in_r(p, m, f, n)',
        path=Path(__file__).with_suffix(".R"),
        p=params,
        m=list(metrics) or None,
        f=fields,
        n=len(data),
    )


def assert_scores_as_r(r, params, metrics, data, margins):
    """The log, and the predictions that the link makes of the margins."""
    release = find_release(r.r_xgboost)
    flat = margins.ravel().astype(float)
    expected = scores_in_r(r, params, metrics, replace(data, base_margin=flat))
    loss = Loss(as_parameters(params, metrics), data, release, custom=True)
    scores = scorer(loss, data)(margins)
    values = logged(np.array(list(scores.values())), release)
    assert [f"rows_{name}".replace("-", "_") for name in scores] == list(expected["log"])
    assert_same_bits(values, np.concatenate(list(expected["log"].values())))
    predictions = LINKS[params["objective"]].response(margins, release.arithmetic.clamps_sigmoid)
    assert_same_bits(predictions.ravel(), expected["predictions"])
