"""Which class each of a bare booster's labels stands for."""

from collections.abc import Sequence

import pandas as pd

from pyport.boosting import Model
from pyport.errors import InputError, warn
from pyport.importing.boosters import field, texts
from pyport.importing.fit import class_order, margins_of, n_classes, sample
from pyport.importing.script import Script
from pyport.rbase.factors import as_factor, factorize
from pyport.rbase.kinds import column_kind
from pyport.rds import Call, RObject, Symbol
from pyport.wording import listed, option

Classes = tuple[str, ...]


def maker(saved: RObject | bytes) -> str | None:
    """The package that trained a booster on the user's behalf, by the marks that it leaves."""
    if field(saved, "xNames") and field(saved, "tuneValue"):
        return "caret"
    call = field(saved, "call")
    if not (isinstance(call, Call) and isinstance(call.function, Call)):  # as in xgboost::xgb.train
        return None
    data, rounds = call.get("data"), call.get("nrounds")
    if isinstance(data, Call) and _symbols(data) == ["x", "data"]:
        return "parsnip"
    filled_in = rounds and (rounds.type == "integer" or _symbols(rounds) == ["pv", "nrounds"])
    return "mlr3" if isinstance(data, Symbol) and data.name == "xgb_data" and filled_in else None


def find_classes(
    model: Model, saved: RObject | bytes, rows: pd.DataFrame | None, script: Script
) -> tuple[Classes | None, list[str]]:
    """The classes in the order of the labels, and what is a guess about them."""
    count, positive, made_by = n_classes(model), script.positive, maker(saved)
    if positive is not None and count != 2:
        raise InputError(
            f"{option('positive')} is for a model of two classes, and this one is {model.objective}"
            + (f"; list its classes with {option('levels')}" if count else "; leave it out")
        )
    if not count:
        return None, []
    metadata = field(saved, "metadata")
    stored = texts(metadata and metadata.get("y_levels")) or texts(field(saved, "obsLevels"))
    if len(stored) == count:
        classes = _in_label_order(stored, made_by)
        if positive not in (None, classes[-1]):
            raise InputError(
                f"the file says that the model gives the probability of {classes[-1]!r}, not of "
                f"{positive!r}; leave out {option('positive')}"
            )
        return classes, []

    target = None if rows is None else rows.get(script.target)
    levels = _levels(target, script, count)
    shown = None
    if rows is not None and target is not None and levels:
        rows = sample(model, rows)
        codes = factorize(rows[target.name], "icu").with_levels(levels).codes
        order, clear = class_order(margins_of(model, rows), codes)
        shown = tuple(levels[code] for code in order) if clear else None
    if positive is not None:
        return _with_positive(positive, levels, shown), []
    if not levels:
        return None, [_unnamed(count, made_by)]
    classes = shown or _in_label_order(levels, made_by)
    if classes == levels and target is not None and column_kind(target) == "numeric":
        are_labels = levels == tuple(map(str, range(count)))
        if (are_labels and (shown or not made_by)) or (shown and count > 2):
            return None, []  # numbered from 0, as R's predict numbers them
    if classes == levels and (shown or (count > 2 and script.target in script.levels)):
        return classes, []
    meaning = f"the probability of {classes[1]!r}" if count == 2 else f"{listed(classes)} in turn"
    if shown:
        return classes, [f"the model gives {meaning}, as its fit to {script.target!r} shows"]
    basis = f"as {made_by} codes classes" if made_by else "by the order of the levels"
    return classes, [
        f"guessed, {basis}, that the model gives {meaning}; if it does not, give "
        + option("positive" if count == 2 else "levels")
    ]


def _symbols(call: RObject) -> list[str]:
    return [part.name for _, part in call.items() if isinstance(part, Symbol)]


def _in_label_order(levels: Classes, made_by: str | None) -> Classes:
    """Of two classes all three packages label the first 1, and mlr3 counts any down."""
    return levels[::-1] if made_by == "mlr3" or (made_by and len(levels) == 2) else levels


def _levels(target: pd.Series | None, script: Script, count: int) -> Classes:
    """The target's levels, or none if it is not known or its numbers are not classes."""
    levels: Sequence[str] = script.levels.get(script.target or "", ())
    if not levels and target is not None:
        levels = list(as_factor(target, collation=script.encode.collation).categories)
        if target.dtype == "category" and len(target.cat.categories) == count:
            levels = factorize(target, "icu").levels
        elif len(levels) == count + 1 and "" in levels:  # read.csv's blank
            levels.remove("")
        elif len(levels) != count and column_kind(target) not in ("text", "logical"):
            return ()
    if levels and len(levels) != count:
        if script.positive is not None and script.target not in script.levels:
            return ()
        raise InputError(
            f"the model has {count} classes, but {script.target!r} has {len(levels)}: "
            f"{listed(levels)}; list the model's with {option('levels')}, or leave out "
            f"{option('target')}"
        )
    return tuple(levels)


def _with_positive(positive: str, levels: Classes, shown: Classes | None) -> Classes:
    if levels and positive not in levels:
        raise InputError(
            f"{option('positive', positive)} is no class; choose from {listed(levels)}"
        )
    if shown and shown[1] != positive:
        warn(
            f"the model's scores rise with {shown[1]!r}, not with {positive!r}; "
            f"{option('positive')} names the class that the script labelled 1, and changes no score"
        )
    return next((level for level in levels if level != positive), f"not {positive}"), positive


def _unnamed(count: int, made_by: str | None) -> str:
    if count > 2:
        order = ", and mlr3 numbers them from the last level" if made_by == "mlr3" else ""
        return (
            f"the file does not name the classes{order}; name them with {option('target')} and "
            f"{option('data')} or {option('levels')}"
        )
    return (
        "the file does not say which class the model gives the probability of, and under "
        f"{made_by or 'caret, parsnip and mlr3'} it is the first level; name it with "
        f"{option('positive')}, or give {option('target')} and {option('data')}"
    )
