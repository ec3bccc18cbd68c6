"""The software behind a result, for the records and pages that vouch for it."""

import platform
from importlib import metadata

import numpy as np
import pandas as pd
import scipy

from pyport.about import __version__


def versions() -> dict[str, str]:
    return {
        "pyport": __version__,
        "xgboost": _xgboost(),
        "numpy": np.__version__,
        "scipy": scipy.__version__,
        "pandas": pd.__version__,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }


def _xgboost() -> str:
    """Found without loading the library. Its distributions are built with different compilers."""
    found = [
        own for name in ("xgboost-cpu", "xgboost") for own in metadata.distributions(name=name)
    ]
    return f"{found[0].version} ({found[0].name})" if found else "not installed"
