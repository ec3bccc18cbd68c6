"""Messages between pyport and its R worker. Both sides import this, so it is stdlib only.

A message is a line of JSON, then the binary blocks that it refers to. An R value is `null`,
or an object with a `type` and one of: `block`, the index of the vector's bytes in native
order (double, integer, logical, raw); `values` (character, list). A list may have `names`.
"""

import json
from typing import IO, Any


def send(stream: IO[bytes], message: dict[str, Any], blocks: list[bytes]) -> None:
    header = {"message": message, "sizes": [len(block) for block in blocks]}
    stream.write(json.dumps(header).encode() + b"\n")
    stream.writelines(blocks)
    stream.flush()


def receive(stream: IO[bytes]) -> tuple[dict[str, Any], list[bytes]]:
    """The next message; `EOFError` if the other side has gone."""
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    header = json.loads(line)
    blocks = [stream.read(size) for size in header["sizes"]]
    if [len(block) for block in blocks] != header["sizes"]:
        raise EOFError
    return header["message"], blocks
