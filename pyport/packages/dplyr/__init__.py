"""R's dplyr, wherever pandas gives another value, or the rows in another order.

A Series keeps its index, but arguments are matched by position.
"""

from pyport.packages.dplyr.conditions import case_when, if_else, recode
from pyport.packages.dplyr.joins import (
    anti_join,
    full_join,
    inner_join,
    left_join,
    right_join,
    semi_join,
)
from pyport.packages.dplyr.ranks import (
    cume_dist,
    dense_rank,
    min_rank,
    ntile,
    percent_rank,
    row_number,
)

__all__ = [
    "anti_join",
    "case_when",
    "cume_dist",
    "dense_rank",
    "full_join",
    "if_else",
    "inner_join",
    "left_join",
    "min_rank",
    "ntile",
    "percent_rank",
    "recode",
    "right_join",
    "row_number",
    "semi_join",
]
