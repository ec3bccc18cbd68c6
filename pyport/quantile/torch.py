"""The pinball loss in PyTorch."""

from typing import Any

from numpy.typing import ArrayLike

from pyport.errors import InputError
from pyport.quantile import checks
from pyport.quantile.engines.base import require

torch = require("torch")

__all__ = ["QuantileLoss", "pinball_loss"]


def pinball_loss(
    target: Any,
    predictions: Any,
    quantiles: ArrayLike,
    *,
    weights: Any = None,
    per_quantile: bool = False,
) -> Any:
    """`pyport.quantile.pinball_loss` as a tensor, of the predictions' type and on their device."""
    levels = checks.checked_quantiles(quantiles)
    predictions = torch.as_tensor(predictions)
    if not predictions.is_floating_point():
        predictions = predictions.double()
    like = {"dtype": predictions.dtype, "device": predictions.device}
    target = torch.as_tensor(target, **like)
    weights = torch.as_tensor(torch.ones(target.shape[:1]) if weights is None else weights, **like)
    checks.check_shapes(target.shape, predictions.shape, weights.shape, len(levels))
    for name, values in (("target", target), ("predictions", predictions)):
        if not values.isfinite().all():
            raise InputError(checks.NOT_FINITE.format(name))
    if not (weights.isfinite().all() and weights.min() >= 0 and weights.any()):
        raise InputError(checks.BAD_WEIGHTS)

    errors = target.reshape(-1, 1) - predictions.reshape(-1, len(levels))
    q = torch.tensor(levels, **like)
    # Not torch.maximum, whose gradient at a tie is the mean of the two slopes.
    losses = errors * torch.where(errors > 0, q, q - 1)
    means = (losses * weights[:, None]).sum(dim=0) / weights.sum()
    return means if per_quantile else means.sum()


class QuantileLoss(torch.nn.Module):  # type: ignore[misc,name-defined]
    """The pinball loss as a module. Like PyTorch's own losses, it takes the predictions first."""

    def __init__(self, quantiles: ArrayLike) -> None:
        super().__init__()
        self.quantiles = checks.checked_quantiles(quantiles).tolist()

    def forward(self, predictions: Any, target: Any, weights: Any = None) -> Any:
        return pinball_loss(target, predictions, self.quantiles, weights=weights)
