"""Small generated datasets, with a label for each family of objectives."""

import numpy as np
from scipy import sparse

import pyport

FAMILIES = {
    "reg:squarederror": "real",
    "reg:linear": "real",
    "reg:pseudohubererror": "real",
    "reg:logistic": "binary",
    "binary:logistic": "binary",
    "binary:logitraw": "binary",
    "multi:softprob": "classes",
    "multi:softmax": "classes",
    "count:poisson": "counts",
    "reg:gamma": "positive",
    "reg:tweedie": "claims",
}


def dataset(
    family="real", n_rows=300, n_columns=12, *, seed=0, weight=False, offset=False, dense=False
):
    """Continuous, tied and indicator columns, with zeros and NA among them."""
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(n_rows, n_columns))
    x[:, 1::3] = np.round(2 * x[:, 1::3])
    x[:, 2::3] = x[:, 2::3] > 0.5
    signal = (
        x @ generator.normal(size=n_columns) / np.sqrt(n_columns)
        + generator.normal(size=n_rows) / 2
    )
    x[generator.random(x.shape) < 0.05] = np.nan
    rate = np.exp(np.clip(signal, -3, 3))
    label = {
        "real": 3 * signal + 5,
        "binary": 1.0 * (signal > 0.6),
        "classes": 1.0 * np.digitize(signal, [-0.3, 1]),
        "counts": generator.poisson(rate),
        "positive": generator.gamma(2, rate),
        "claims": generator.poisson(rate) * generator.gamma(2, 3, n_rows),
    }[family]
    return pyport.xgb_dmatrix(
        x if dense else sparse.csr_array(x),
        label,
        weight=generator.uniform(0.2, 3, n_rows) if weight else None,
        base_margin=generator.normal(size=n_rows) / 3 if offset else None,
        feature_names=[f"x{column}" for column in range(n_columns)],
    )


def objective_params(objective):
    return {"objective": objective} | ({"num_class": 3} if objective.startswith("multi:") else {})
