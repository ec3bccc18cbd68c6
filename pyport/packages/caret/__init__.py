"""R's caret, with its values and its use of the random stream. Positions count from 1."""

from pyport.packages.caret.splitting import (
    create_data_partition,
    create_folds,
    create_multi_folds,
    create_resample,
    down_sample,
    up_sample,
)

__all__ = [
    "create_data_partition",
    "create_folds",
    "create_multi_folds",
    "create_resample",
    "down_sample",
    "up_sample",
]
