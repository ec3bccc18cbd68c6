"""Why an imported model's scores are not R's. A cause is tried on the rows before it is named."""

from collections.abc import Iterator

import numpy as np

from pyport.boosting import Model
from pyport.errors import PyportError, muted_warnings
from pyport.importing.expected import Comparison, same
from pyport.importing.fit import Floats, better_orders, n_classes
from pyport.importing.script import levels_option
from pyport.wording import counted, listed, option

_LAST_BITS = 1e-6


class ScoresDifferError(PyportError):
    """An imported model does not give the scores that R gave."""


def differing(model: Model, found: Comparison, causes: Iterator[str]) -> ScoresDifferError:
    """The error that names the first of the causes, or else what the rows have in common."""
    with muted_warnings():
        cause = next(causes, None) or _cause_in_rows(model, found)
    differs = found.differs
    row = int(np.argmax(differs))
    column = int(np.argmin(same(found.ours[row], found.theirs[row])))
    return ScoresDifferError(
        f"the scores of {differs.sum():,} of {counted(len(differs), 'row')} are not R's, the first "
        f"in row {found.rows.index[row] + 1:,} ({found.ours[row, column]:.9g} against R's "
        f"{found.theirs[row, column]:.9g}); {cause}"
    )


def causes_in_scores(model: Model, found: Comparison) -> Iterator[str]:
    """The ways in which R's scores may be other scores of the very same model."""
    ours, theirs, rows = found.ours, found.theirs, found.rows

    def gives(scores: Floats) -> bool:
        return scores.size == theirs.size and bool(same(scores.reshape(theirs.shape), theirs).all())

    for digits in range(1, 9):
        units = 10.0**-digits, 10.0 ** (np.floor(np.log10(np.abs(theirs) + 1e-300)) + 1 - digits)
        for unit in units:
            on_grid = np.abs(theirs / unit - np.round(theirs / unit)) < 1e-6
            if on_grid.all() and (np.abs(ours - theirs) <= 0.5001 * unit).all():
                yield "they agree as far as R's were rounded; write them in full, with write.csv"
    if (np.abs(ours - theirs) <= _LAST_BITS * np.maximum(np.abs(ours), np.abs(ours).mean())).all():
        yield (
            "they differ only in their last bits, as R's own do between platforms, and between "
            f"R xgboost {model.r_xgboost} and other releases"
        )
    if n_classes(model) == 2 and np.allclose(1 - ours, theirs, 0, _LAST_BITS):
        yield (
            "R's are the probabilities of the other class; the booster gives that of the class "
            f"labelled 1, which {option('positive')} names, so compare with that one's"
        )
    if ours.shape[1] > 1 and same(np.sort(ours, axis=1), np.sort(theirs, axis=1)).all():
        places = [int(same(theirs, ours[:, [k]]).sum(axis=0).argmax()) + 1 for k in found.outputs]
        yield (
            f"the model's classes are R's columns {listed(list(map(str, places)), 12)}; give the "
            f"target's classes in that order with {option('levels')}"
        )
    if same(np.sort(ours, axis=None), np.sort(theirs, axis=None)).all():
        yield "R's are the same scores in another order; give them in the order of the table's rows"
    if gives(model.predict(rows, output_margin=True)):
        yield "R's are margins; write them again without outputmargin"
    if model.best_iteration and gives(model.predict(rows, rounds="all")):
        yield f"R's use every round, and the model stops at its best, {model.best_iteration}"
    if np.allclose(np.exp(ours.clip(max=700)), theirs) or np.allclose(
        np.expm1(ours.clip(max=700)), theirs
    ):
        yield "R's were taken back from logarithms afterwards; give what predict itself returned"


def cause_in_levels(model: Model, found: Comparison, names: list[str]) -> Iterator[str]:
    """An order of these factors' levels that gives R's scores, or most of them."""
    position = found.rows.index.get_indexer
    orders, before, after = better_orders(
        model,
        found.rows,
        names,
        lambda rows: found.scores(model, rows),
        lambda rows: lambda x: np.abs(x - found.theirs[position(rows.index)]).sum(axis=1),
    )
    if orders and after.sum() < before.sum() / 2:
        how = "gives R's" if after.max() <= _LAST_BITS * np.abs(found.theirs).max() else "nears R's"
        yield f"another order of levels {how}: give {levels_option(orders)}"


def _cause_in_rows(model: Model, found: Comparison) -> str:
    """What the rows that differ have in common, if anything."""
    differs, columns = found.differs, model.encoding.columns if model.encoding else ()
    shared = {}
    for column in (column for column in columns if column.name in found.rows):
        values = found.rows[column.name]
        first = values[differs].iloc[:1]
        alike = (values.isna() if first.isna().all() else values.isin(first)).to_numpy()
        if alike[differs].all() and not alike.all():
            state = "is missing" if first.isna().all() else f"is {first.astype(object).item()!r}"
            shared[f"{column.name!r} {state}"] = alike.sum()
    if shared and differs.sum() > 1:
        return (
            f"in all of them {min(shared, key=shared.__getitem__)}; see how the script filled in "
            "or recoded that, and give the table as it was afterwards"
        )
    return (
        "check that the table is what the script scored, after all its own preparation, and that "
        f"any base_margin is named by {option('offset')}"
    )
