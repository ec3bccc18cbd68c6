"""Evaluate R code for pyport through rpy2, in a process of its own.

rpy2 cannot load conda's R into a process where pandas or xgboost has loaded the system's C++
library, so this script runs on the R environment's Python and imports nothing of pyport. Beside
the oldest R, that is Python 3.9.
"""

from __future__ import annotations

import inspect
import os
import queue
import shutil
import subprocess
import sys
import threading
from typing import IO, Any

import rpy2.rinterface as ri
from rpy2.rinterface_lib import openrlib

from r_reference import wire

# Values reach R as variables, never as code. The code sees what it sourced earlier.
EVALUATE = """
function(code, variables) tryCatch(
  list(value = eval(parse(text = code, encoding = "UTF-8"), variables, globalenv())),
  error = function(condition) list(error = conditionMessage(condition))
)
"""
R_TYPES = {
    "REALSXP": "double",
    "INTSXP": "integer",
    "LGLSXP": "logical",
    "RAWSXP": "raw",
    "STRSXP": "character",
    "VECSXP": "list",
}
ITEM_BYTES = {"double": 8, "integer": 4, "logical": 4}


def to_r(node: dict[str, Any] | None, blocks: list[bytes]) -> Any:
    if node is None:
        return ri.NULL
    kind = node["type"]
    if kind == "list":
        value = ri.ListSexpVector([to_r(item, blocks) for item in node["values"]])
        if node.get("names"):
            value.names = ri.StrSexpVector(node["names"])
        return value
    if kind == "character":
        return ri.StrSexpVector([ri.NA_Character if s is None else s for s in node["values"]])
    block = blocks[node["block"]]
    raw = ri.ByteSexpVector.from_memoryview(memoryview(block)) if block else ri.ByteSexpVector([])
    if kind == "raw":
        return raw
    return ri.baseenv["readBin"](raw, kind, len(block) // ITEM_BYTES[kind])


def strings(value: Any) -> list[str | None]:
    # R holds whatever bytes a file had. Those that are not UTF-8 are spelt out, as in "<e9>".
    valid = ri.baseenv["iconv"](ri.baseenv["enc2utf8"](value), "UTF-8", "UTF-8", sub="byte")
    missing = ri.baseenv["is.na"](value)
    return [None if missing[i] else text for i, text in enumerate(valid)]


def from_r(value: Any, blocks: list[bytes]) -> dict[str, Any] | None:
    kind = R_TYPES.get(value.typeof.name)
    if kind is None:
        return None  # NULL, or a function, environment or pointer, which mean nothing outside R
    if kind == "character":
        return {"type": kind, "values": strings(value)}
    if kind == "list":
        names = ri.baseenv["names"](value)
        return {
            "type": kind,
            "values": [from_r(item, blocks) for item in value],
            "names": None if names is ri.NULL else strings(names),
        }
    if kind == "raw":
        value = ri.baseenv["as.integer"](value)  # rpy2 gives no view of a raw vector
    block = value.memoryview().tobytes(order="F") if len(value) else b""
    blocks.append(bytes(iter(memoryview(block).cast("i"))) if kind == "raw" else block)
    return {"type": kind, "block": len(blocks) - 1}


def listen(requests: IO[bytes], waiting: queue.SimpleQueue[Any], folder: str) -> None:
    """Pass requests on. Once pyport has gone, end all that R started, however busy R is."""
    try:
        while True:
            waiting.put(wire.receive(requests))
    except EOFError:
        if sys.platform == "win32":
            shutil.rmtree(folder, ignore_errors=True)
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(os.getpid())], check=False)
        else:
            # The kill that ends the others would end this process too, before it had tidied up.
            tidy = 'kill -s KILL -- "-$1"; rm -rf -- "$2"'
            group = str(os.getpgrp())
            subprocess.run(["sh", "-c", tidy, "sh", group, folder], start_new_session=True)


def start_r() -> None:
    if "interactive" in inspect.signature(ri.initr).parameters:
        ri.initr(interactive=False)
    else:  # the rpy2 that conda-forge has for R 4.0 and earlier
        ri.initr()
        openrlib.rlib.R_Interactive = False


def main() -> None:
    # R and its children print to stdout and may read stdin, so the messages move off both.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    waiting: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(requests, waiting, sys.argv[1]), daemon=True).start()
    start_r()
    evaluate = ri.baseenv["eval"](ri.parse(EVALUATE), ri.baseenv)
    while True:
        request, blocks = waiting.get()
        result = evaluate(request["code"], to_r(request["variables"], blocks))
        blocks = []
        wire.send(replies, {"result": from_r(result, blocks)}, blocks)


if __name__ == "__main__":
    main()
