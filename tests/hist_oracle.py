"""Grow the same trees in the core and in the xgboost library, from gradients that are given."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import xgboost as xgb
from scipy.sparse import csr_array

from pyport.core.growth import Growth
from pyport.core.hist import HistGrower, HistRules
from pyport.core.random import Engine
from tests.bits import assert_same_bits

COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "ties": lambda rng, n: rng.integers(-2, 4, n),
    "rounded": lambda rng, n: rng.normal(size=n).round(rng.integers(1, 3)),
    "constant": lambda rng, n: np.full(n, rng.choice([-3.5, 0, 1])),
    "runs": lambda rng, n: np.sort(rng.integers(0, n // 3 + 1, n)),
    "skewed": lambda rng, n: rng.lognormal(0, 8, n) * rng.choice([-1, 1]),
    "absent": lambda rng, n: np.full(n, np.nan),
}
WEIGHTS = {
    "none": lambda rng, n: None,
    "uneven": lambda rng, n: rng.lognormal(size=n).astype(np.float32),
    "some zero": lambda rng, n: (rng.integers(0, 3, n) * 0.7).astype(np.float32),
}
GRADIENTS = {
    "squares": lambda rng, n: (rng.normal(size=n), np.ones(n)),
    "ties": lambda rng, n: (rng.integers(-2, 3, n), rng.integers(0, 3, n)),
    # Sums of these round, so their order shows.
    "wide": lambda rng, n: (rng.normal(size=n) * rng.lognormal(0, 9, n), rng.lognormal(0, 9, n)),
    "signed": lambda rng, n: (rng.integers(-1, 2, n), rng.choice([-1, 1, 1], n)),
}
_LISTS = {
    "left": "left_children",
    "column": "split_indices",
    "default_left": "default_left",
    "value": "split_conditions",
    "gain": "loss_changes",
    "cover": "sum_hessian",
    "weight": "base_weights",
}


def table(rng, n_rows, kinds, missing=0.0):
    """Of the missing entries, half are left out and half are stored as NaN."""
    values = np.column_stack([COLUMNS[kind](rng, n_rows) for kind in kinds]).astype(np.float32)
    chance = rng.random(values.shape)
    values[chance < missing] = np.nan
    stored = chance >= missing / 2
    starts = np.r_[0, stored.sum(axis=1).cumsum()]
    return csr_array((values[stored], stored.nonzero()[1].copy(), starts), values.shape)


def gradients(rng, n_rows, kind, n_trees=3):
    return [
        np.column_stack(GRADIENTS[kind](rng, n_rows)).astype(np.float32) for _ in range(n_trees)
    ]


@dataclass(frozen=True)
class Case:
    matrix: csr_array
    gradients: list
    growth: Growth = field(default_factory=Growth)
    weights: np.ndarray | None = None
    seed: int = 1
    cache_size: int = 65_536

    def in_core(self, n_threads=1):
        """Each tree, and the rows' margins after the last."""
        rules, engine = HistRules(cache_size=self.cache_size), Engine.standard(self.seed)
        grower = HistGrower(
            self.matrix, self.growth, rules, weights=self.weights, n_threads=n_threads
        )
        trees, margins = [], np.zeros(self.matrix.shape[0], np.float32)
        for pairs in self.gradients:
            leaves = np.full(len(margins), -1, np.int32)
            trees.append(grower.grow(pairs, engine, leaves))
            margins += trees[-1]["value"][leaves]
        return trees, margins

    def in_library(self):
        rows = xgb.DMatrix(self.matrix, weight=self.weights, nthread=1)
        if self.growth.feature_weights is not None:
            rows.set_info(feature_weights=np.array(self.growth.feature_weights))
        booster = xgb.Booster(cache=[rows])
        for name, value in self._parameters().items():
            booster.set_param(name, str(value))
        booster.predict(rows)  # `boost` adds to the margins that this caches
        for pairs in self.gradients:
            booster.boost(rows, 0, grad=pairs[:, 0].copy(), hess=pairs[:, 1].copy())
        model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
        return model["trees"], booster.predict(rows, output_margin=True)

    def _parameters(self):
        numbers = dict(vars(self.growth))
        del numbers["scoring"], numbers["shuffle"], numbers["feature_weights"]
        lossguide, monotone, groups = map(numbers.pop, ("lossguide", "monotone", "interactions"))
        return {
            **numbers,
            **({"monotone_constraints": f"({','.join(map(str, monotone))})"} if monotone else {}),
            **({"interaction_constraints": json.dumps(groups)} if groups is not None else {}),
            "grow_policy": "lossguide" if lossguide else "depthwise",
            "max_cached_hist_node": self.cache_size,
            "seed": self.seed,
            "base_score": 0,
            "nthread": 1,
        }

    def check(self, n_threads=1):
        """Assert that every node and margin has the library's bits, and return the trees."""
        trees, margins = self.in_core(n_threads)
        with ThreadPoolExecutor(1) as thread:  # so that the library's engine is a new one
            expected_trees, expected_margins = thread.submit(self.in_library).result()
        for tree, expected in zip(trees, expected_trees, strict=True):
            for name, listed in _LISTS.items():
                assert_same_bits(tree[name], np.array(expected[listed], tree[name].dtype))
        assert_same_bits(margins, expected_margins)
        return trees
