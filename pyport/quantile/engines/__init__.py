"""The ways to fit quantiles. Each module has a `fit`, which takes a `Problem`."""

import importlib
from collections.abc import Callable, Sequence
from typing import Literal

from pyport.errors import check_choice
from pyport.quantile.engines.base import Fitted, Problem, StoredFiles, require

Engine = Literal["blend", "xgboost", "lightgbm", "sklearn", "torch", "tensorflow"]

NETWORKS = ("torch", "tensorflow")


def fitter(engine: Engine) -> Callable[[Problem], Fitted]:
    """An engine's `fit`. A missing package is reported here, before any work."""
    check_choice("engine", engine, Engine)
    return importlib.import_module(f"{__name__}.{engine}").fit


def loader(engine: Engine) -> Callable[[StoredFiles], Fitted]:
    """The reverse of an engine's `parts`. A network loads without its framework."""
    check_choice("engine", engine, Engine)
    module = "network" if engine in NETWORKS else engine
    return importlib.import_module(f"{__name__}.{module}").load


def package_versions(engines: Sequence[Engine]) -> dict[str, str]:
    """The versions of what these engines train with, besides xgboost."""
    packages = ["sklearn", *(name for name in engines if name in ("lightgbm", *NETWORKS))]
    return {name: str(require(name).__version__) for name in packages}
