"""Estimates of the base score from the labels, and the medians that absolute error takes."""

import numpy as np

from pyport.boosting.losses.rows import sum_in_order
from pyport.core.libm import Singles, log

_SMALL = np.float32(1e-6)


def newton_step(gradients: Singles, hessians: Singles) -> Singles:
    step = -sum_in_order(gradients) / max(sum_in_order(hessians), float(_SMALL))
    return np.array([step], np.float32)


def mean(label: Singles, weight: Singles) -> Singles:
    shares = label.astype(np.float64) / sum_in_order(weight)
    return np.array([sum_in_order(shares * weight)], np.float32)


def class_shares(label: Singles, weight: Singles, n_classes: int) -> Singles:
    totals = [sum_in_order(weight[label == k], np.float32) for k in range(n_classes)]
    return (np.array(totals, np.float64) * (1 / sum_in_order(weight))).astype(np.float32)


def centred_logs(shares: Singles) -> Singles:
    logs = log(shares + _SMALL).astype(np.float32)
    return np.asarray(logs - sum_in_order(logs / len(logs), np.float32))


def median(values: Singles, weight: Singles | None) -> np.float32:
    """With weights, it is the first value to reach half of them, and is not interpolated."""
    order = np.argsort(values, kind="stable")
    if weight is not None:
        reached = weight[order].cumsum()
        return np.float32(values[order[np.searchsorted(reached, reached[-1] / 2)]])
    low, high = values[order[[(len(order) - 1) // 2, len(order) // 2]]]
    return np.float32(float(low) + 0.5 * float(high - low))


def scaled_median(label: Singles, weight: Singles | None) -> Singles:
    """xgboost multiplies by the total weight, rounds, and divides again."""
    mass = float(len(label) if weight is None else sum_in_order(weight))
    return np.array([float(np.float32(float(median(label, weight)) * mass)) / mass], np.float32)
