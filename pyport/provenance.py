"""The software behind a result, for the records and pages that vouch for it."""

import platform

import numpy as np
import pandas as pd
import scipy
import xgboost as xgb

from pyport import __version__


def versions() -> dict[str, str]:
    compiler = ".".join(map(str, xgb.build_info().get("GCC_VERSION", [])))
    return {
        "pyport": __version__,
        "xgboost": xgb.__version__ + (f" (GCC {compiler})" if compiler else ""),
        "numpy": np.__version__,
        "scipy": scipy.__version__,
        "pandas": pd.__version__,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }
