"""How well predicted quantiles held on rows that the model did not see."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from pyport.quantile.loss import Floats, pinball_loss

_ROWS_PER_GROUP = 30
_MAX_GROUPS = 5


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Observed values and their predicted quantiles. The interval is the outermost pair."""

    observed: Floats
    predictions: Floats
    quantiles: Floats

    @property
    def has_interval(self) -> bool:
        return len(self.quantiles) > 1

    @property
    def nominal(self) -> float:
        """The share of rows that should be covered."""
        low = self.quantiles[0] if self.has_interval else 0
        return round(float(self.quantiles[-1] - low), 12)

    @property
    def covered(self) -> np.ndarray[tuple[int, ...], np.dtype[np.bool_]]:
        """Whether each row is inside the interval, or at most a lone quantile."""
        low = self.predictions[:, 0] if self.has_interval else -np.inf
        return (low <= self.observed) & (self.observed <= self.predictions[:, -1])

    @property
    def widths(self) -> Floats:
        return self.predictions[:, -1] - self.predictions[:, 0]

    @property
    def centre(self) -> int:
        """The column nearest the median, which stands for a row's predicted size."""
        return int(np.abs(self.quantiles - 0.5).argmin())

    def summary(self) -> dict[str, float]:
        """`pinball_loss` is the mean over the quantiles, and `width` the mean over the rows."""
        return {
            "rows": len(self.observed),
            "pinball_loss": float(self.by_quantile()["pinball_loss"].mean()),
            "nominal": self.nominal,
            "coverage": float(self.covered.mean()),
            "width": float(self.widths.mean()) if self.has_interval else np.nan,
            "crossed": int((np.diff(self.predictions) < 0).any(axis=1).sum()),
        }

    def by_quantile(self) -> pd.DataFrame:
        """Each quantile's loss, and the share of rows at or below it."""
        losses = pinball_loss(self.observed, self.predictions, self.quantiles, per_quantile=True)
        below = (self.observed[:, None] <= self.predictions).mean(axis=0)
        return pd.DataFrame({"quantile": self.quantiles, "pinball_loss": losses, "below": below})

    def by_size(self) -> pd.DataFrame:
        """Coverage and width in up to five equal groups of rows, from the least predicted size."""
        sizes = self.predictions[:, self.centre]
        n_groups = min(max(len(sizes) // _ROWS_PER_GROUP, 1), _MAX_GROUPS)
        return pd.DataFrame(
            {
                "from": sizes[rows[0]],
                "to": sizes[rows[-1]],
                "rows": len(rows),
                "coverage": self.covered[rows].mean(),
                "width": self.widths[rows].mean(),
            }
            for rows in np.array_split(np.argsort(sizes, kind="stable"), n_groups)
        )

    def chance_range(self, n_rows: int) -> tuple[float, float]:
        """Where the coverage of this many rows falls 19 times in 20, if the nominal one is true."""
        low, high = stats.binom.interval(0.95, n_rows, self.nominal)
        return float(low / n_rows), float(high / n_rows)
