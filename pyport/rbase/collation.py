"""The order in which R sorts text, and so the order of a factor's levels."""

from collections.abc import Iterable
from typing import Literal

import icu

Collation = Literal["icu", "bytes"]


def sort_text(texts: Iterable[str], collation: Collation = "icu") -> list[str]:
    """R's `sort` in an English or `C.UTF-8` locale ("icu"), or under `LC_ALL=C` ("bytes").

    Texts that collate alike, such as two that differ by an invisible mark, keep their order.
    """
    if collation == "bytes":
        return sorted(texts)  # UTF-8 keeps the order of code points
    return sorted(texts, key=icu.Collator.createInstance(icu.Locale.getRoot()).getSortKey)
