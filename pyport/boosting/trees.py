"""R's tables of a model's trees: `xgb.model.dt.tree`, and the data of `xgb.plot.deepness`."""

import re

import numpy as np
import pandas as pd

from pyport.boosting.model import Model
from pyport.errors import InputError
from pyport.rbase.numbers import parse_doubles

_NODE = re.compile(
    r"(\t*)(\d+):(?:\[f(\d+)<(\S+)\] yes=(\d+),no=(\d+),missing=(\d+),gain|leaf)=(\S+),cover=(\S+)"
)


def xgb_model_dt_tree(model: Model, *, n_trees: int | None = None) -> pd.DataFrame:
    """A row per node of the first `n_trees` trees, or of all, as R lists them.

    Trees and nodes count from 0, and `Yes`, `No` and `Missing` are node numbers, as with R's
    `use_int_id = TRUE`. A leaf's `Feature` is "Leaf", and its value stands in `Gain` (`Quality`
    in 1.7). `Depth` is added: the nodes on the path from the root, which has depth 1.
    """
    if model.is_linear:
        raise InputError("a linear booster has no trees")
    booster = model.booster
    if n_trees is not None and 0 < n_trees < booster.num_boosted_rounds():
        booster = booster[:n_trees]
    # R reads the dump's nine digits, so its numbers are not the single-precision ones.
    nodes = [_NODE.findall(tree) for tree in booster.get_dump(with_stats=True)[:n_trees]]
    indent, node, column, split, yes, no, missing, gain, cover = zip(
        *(row for tree in nodes for row in tree), strict=True
    )
    names = {str(position): name for position, name in enumerate(model.feature_names)}
    table = pd.DataFrame(
        {
            "Tree": np.repeat(np.arange(len(nodes)), [len(tree) for tree in nodes]),
            "Node": np.array(node, dtype=np.int64),
            "Feature": [names.get(position, "Leaf") for position in column],
            "Split": parse_doubles([text or "NaN" for text in split]),
            "Yes": _node_numbers(yes),
            "No": _node_numbers(no),
            "Missing": _node_numbers(missing),
            model.release.gain_column: parse_doubles(gain),
            "Cover": parse_doubles(cover),
            "Depth": np.fromiter(map(len, indent), np.int64) + 1,
        }
    )
    return table.sort_values(["Tree", "Node"], ignore_index=True)


def leaf_depths(model: Model) -> pd.DataFrame:
    """`xgb.plot.deepness(model, plot = FALSE)`: each leaf's `Depth`, `Cover` and `Weight`.

    As in R, the root counts towards the depth, and a tree without a split is left out.
    """
    nodes = xgb_model_dt_tree(model).rename(columns={model.release.gain_column: "Weight"})
    leaves = nodes[nodes["Yes"].isna() & (nodes["Depth"] > 1)]
    return leaves[["Tree", "Node", "Depth", "Cover", "Weight"]].reset_index(drop=True)


def _node_numbers(texts: tuple[str, ...]) -> pd.arrays.IntegerArray:
    numbers = np.array([int(text) if text else -1 for text in texts])
    return pd.arrays.IntegerArray(numbers, numbers < 0)
