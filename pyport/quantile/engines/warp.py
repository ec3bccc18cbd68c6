"""The scale on which the default engine models the target."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pyport.quantile.engines.base import Floats


@dataclass(frozen=True)
class Warp:
    """`asinh(target / knee)`, standardised: linear well below the knee, a logarithm above it.

    It takes either sign, and it is increasing, so a quantile maps back to a quantile.
    """

    knee: float
    centre: float
    spread: float

    @classmethod
    def candidates(cls, target: Floats) -> list[Self]:
        """From as good as linear to as good as logarithmic, in whatever unit the target has."""
        sizes = np.abs(target[target != 0]) if target.any() else np.ones(1)
        warps = []
        for knee in (1e6 * sizes.max(), np.median(sizes), np.median(sizes) / 10):
            bent = np.arcsinh(target / knee)
            warps.append(cls(knee, float(np.median(bent)), float(bent.std()) or 1.0))
        return warps

    def __call__(self, target: Floats) -> Floats:
        return (np.arcsinh(target / self.knee) - self.centre) / self.spread

    def undo(self, values: Floats) -> Floats:
        return self.knee * np.sinh(values * self.spread + self.centre)
