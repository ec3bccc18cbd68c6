"""The choices that decide how a table becomes a matrix."""

from dataclasses import dataclass
from typing import Literal

from pyport.errors import InputError, check_choice
from pyport.rbase.collation import Collation
from pyport.wording import flag_hint, option

Encoder = Literal["one-hot", "sparse.model.matrix", "model.matrix", "data.matrix"]
NaAction = Literal["omit", "pass"]
Unseen = Literal["error", "missing"]


@dataclass(frozen=True, kw_only=True)
class EncodeOptions:
    """Which R call builds the matrix, and with what arguments.

    Attributes:
        encoder: "one-hot" is `sparse.model.matrix` with a column for every level of every
            factor. The others are the R functions of those names, with R's default contrasts.
        formula: An R formula such as "y ~ . - id + a:b". The default is "~ . - 1".
        na_action: "omit" drops incomplete rows and "pass" keeps them. By default
            `sparse.model.matrix` and `model.matrix` omit, as in R, and the others pass.
        collation: The order of levels: "icu" as in most of R's locales, "bytes" as in `C`.
        strings_as_factors: Whether text becomes factors before incomplete rows are omitted.
            If not, a level that occurs only in omitted rows gets no column.
    """

    encoder: Encoder = "one-hot"
    formula: str | None = None
    na_action: NaAction | None = None
    collation: Collation = "icu"
    strings_as_factors: bool = True

    def __post_init__(self) -> None:
        check_choice("encoder", self.encoder, Encoder)
        check_choice("collation", self.collation, Collation)
        if self.na_action is not None:
            check_choice("na_action", self.na_action, NaAction)
        if not isinstance(self.formula, str | None):
            raise InputError(f"the formula is {self.formula!r}; give it as text, such as 'y ~ .'")
        if self.encoder == "data.matrix" and self.formula is not None:
            raise InputError(
                f"data.matrix takes no formula; leave columns out{flag_hint('drop')}, "
                f"or use {option('encoder', 'model.matrix')}"
            )
