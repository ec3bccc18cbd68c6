"""A quick check that the installed xgboost can give R's numbers."""

import functools
import platform
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from pyport.errors import ParityWarning, warn

REMEDY = "pip uninstall -y xgboost xgboost-cpu && pip install xgboost-cpu==3.2.0"

# Each tree of the probe may use one of many equal columns: C++ libraries shuffle short lists
# alike. A live test confirms the columns that R picks. Studies store them, so never change this.
_WIDTH = 8192
PROBE_PARAMS = {
    "colsample_bytree": 1 / _WIDTH,
    "max_depth": 1,
    "eta": 0.01,
    "seed": 1,
    "nthread": 1,
}
COLUMNS_IN_R = (7757, 4215, 5046, 4218, 5785, 8083, 1266, 5457)


def probe_data() -> tuple[np.ndarray, np.ndarray]:
    label = np.arange(8.0)
    return np.tile(label[:, None], _WIDTH), label


@functools.cache
def sampled_columns() -> tuple[int, ...]:
    """The columns that this build samples, which depend on its C++ library's shuffle."""
    import xgboost as xgb

    rows = xgb.DMatrix(*probe_data(), nthread=1)
    # On a thread of its own, so that the caller's xgboost engine is left as it was.
    with ThreadPoolExecutor(1) as thread:
        booster = thread.submit(xgb.train, PROBE_PARAMS, rows, 8).result()
    return tuple(int(tree.split("[f")[1].split("<")[0]) for tree in booster.get_dump())


def build_remedy() -> str | None:
    """The command that mends this installation, if it samples other columns than R."""
    return None if sampled_columns() == COLUMNS_IN_R else REMEDY


def check_build(*, samples_columns: bool) -> None:
    """Warn, with the remedy, if this installation would not match R."""
    import xgboost as xgb

    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        problem = "the xgboost library is matched with R on Linux x86-64 only; run this there"
    elif not xgb.__version__.startswith("3.2."):
        problem = f"xgboost {xgb.__version__} may not give R's numbers; run: {REMEDY}"
    elif samples_columns and build_remedy():
        problem = f"this xgboost build samples other columns than R does; run: {REMEDY}"
    else:
        return
    warn(problem, ParityWarning)
