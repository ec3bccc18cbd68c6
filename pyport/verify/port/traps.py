"""The entry of the porting reference that fits a difference, by R's code and by the values."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from pyport.stages.stage import is_text
from pyport.verify.port.values import Column

_Test = Callable[[Column, Column], bool]


class Trap(NamedTuple):
    """It fits where R's code has one of `words`, if there are any, and the values pass `test`."""

    topic: str
    """As docs/porting.md has it, in a heading or in the table of wrangling."""
    words: str
    advice: str
    test: _Test | None = None
    unless: str = ""
    """Words that rule it out."""

    def __str__(self) -> str:
        return f"{self.topic}: {self.advice} (docs/porting.md)"


def _numbers(test: Callable[[np.ndarray, np.ndarray], object]) -> _Test:
    def on_known_values(r: Column, python: Column) -> bool:
        if is_text(r.cells) or is_text(python.cells):
            return False
        known = (r.cells.notna() & python.cells.notna()).to_numpy()
        with np.errstate(all="ignore"):
            return bool(known.any() and test(*(c.cells.to_numpy()[known] for c in (r, python))))

    return on_known_values


def _only_r_lacks(r: Column, python: Column) -> bool:
    return bool(r.cells[r.unlike(python)].isna().all() and r.unlike(python).any())


def _only_python_lacks(r: Column, python: Column) -> bool:
    return _only_r_lacks(python, r)


def _other_divisor(r: np.ndarray, python: np.ndarray) -> bool:
    ratio, expected = np.abs(python).sum() / np.abs(r).sum(), np.sqrt(len(r) / (len(r) - 1))
    return bool(np.isclose(abs(np.log(ratio)), np.log(expected), 0.1, 0))


def _one_in_the_last_place(r: np.ndarray, python: np.ndarray) -> bool:
    """Whether a few values differ, and each by the same tenth, hundredth or the like."""
    places = np.log10(np.abs(r - python)[r != python])
    alike = len(places) and np.allclose(places, min(np.round(places[0]), -1))
    return bool(alike and 4 * len(places) < len(r))


def _recoded(r: Column, python: Column) -> bool:
    pairs = set(zip(r.cells.dropna(), python.cells[r.cells.notna()], strict=True))
    return len(pairs) == r.distinct == python.distinct


_ONE_LESS = _numbers(lambda r, python: (r - python == 1).all())
_LAST_DIGITS = _numbers(
    lambda r, python: (r != python).any() and np.allclose(r, python, rtol=1e-6, atol=0)
)
_DRAWS = "sample runif rnorm createDataPartition sample.split sample_n sample_frac initial_split"

