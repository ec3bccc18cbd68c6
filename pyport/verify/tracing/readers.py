"""The arguments of R's readers, as pyport's."""

import re
from collections.abc import Mapping
from typing import Any

from pyport.errors import NotPortedError

_PADDING = re.compile(rb'(^|[,;|\t"]) | ([,;|\t"\r]|$)', re.MULTILINE)
_COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"PK\x03\x04")
_ENCODINGS = {"": "utf-8", "UTF-8": "utf-8", "UTF-8-BOM": "utf-8"}


def reading_arguments(given: Mapping[str, Any], contents: bytes, rows: int) -> dict[str, Any]:
    """The keywords for pyport's function in the place of R's `reader`."""
    encoding = _ENCODINGS.get(given.get("encoding", ""), given.get("encoding"))
    if given["reader"] != "read_excel":
        _require(not contents.startswith(_COMPRESSED), "reading a compressed file")
        _require(encoding != "utf-8" or _is_text(contents), "keeping bytes that are not text")
    _require(rows > 0, "reading a table without rows")
    if "given" in given:
        return _by_name(given["given"] or {})
    names = given["column_names"] or None
    types = dict(zip(given["typed"], given["types"], strict=False)) or given["types"] or None
    shared = {name: given[name] for name in ("delimiter", "decimal", "skip")}
    shared["na_strings"] = given["na"]
    if given["reader"] == "readr":
        if not given["doubles"] or (not given["trims"] and _PADDING.search(contents)):
            shared["delim"] = shared.pop("delimiter")
            shared |= {"trim_ws": given["trims"], "escape_double": given["doubles"]}
        if given["other_type"] != "guess" and not isinstance(types, list):
            types = (types or {}) | {".default": given["other_type"]}
        return shared | {
            "col_names": names or given["header"],
            "col_types": types,
            "guess_max": given["guess_max"],
            "n_max": given["rows"],
        }
    # read.table differs from read.csv only in a file that has these marks.
    marks = {*given["quotes"], *given["comment"]} ^ {'"'}
    if given["strips"] or not given["delimiter"] or any(x.encode() in contents for x in marks):
        shared["sep"] = shared.pop("delimiter")
        shared |= {"quote": given["quotes"], "comment_char": given["comment"]}
        shared |= {"strip_white": given["strips"], "fill": True}  # since R took the file
    return shared | {
        "header": given["header"],
        "col_names": names,
        "col_classes": types,
        "nrows": given["rows"],
        "strings_as_factors": given["factors"],
        "encoding": encoding,
    }


def _by_name(given: Mapping[str, Any]) -> dict[str, Any]:
    """`stringsAsFactors` is `strings_as_factors`, and `na.strings` and `na` are `na_strings`."""
    arguments = {}
    for name, value in given.items():
        keyword = re.sub("(?=[A-Z])|[.]", "_", "na.strings" if name == "na" else name).lower()
        _require(not isinstance(value, dict) or name == "colClasses", f"a named vector as {name}")
        _require(name != "skip" or isinstance(value, int), "skipping to a text")
        _require(
            name not in ("fill", "stringsAsFactors") or isinstance(value, bool), f"this {name}"
        )
        _require(name != "encoding" or value in ("unknown", "UTF-8"), "this encoding")
        if name != "encoding" and (value != [] or keyword == "na_strings"):
            arguments[keyword] = value
    return arguments


def _is_text(contents: bytes) -> bool:
    valid = contents.isascii() or contents.decode(errors="replace").encode() == contents
    return valid and b"\0" not in contents


def _require(holds: object, what: str) -> None:
    if not holds:
        raise NotPortedError(f"{what} is not ported")
