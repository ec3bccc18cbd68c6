"""R's xgboost workflow in Python: the same seed, the same numbers, without R."""

from typing import TYPE_CHECKING

from pyport.about import AMES
from pyport.about import __version__ as __version__
from pyport.errors import (
    AssumptionWarning,
    InputError,
    MissingComponentError,
    NotPortedError,
    ParityWarning,
    PyportError,
    PyportWarning,
    RError,
)
from pyport.lazy import lazy_exports

if TYPE_CHECKING:
    from pyport.boosting import (
        CrossValidation,
        Dataset,
        Model,
        importance_clusters,
        leaf_depths,
        xgb_cv,
        xgb_dmatrix,
        xgb_importance,
        xgb_load,
        xgb_model_dt_tree,
        xgb_save,
        xgb_train,
    )
    from pyport.boosting import xgboost as xgboost
    from pyport.design import (
        EncodeOptions,
        Encoding,
        ModelMatrix,
        ModelMatrixEncoder,
        as_factor,
        data_matrix,
        model_matrix,
        sparse_model_matrix,
    )
    from pyport.explain import Explainer, shap_values
    from pyport.importing import import_model
    from pyport.rbase.random import RandomStream, set_seed
    from pyport.rbase.setup import RSetup
    from pyport.reading import ReadOptions, read_csv, read_csv2_base, read_csv_base
    from pyport.workflow import Run, Settings, run

__all__ = [
    "AMES",
    "AssumptionWarning",
    "CrossValidation",
    "Dataset",
    "EncodeOptions",
    "Encoding",
    "Explainer",
    "InputError",
    "MissingComponentError",
    "Model",
    "ModelMatrix",
    "ModelMatrixEncoder",
    "NotPortedError",
    "ParityWarning",
    "PyportError",
    "PyportWarning",
    "RError",
    "RSetup",
    "RandomStream",
    "ReadOptions",
    "Run",
    "Settings",
    "as_factor",
    "data_matrix",
    "import_model",
    "importance_clusters",
    "leaf_depths",
    "model_matrix",
    "read_csv",
    "read_csv2_base",
    "read_csv_base",
    "run",
    "set_seed",
    "shap_values",
    "sparse_model_matrix",
    "xgb_cv",
    "xgb_dmatrix",
    "xgb_importance",
    "xgb_load",
    "xgb_model_dt_tree",
    "xgb_save",
    "xgb_train",
]

_MODULES = (
    "rbase.random",
    "rbase.setup",
    "reading",
    "design",
    "boosting",
    "explain",
    "workflow",
    "importing",
)
# `xgboost` is kept out of `import *`, where it would hide the library of that name.
__getattr__ = lazy_exports(__name__, [*__all__, "xgboost"], *_MODULES)


def __dir__() -> list[str]:
    return [*__all__, "__version__", "xgboost"]
