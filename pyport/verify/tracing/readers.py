"""The arguments of R's readers, as pyport's."""

import re
from collections.abc import Mapping
from typing import Any

from pyport.errors import NotPortedError

_PADDING = re.compile(rb'(^|[,;|\t"]) | ([,;|\t"\r]|$)', re.MULTILINE)
_COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"PK\x03\x04")
_ENCODINGS = {"": "utf-8", "UTF-8": "utf-8", "UTF-8-BOM": "utf-8"}


def reading_arguments(given: Mapping[str, Any], contents: bytes, rows: int) -> dict[str, Any]:
    """The keywords for `read_csv` or `read_csv_base`, whichever R's `reader` is."""
    encoding = _ENCODINGS.get(given.get("encoding", ""), given.get("encoding"))
    _require(not contents.startswith(_COMPRESSED), "reading a compressed file")
    _require(encoding != "utf-8" or _is_text(contents), "keeping bytes that are not text")
    _require(rows > 0, "reading a table without rows")
    names = given["column_names"] or None
    types = dict(zip(given["typed"], given["types"], strict=False)) or given["types"] or None
    shared = {name: given[name] for name in ("delimiter", "decimal", "skip")}
    shared["na_strings"] = given["na"]
    if given["reader"] == "readr":
        _require(given["trims"] or not _PADDING.search(contents), "trim_ws = FALSE")
        if given["other_type"] != "guess" and not isinstance(types, list):
            types = (types or {}) | {".default": given["other_type"]}
        return shared | {
            "col_names": names or given["header"],
            "col_types": types,
            "guess_max": given["guess_max"],
            "n_max": given["rows"],
        }
    # read.table differs from read.csv only in a file that has these marks.
    for mark in sorted({*given["quotes"], *given["comment"]} ^ {'"'}):
        _require(mark.encode() not in contents, f"read.table's meaning of {mark}")
    return shared | {
        "header": given["header"],
        "col_names": names,
        "col_classes": types,
        "nrows": given["rows"],
        "strings_as_factors": given["factors"],
        "encoding": encoding,
    }


def _is_text(contents: bytes) -> bool:
    valid = contents.isascii() or contents.decode(errors="replace").encode() == contents
    return valid and b"\0" not in contents


def _require(holds: object, what: str) -> None:
    if not holds:
        raise NotPortedError(f"{what} is not ported")
