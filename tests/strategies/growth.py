"""Awkward matrices and gradients for the core's growers, each made from one seed."""

import numpy as np
from scipy import sparse


def awkward_column(rng, n_rows):
    """NaN where a value is missing."""
    kinds = [
        lambda: rng.normal(size=n_rows),
        lambda: rng.integers(-2, rng.integers(1, 12), n_rows),
        lambda: np.round(rng.lognormal(size=n_rows), 1),
        lambda: np.full(n_rows, rng.choice([0, 1, -3.5])),
        lambda: 1 + rng.integers(0, 4, n_rows) * 2.0**-23,  # a midpoint equals a neighbour
        lambda: rng.normal(size=n_rows) * 10.0 ** rng.integers(-30, 30),
        lambda: np.minimum(np.arange(n_rows), np.arange(n_rows)[::-1]),  # slows a quicksort
    ]
    values = kinds[rng.integers(len(kinds))]().astype(np.float32).astype(float)
    return np.where(rng.random(n_rows) < rng.choice([0, 0, 0.1, 0.5, 0.93, 1]), np.nan, values)


def awkward_matrix(rng, n_rows, n_columns):
    """Some columns repeat others, so that gains tie. It stores every entry, or only the present."""
    columns = [awkward_column(rng, n_rows)]
    while len(columns) < n_columns:
        twin = rng.choice([-1, 2]) * columns[rng.integers(len(columns))]
        columns.append(twin if rng.random() < 0.15 and np.nanmax(abs(twin), initial=0) < 1e36
                       else awkward_column(rng, n_rows))  # fmt: skip
    dense = np.column_stack(columns)
    stored = ~np.isnan(dense) | (rng.random() < 0.5)
    matrix = sparse.csr_array(stored, dtype=float)
    matrix.data = dense[stored]
    return matrix


def signal(rng, matrix):
    """Noise, and something that the first columns explain."""
    first = np.nan_to_num(matrix[:, :3].toarray(), nan=0.5)
    return rng.normal(size=len(first)) + np.tanh(first).sum(axis=1) * rng.choice([0, 1, 10])


def awkward_gradients(rng, matrix):
    """A gradient and a hessian per row, which may span so much that their sums round."""
    n_rows = matrix.shape[0]
    gradient = signal(rng, matrix) + rng.choice([0, 0, 1000])
    if rng.random() < 0.3:
        gradient = np.round(gradient)
    weights = [
        np.ones(n_rows),
        rng.integers(0, 3, n_rows),
        rng.random(n_rows) / 4,
        10.0 ** rng.uniform(-16, 2, n_rows),
    ]
    hessian = weights[rng.integers(len(weights))]
    gradient *= hessian ** rng.integers(2) * 10.0 ** rng.choice([0, 0, 0, -3, 5, -22, 17])
    hessian = np.where(rng.random(n_rows) < rng.choice([0, 0, 0.1]), -1, hessian)
    return np.column_stack([gradient, hessian]).astype(np.float32)
