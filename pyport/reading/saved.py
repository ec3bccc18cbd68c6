"""The data in the files that `saveRDS` and `save` write."""

from typing import Any

from scipy.sparse import csc_array

from pyport import rds
from pyport.errors import InputError, NotPortedError, warn
from pyport.files import StrPath
from pyport.wording import listed

_MAX_DEPTH = 100
_VECTOR_CLASSES = ("factor", "Date", "POSIXct", "difftime", "integer64", "AsIs", "matrix")


def read_rds(path: StrPath) -> Any:
    """R's `readRDS(path)`, for data. Nothing in the file is run.

    A data frame is a DataFrame, a vector a Series, a matrix or an array an ndarray without its
    names, a `dgCMatrix` a SciPy array, and a list a dict if it has names and otherwise a list.
    """
    found = rds.read_rds(path)
    if _is_workspace(found):
        raise InputError(f"{path} was written by save; read it with load")
    return _data(found)


def load(path: StrPath) -> dict[str, Any]:
    """R's `load(path)`, as a dict of what `read_rds` gives. What is not data draws a warning."""
    found = rds.read_rds(path)
    if found is None or not _is_workspace(found):
        raise InputError(f"{path} was written by saveRDS; read it with read_rds")
    objects, others = {}, []
    for name, value in found.items():
        try:
            objects[name] = _data(value)
        except InputError as error:
            others.append(f"{name!r} ({str(error).partition(';')[0]})")
    if others:
        warn(f"left out {listed(others)}")
    return objects


def _is_workspace(found: rds.RObject | None) -> bool:
    return isinstance(found, rds.Environment) and found.name == "workspace"


def _data(found: rds.RObject | None, depth: int = 0) -> Any:
    if found is None:
        return None
    if depth > _MAX_DEPTH:
        raise InputError(f"lists nest more than {_MAX_DEPTH} deep; save the part that you need")
    if found.inherits("data.frame"):
        return rds.to_pandas(found)
    if found.inherits("dgCMatrix"):
        return _sparse(found)
    plain = found.attr("class") is None
    if isinstance(found, rds.Vector) and found.is_list and plain:
        values = [_data(value, depth + 1) for value in found.values]
        names = found.names
        if names and (len(set(names)) != len(values) or not all(names)):
            raise NotPortedError("a list with missing or repeated names is not ported; name each")
        return dict(zip(names, values, strict=True)) if names else values
    atomic = isinstance(found, rds.Vector) and not found.is_list
    if atomic and (plain or any(map(found.inherits, _VECTOR_CLASSES))):
        return rds.to_pandas(found) if found.attr("dim") is None else rds.to_numpy(found)
    raise NotPortedError(
        f"reading a {found.kind} as data is not ported; if it is a model, use import_model"
    )


def _sparse(found: rds.RObject) -> csc_array:
    *arrays, shape = (rds.to_numpy(found.attr(slot)) for slot in ("x", "i", "p", "Dim"))
    try:
        matrix = csc_array(tuple(arrays), shape=tuple(shape))
        matrix.check_format(full_check=True)
    except (ValueError, TypeError):
        raise InputError("the file has a damaged dgCMatrix; save it again") from None
    return matrix
