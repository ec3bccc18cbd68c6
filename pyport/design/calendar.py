"""The parts of a date, as lubridate numbers them. A date is its days since 1970, in UTC."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_DAY = 86400.0

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")


def english_labels(*, short: bool) -> dict[str, tuple[str, ...]]:
    """The names of the parts that have some, in full or in three letters."""
    names = {"dow": _WEEKDAYS, "month": _MONTHS}
    return {part: tuple(x[: 3 if short else None] for x in full) for part, full in names.items()}


def _start(days: Floats, unit: str, later: int = 0) -> tuple[Floats, Floats]:
    """The number since 1970 of each date's year or month, and the day on which it starts."""
    whole = np.floor(days).astype("datetime64[D]").astype(f"datetime64[{unit}]") + later
    number, day = whole.astype(np.int64), whole.astype("datetime64[D]").astype(np.int64)
    return np.where(np.isnan(days), np.nan, number), np.where(np.isnan(days), np.nan, day)


def _month(days: Floats) -> Floats:
    return _start(days, "M")[0] % 12 + 1


def _day_of_year(days: Floats) -> Floats:
    return np.floor(days) - _start(days, "Y")[1] + 1


def decimal_date(seconds: Floats) -> Floats:
    """The year, and the share of it that has passed. Seconds keep a timestamp's last bit."""
    (year, start), (_, end) = (_start(seconds / _DAY, "Y", later) for later in (0, 1))
    return 1970 + year + (seconds - start * _DAY) / ((end - start) * _DAY)


PARTS: dict[str, Callable[[Floats], Floats]] = {
    "year": lambda days: _start(days, "Y")[0] + 1970,
    "semester": lambda days: (_month(days) + 5) // 6,
    "quarter": lambda days: (_month(days) + 2) // 3,
    "month": _month,
    "week": lambda days: (_day_of_year(days) + 6) // 7,
    "doy": _day_of_year,
    "mday": lambda days: np.floor(days) - _start(days, "M")[1] + 1,
    "dow": lambda days: (np.floor(days) + 4) % 7 + 1,  # from Sunday; 1970 began on a Thursday
}
