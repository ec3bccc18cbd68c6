"""A tree as questions about the table's columns."""

from dataclasses import dataclass, field

import numpy as np

from pyport.boosting import Model
from pyport.design import Column
from pyport.explain.forest import Forest
from pyport.explain.grids import as_values
from pyport.explain.rows import FeatureLayout
from pyport.report.plots import point_text

MAX_QUESTIONS = 5
"""On a path. More would not fit the page."""


@dataclass
class Node:
    """A question and its two answers, a leaf, or a branch that is cut short."""

    cover: float
    subject: str = ""
    question: str = ""
    value: float | None = None
    hidden_leaves: int = 0
    children: list["Node"] = field(default_factory=list)
    answer: str = ""
    takes_missing: bool = False


def drawn_tree(model: Model, forest: Forest, tree: int) -> Node:
    layout = FeatureLayout.of(model)
    na_is_lowest = layout.encoding.integer and not np.isnan(layout.release.integer_na)

    def draw(position: int, depth: int) -> Node:
        node, split = Node(float(forest.trees.cover[position])), forest.split[position]
        if split < 0:
            node.value = float(forest.trees.value[position])
        elif depth == MAX_QUESTIONS:
            below = np.concatenate(list(forest.trees.levels(np.array([position]))))
            node.hidden_leaves = int((forest.split[below] < 0).sum())
        else:
            missing = 0 if na_is_lowest or forest.splits.missing_left[split] else 1
            node.subject, node.question, yes = _question(
                layout, forest.splits.feature[split], forest.splits.threshold[split], missing
            )
            for answer, side in (("yes", yes), ("no", 1 - yes)):
                child = draw(forest.trees.children[position, side], depth + 1)
                child.answer, child.takes_missing = answer, side == missing
                node.children.append(child)
        return node

    return draw(forest.roots[tree], 0)


def _question(
    layout: FeatureLayout, feature: int, threshold: np.float32, missing: int
) -> tuple[str, str, int]:
    """What a split asks about, what it asks, and the side (0 is left) that answers yes."""
    found = layout.part(feature)
    if found is None or found[0].coding == "polynomial":
        return layout.encoding.feature_names[feature], f"< {_number(threshold)}", 0
    (column, coding), place = found
    if coding == "value":
        if column.kind == "numeric":
            return column.name, f"< {_number(threshold)}", 0
        limit = np.ceil(threshold) if column.kind == "date" else threshold
        return (
            column.name,
            f"< {point_text(as_values(column, np.array([limit], float))[0])}",
            0,
        )
    if coding == "code":
        return column.name, *_among(column, threshold, missing)
    assert column.levels is not None
    # A sparse matrix stores no zero, so there the other levels go where missing values go.
    this = int(threshold <= 1)
    others = int(threshold <= 0) if layout.encoding.dense else missing
    if this == others:
        return column.name, "is missing", missing
    return column.name, f"is {column.levels[place + (coding == 'treatment')]}", this


def _among(column: Column, threshold: np.float32, missing: int) -> tuple[str, int]:
    """`data.matrix` numbers the levels, so a split divides their list in two."""
    levels = column.levels or ()
    cut = int((np.arange(len(levels)) + (column.kind != "logical") < threshold).sum())
    if cut in (0, len(levels)):
        return "is missing", missing
    side = int(cut > len(levels) - cut)
    few = (levels[:cut], levels[cut:])[side]
    return "is " + (" or ".join(few) if len(few) < 4 else f"from {few[0]} to {few[-1]}"), side


def _number(threshold: np.float32) -> str:
    """The shortest text that means this threshold."""
    plain = threshold == 0 or 1e-5 <= abs(threshold) < 1e12
    return np.format_float_positional(threshold, trim="-") if plain else str(threshold)
