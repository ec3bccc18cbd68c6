"""The AUC of R's pROC."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from pyport.errors import InputError, check_choice, warn
from pyport.packages.arguments import refuse_others
from pyport.packages.curves import counts_above, scores_for
from pyport.rbase.collation import Collation
from pyport.rbase.factors import factorize, level_text
from pyport.rbase.moments import median
from pyport.rbase.summaries import total
from pyport.rbase.vectors import vector

__all__ = ["auc"]

Direction = Literal["auto", "<", ">"]


def auc(
    response: Any,
    predictor: Any,
    *,
    levels: Sequence[Any] | None = None,
    direction: Direction = "auto",
    collation: Collation = "icu",
    **others: Any,
) -> float:
    """`auc(response, predictor)`, or `auc(roc(...))`. Rows with NA are left out.

    `levels` are the controls' label and the cases'. With the direction "<" cases should score
    higher, with ">" lower, and "auto" takes whichever the two medians suggest.
    """
    refuse_others("auc", others)
    check_choice("direction", direction, Direction)
    labels = factorize(vector(response), collation)
    scores = scores_for(labels.codes, predictor)
    if levels is None and len(labels.levels) > 2:
        warn(f"auc compares only the first 2 of {len(labels.levels)} classes; choose with levels")
    wanted = labels.levels[:2] if levels is None else list(map(level_text, levels))
    codes = labels.with_levels(dict.fromkeys(wanted)).codes
    kept = (codes >= 0) & ~np.isnan(scores)
    scores, case = scores[kept], codes[kept] == 1
    if len(wanted) != 2 or case.all() or not case.any():
        raise InputError("auc needs two levels, and a prediction for each of them")
    if np.isinf(scores).any():
        raise InputError("pROC's auc takes no infinite prediction; drop those rows")
    if direction == "auto" and median(scores[~case]) > median(scores[case]):
        direction = ">"
        warn(
            f"auc, like pROC, takes low predictions to mean {wanted[1]!r}, which can flatter a "
            "poor model; state the direction, as '<' or '>'"
        )
    false, true = (n[::-1] for n in counts_above(-scores if direction == ">" else scores, case))
    sensitivity, specificity = true / true[0], (false[0] - false) / false[0]
    return total((sensitivity[1:] + sensitivity[:-1]) / 2 * np.diff(specificity))