VALUES = (
    Trap(
        "read_csv",
        "read_csv read.csv read.csv2 read.table read_delim fread",
        "pandas takes None and N/A for missing, and keeps padding; use pyport.read_csv, or "
        "read_csv_base for read.csv",
    ),
    Trap(
        "set.seed and sample",
        _DRAWS,
        "only R's stream gives R's draws; pass one pyport.set_seed to every call, in the script's "
        "order, and take 1 from a row number",
    ),
    Trap(
        "factor",
        "factor as.factor",
        "the port has numbers, which are not encoded as a factor is; use pyport.as_factor",
        lambda r, python: r.is_factor and not is_text(python.cells),
    ),
    Trap(
        "data.matrix",
        "factor as.factor data.matrix as.integer as.numeric",
        "R numbers a factor's levels from 1, and pandas from 0; use pyport.rbase.as_integer",
        _ONE_LESS,
    ),
    Trap(
        "factor",
        "factor as.factor data.matrix",
        "R sorts levels by its locale, unless they are given, and pandas by code point; use "
        "pyport.as_factor",
        _recoded,
    ),
    Trap(
        "ifelse",
        "ifelse if_else",
        "R gives NA where the test is NA, whereas a comparison with NaN is False in pandas; "
        "give pyport.rbase.ifelse a comparison of a Float64 or string column",
        _only_r_lacks,
    ),
    Trap(
        "na.rm",
        "na.rm",
        "R leaves out the missing values here, whereas + and NumPy's functions pass them on",
        _only_python_lacks,
        unless="is.na coalesce replace_na",
    ),
    Trap(
        "na.rm",
        "sum mean median max min rowSums rowMeans cumsum",
        "without it R gives NA, whereas pandas skips missing values",
        _only_r_lacks,
    ),
    Trap(
        "sd and scale",
        "sd var scale",
        "R divides by n - 1, and NumPy and scikit-learn by n; use pyport.rbase.sd or scale",
        _numbers(_other_divisor),
    ),
    Trap(
        "round",
        "round",
        "with digits, R and Python break near ties by rules of their own; use pyport.rbase.round",
        _numbers(_one_in_the_last_place),
    ),
    Trap(
        "ntile",
        "ntile",
        "it splits ties, and qcut keeps them whole; use pyport.packages.dplyr.ntile",
    ),
    Trap(
        "cut",
        "cut",
        "R's intervals are closed on the right, and a value outside is NA; use pyport.rbase.cut",
    ),
    Trap(
        "rank",
        "rank min_rank dense_rank row_number",
        'ties decide it: min_rank is method="min", row_number "first", and rank "average"',
    ),
    Trap("lag", "lag lead cumsum", "it goes by the order of the rows, within each group"),
    Trap(
        "case_when",
        "case_when",
        "the first true test wins, and NA is not true; use pyport.packages.dplyr.case_when",
    ),
    Trap(
        "log and exp",
        "log log1p log10 log2 exp expm1",
        "NumPy's can differ from R's in the last bit; use pyport.rbase.log or exp",
        _LAST_DIGITS,
    ),
    Trap(
        "mean",
        "mean sum sd scale rowMeans colMeans",
        "R adds in long double; use pyport.rbase.mean",
        _LAST_DIGITS,
    ),
    Trap(
        "Assigning a column",
        "",
        "the same values are in other rows; pandas assigns by index, and R by position",
        _numbers(lambda r, python: (r != python).any() and (np.sort(r) == np.sort(python)).all()),
    ),
)
NA_IN_FILTER = Trap("filter", "", "R drops a row whose test is NA, whereas != keeps it in pandas")
SPARSE_ZEROS = Trap(
    "sparse.model.matrix",
    "",
    "to xgboost a dense zero is a value, and one that a sparse matrix leaves out is missing",
)
COLUMN_ORDER = Trap(
    "sparse.model.matrix",
    "",
    "R keeps the table's order and sorts levels by its locale, whereas get_dummies moves factors "
    "to the end and sorts by code point; use pyport's encoders",
)
ENCODING = Trap(
    "A formula",
    "",
    "R's encoders choose their own columns and baselines; use pyport's, and the same factors",
)
TRAINING_SEED = Trap(
    "xgb.train after set.seed",
    "",
    "pass one pyport.set_seed to every call that draws, in the script's order",
)
PLAIN_CV = Trap("xgb.cv", "", "Python's draws other folds and logs otherwise; use pyport.xgb_cv")
EARLY_STOPPING = Trap(
    "predict after early stopping",
    "",
    "R predicts with the trees up to the best round, and a Booster with all of them",
)
ROWS = (
    VALUES[1],
    Trap("arrange", "arrange order", 'R keeps tied rows in order; pandas needs kind="stable"'),
    Trap(
        "merge",
        "merge",
        "R sorts the result by its key, and pandas does not; use pyport.rbase.merge",
    ),
)


def trap_for_values(words: Collection[str], r: Column, python: Column) -> str | None:
    fitting = (trap for trap in VALUES if _named(trap, words))
    return next((str(trap) for trap in fitting if not trap.test or trap.test(r, python)), None)


def trap_for_rows(words: Collection[str]) -> str | None:
    return next((str(trap) for trap in ROWS if _named(trap, words)), None)


def _named(trap: Trap, words: Collection[str]) -> bool:
    fits, ruled_out = (
        not set(each.split()).isdisjoint(words) for each in (trap.words, trap.unless)
    )
    return (fits or not trap.words) and not ruled_out
