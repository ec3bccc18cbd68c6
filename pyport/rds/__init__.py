"""R's serialization, as `saveRDS` and `save` write it, read without R."""

from pyport.rds.conversion import to_numpy, to_pandas
from pyport.rds.files import is_serialized, read_rds, unserialize
from pyport.rds.objects import (
    Call,
    Closure,
    Environment,
    Opaque,
    RObject,
    Symbol,
    Vector,
)

__all__ = [
    "Call",
    "Closure",
    "Environment",
    "Opaque",
    "RObject",
    "Symbol",
    "Vector",
    "is_serialized",
    "read_rds",
    "to_numpy",
    "to_pandas",
    "unserialize",
]
