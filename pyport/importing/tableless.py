"""A bare booster's encoding, from its names and the levels that the user gave, with no table."""

from dataclasses import replace

import pandas as pd

from pyport.boosting import Model
from pyport.errors import InputError
from pyport.importing import terms
from pyport.importing.candidates import DENSE_ENCODERS, as_sparse, with_codes
from pyport.importing.layouts import categorical, has_names
from pyport.importing.names import Atom, match_names
from pyport.importing.script import Script
from pyport.importing.splits import Splits
from pyport.importing.tables import Table
from pyport.wording import counted, listed, option


def without_table(model: Model, script: Script, splits: Splits) -> tuple[Model, list[str]]:
    """Each name that is not from a factor of known levels is taken for a column of numbers."""
    names = model.feature_names
    if not has_names(model):
        return model, [
            f"the file does not name its {counted(len(names), 'column')}, so the model scores only "
            f"a matrix; to score tables, give the training table with {option('data')}"
        ]
    columns = {
        name: pd.Series([], dtype=pd.CategoricalDtype(own)) for name, own in script.levels.items()
    }
    factors = [name for name in columns if name != script.target]
    known = Table(pd.DataFrame(columns), tuple(factors), script.read.reader, "icu")
    matched = match_names(names, known, [False] * len(names)).features
    if lacking := [names[k] for k in categorical(model) if matched[k] is None]:
        raise InputError(
            f"the model splits on the factors {listed(lacking)}, and R does not save their levels; "
            f"give the training table with {option('data')}, or list them with {option('levels')}"
        )
    features, numbers = [], {}
    for name, feature, kind in zip(
        names, matched, model.ensemble.feature_types or [""] * len(names), strict=True
    ):
        if feature is None:
            column = name[1:-1] if name[0:1] == name[-1:] == "`" else name
            if column in numbers:
                raise InputError(
                    f"the model has two features named {name!r}; give the training table with "
                    f"{option('data')}"
                )
            numbers[column] = pd.Series([], dtype=bool if kind == "i" else float)
        features.append((Atom(column, "value"),) if feature is None else feature)
    table = replace(known, rows=pd.DataFrame(columns | numbers), predictors=(*factors, *numbers))
    encoding = with_codes(terms.named(terms.encoding_of(features, table, ()), names), model, splits)

    guesses = []
    dense = bool(model.ensemble.feature_types) or splits.storage(None)[0]
    if script.encoder is not None:
        dense = script.encoder in DENSE_ENCODERS
    if not model.ensemble.feature_types:  # which a data frame gives, and leaves no doubt
        matrix = "" if script.encoder else f" of a {'dense' if dense else 'sparse'} matrix"
        guesses = [
            f"with no table to match, took {listed(list(numbers) or names, 3)} for columns{matrix}"
            f", as they stand; if the script encoded or transformed any, give {option('data')}"
        ]
    encoding = replace(encoding, integer=splits.saw_integer_na) if dense else as_sparse(encoding)
    return replace(model, encoding=encoding), guesses
