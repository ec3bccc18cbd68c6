"""A workflow's choice of sparse dummies, made for speed. It changes what xgboost learns."""

from dataclasses import replace

from pyport.packages.recipes.selectors import selected
from pyport.packages.recipes.specification import Recipe, template_columns
from pyport.rbase.random import RandomStream

_SAMPLE = 1000
_KNOT, _HIGH_KNOT = 0.864864864864865, 0.984615384615385


def with_sparsity_settled(recipe: Recipe, n_rows: int, rng: RandomStream) -> Recipe:
    """Each `sparse="auto"` as "yes" or "no". R draws rows for this even if there is none."""
    choice = "yes" if _speed_up(_share_of_zeros(recipe, rng), n_rows) > 0 else "no"
    steps = tuple(
        step._replace(arguments={**step.arguments, "sparse": choice})
        if step.arguments.get("sparse") == "auto"
        else step
        for step in recipe._steps
    )
    return replace(recipe, _steps=steps)


def _share_of_zeros(recipe: Recipe, rng: RandomStream) -> float:
    """A guess from the recipe's own table, which heeds no step but `step_dummy`."""
    table, columns = recipe._template, template_columns(recipe)
    zeros, width = 0.0, len(columns)
    if len(table):
        some = table.iloc[rng.sample(len(table), min(len(table), _SAMPLE)) - 1]
        numbers = some[[name for name in columns if columns[name].kind == "numeric"]]
        zeros = (numbers == 0).sum().sum() / len(some)
    for step in recipe._steps:
        if step.arguments.get("sparse", "no") == "no":
            continue
        for name in selected(step.terms, columns, strict=False):
            column = table[name]
            is_factor = column.dtype == "category"
            levels = len(column.cat.categories) if is_factor else column.nunique(dropna=False)
            added = levels - (not step.arguments["one_hot"])
            zeros, width = zeros + (1 - 1 / max(levels, 1)) * added, width + added - 1
    return float(zeros / max(width, 1))


def _speed_up(share: float, rows: int) -> float:
    """The logarithm of xgboost's gain in speed, by the hinge regression of workflows 1.3."""
    denser, sparser = max(_KNOT - share, 0), max(share - _KNOT, 0)
    fewer, more = max(8000 - rows, 0), max(rows - 8000, 0)
    by_rows = 7.24704434279721e-05 if rows < 16000 else 9.34342073897278e-07
    return (
        (1.02539759976548 - 0.104969175543923)
        + denser * (by_rows * (16000 - rows) - 0.863987224202949)
        + sparser * (9.28694536071564 - 4.39058585009898e-4 * fewer + 2.66853007695264e-5 * more)
        + (share - _HIGH_KNOT) * (0.558117285856414 if share < _HIGH_KNOT else 40.8016066125263)
        + (2.36552247695297e-06 * more - 1.04996462576298e-4 * fewer)
    )
