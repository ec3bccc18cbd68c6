"""The columns that a booster may have had: by its names, or else by the script's description."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import pandas as pd

from pyport.boosting import Model
from pyport.boosting.matrices import default_names
from pyport.design import Encoding, encode_table
from pyport.design.options import Encoder
from pyport.design.terms import all_numbers
from pyport.errors import InputError
from pyport.importing import terms
from pyport.importing.names import Feature, Match, match_names, unmatched
from pyport.importing.script import Script
from pyport.importing.splits import Splits
from pyport.importing.tables import Table
from pyport.wording import counted, listed, option

# An encoder, its formula, and whether the script dropped the intercept. Dense or not comes later.
_USUAL: tuple[tuple[Encoder, str | None, bool], ...] = (
    ("one-hot", None, False),
    ("data.matrix", None, False),
    ("model.matrix", "~ . - 1", False),
    ("model.matrix", "~ .", True),
    ("model.matrix", "~ .", False),
)


@dataclass(frozen=True, eq=False)
class Layout:
    """An encoding of the right width.

    Attributes:
        misfit: How many things about the names it leaves unexplained.
        options: The options that ask for it, if the file has no names to show it.
    """

    encoding: Encoding
    guesses: list[str] = field(default_factory=list)
    misfit: int = 0
    options: str = ""


def has_names(model: Model) -> bool:
    return model.feature_names != default_names(len(model.feature_names))


def categorical(model: Model) -> list[int]:
    """The features that the trees split by sets of levels."""
    return [k for k, kind in enumerate(model.ensemble.feature_types or ()) if kind == "c"]


def layouts(model: Model, table: Table, script: Script, splits: Splits) -> list[Layout]:
    if has_names(model):
        return [_by_names(model, table, script, splits)]
    tried = list(_described(table, script))
    fitting = {
        layout.encoding.terms: layout
        for layout in reversed(tried)
        if len(layout.encoding.feature_names) == len(model.feature_names)
    }
    if not fitting:
        given = tried[0].encoding.feature_names
        raise without_names(
            f"the model has {len(model.feature_names)} columns and the table gives "
            f"{len(given)} ({listed(given)})"
        )
    return sorted(fitting.values(), key=tried.index)


def without_names(problem: str) -> InputError:
    choices = ", ".join(map(option, ("target", "drop", "encoder", "formula", "reader")))
    return InputError(
        f"{problem}; the file has no names to compare, so check {choices} against the script"
    )


def _by_names(model: Model, table: Table, script: Script, splits: Splits) -> Layout:
    names = model.feature_names
    match = match_names(names, table, splits.may_be_indicator.tolist())
    features = [feature for feature in match.features if feature is not None]
    if len(features) < len(names):
        raise unmatched(names, match, table)
    named = _named_levels(features)
    if named and script.encoder == "data.matrix":
        raise InputError(
            f"the model has a column for each level of {listed(list(named))}, and only the table "
            f"has {next(iter(named))} itself; leave out {option('encoder', 'data.matrix')}"
        )
    factors = {atom.column for k in categorical(model) for atom in features[k]}
    unnamed = {
        name: [level for level in table.factor(name).codes if level not in own]
        for name, own in named.items()
    }
    # Contrasts leave out one level of each factor, except perhaps the first; one-hot leaves none.
    left_out = [len(own) for own in unnamed.values()]
    misfit = len(match.absent) + sum(count > 1 for count in left_out)
    misfit += left_out[1:].count(0) if any(left_out) else 0
    guesses = list(_liberties(match, unnamed))
    return Layout(terms.named(terms.encoding_of(features, table, factors), names), guesses, misfit)


def _named_levels(features: list[Feature]) -> dict[str, set[str]]:
    named: dict[str, set[str]] = {}
    for feature in features:
        for atom in feature:
            if atom.kind == "level":
                named.setdefault(atom.column, set()).add(atom.level)
    return named


def _liberties(match: Match, unnamed: dict[str, list[str]]) -> Iterator[str]:
    if match.respelt:
        yield f"matched {listed(match.respelt)} to the table by ignoring case and punctuation"
    if match.absent:
        yield (
            f"took {listed(match.absent)} for levels that this table lacks; if the script merged "
            "or renamed levels, give the table as it was after that"
        )
    if several := {name: own for name, own in unnamed.items() if len(own) > 1}:
        parts = [f"{name} ({listed(list(map(repr, own)), 3)})" for name, own in several.items()]
        yield (
            f"the model has no columns for several levels of {listed(parts, 3)}, so it scores them "
            "alike, as the first level"
        )


def _described(table: Table, script: Script) -> Iterator[Layout]:
    """What the script's encoder gives, or else each of the usual ones."""
    encode, formula = script.encode, script.encode.formula
    columns = [n for n in table.rows.columns if n in table.kinds or n == script.target]
    rows, target = table.rows[columns], script.target if script.target in columns else None
    if script.encoder is not None:
        design = encode_table(rows, encode, target=target, reader=table.reader)
        encoding = _without_intercept(design.encoding) if script.drop_intercept else design.encoding
        yield Layout(encoding)
        return
    usual = _USUAL
    if formula is not None:
        usual = tuple((name, formula, script.drop_intercept) for name, _, _ in _USUAL[:3:2])
    one_row = _first_row_with_all_levels(rows, table)
    for encoder, formula, drop_intercept in usual:
        options = replace(encode, encoder=encoder, formula=formula, na_action="pass")
        encoding = encode_table(one_row, options, target=target, reader=table.reader).encoding
        encoding = _without_intercept(encoding) if drop_intercept else encoding
        words = [option("encoder", encoder), *[option("formula", formula)] * bool(formula)]
        spelt = " ".join(words + [option("drop_intercept", True)] * drop_intercept)
        guess = (
            f"the file has no names, so its {counted(len(encoding.feature_names), 'column')} were "
            "taken to be the table's, in order"
        )
        if all_numbers(encoding.terms):  # which every encoder gives alike
            yield Layout(encoding, [guess])
        else:
            yield Layout(encoding, [f"{guess}, as {spelt} gives them"], options=spelt)


def _first_row_with_all_levels(rows: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Enough to fit an encoding to, without building a matrix that may be huge."""
    first = rows.iloc[:1].copy()
    for name, kind in table.kinds.items():
        if kind == "text" and not table.has_order(name):
            first[name] = pd.Categorical.from_codes([-1], table.factor(name).levels)
    return first


def _without_intercept(encoding: Encoding) -> Encoding:
    if encoding.sources[0]:
        raise InputError(
            f"{option('drop_intercept', True)} needs a formula with an intercept, such as 'y ~ .'"
        )
    return replace(encoding, terms=encoding.terms[1:])
