"""Boosters that each leave one fold out, and stop together when the folds' loss stops falling."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xgboost as xgb

from pyport.quantile.engines.base import Floats, Rows, StoredFiles, under
from pyport.quantile.engines.inputs import Singles

_ROUNDS_PER_CHECK = 5
_PATIENCE = 25


@dataclass(frozen=True)
class Committee:
    boosters: Sequence[xgb.Booster]

    def votes(self, rows: Singles) -> Floats:
        """A row of predictions from each booster."""
        return np.array([each.inplace_predict(rows) for each in self.boosters], dtype=np.float64)

    def parts(self, folder: str) -> dict[str, bytes]:
        return {f"{folder}/{k}.ubj": bytes(b.save_raw("ubj")) for k, b in enumerate(self.boosters)}

    @classmethod
    def load(cls, parts: StoredFiles, folder: str) -> Self:
        return cls([xgb.Booster(model_file=bytearray(p)) for p in under(folder, parts).values()])


def boost(
    rows: Singles,
    label: Floats,
    folds: Sequence[Rows],
    params: Mapping[str, Any],
    max_rounds: int,
    *,
    loss: Callable[[Floats], float],
    gradient: Callable[[Floats, Floats], Floats] | None = None,
) -> tuple[Committee, Floats]:
    """The committee at its best round, and each row's prediction by the booster that left it out.

    `loss` scores those predictions. `gradient` takes labels and predictions, and stands in for
    the objective in `params`, with a hessian of 1.
    """
    nthread, members = params["nthread"], []
    for fold in folds:
        labels = np.delete(label, fold)
        train = xgb.QuantileDMatrix(np.delete(rows, fold, axis=0), labels, nthread=nthread)
        test = xgb.DMatrix(rows[fold], label[fold], nthread=nthread)
        members.append((xgb.Booster(dict(params), [train, test]), train, labels, test, fold))

    best_loss, best_round, best = np.inf, 0, np.empty(0)
    for done in range(1, max_rounds + 1):
        for booster, train, labels, _, _ in members:
            if gradient is None:
                booster.update(train, done - 1)
            else:
                slopes = gradient(labels, booster.predict(train, validate_features=False))
                booster.boost(train, done - 1, grad=slopes, hess=np.ones_like(slopes))
        if done == 1 or done % _ROUNDS_PER_CHECK == 0:
            held_out = np.empty(len(label))
            for booster, _, _, test, fold in members:
                held_out[fold] = booster.predict(test, validate_features=False)
            if (score := loss(held_out)) < best_loss:
                best_loss, best_round, best = score, done, held_out
            if done - best_round >= _PATIENCE:
                break
    return Committee([booster[:best_round] for booster, *_ in members]), best
