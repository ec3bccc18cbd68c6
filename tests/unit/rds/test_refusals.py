"""Streams that R would not write."""

import gzip
import struct

import pytest

from pyport import InputError
from pyport.rds import unserialize

LIST, DOUBLE, REFERENCE, NULL = 19, 14, 255, 254


def stream(*integers, version=2):
    return b"X\n" + struct.pack(f">{len(integers) + 3}i", version, 0, 0, *integers)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (stream(DOUBLE, 2**31 - 1), "limit of 2,048 MiB"),
        (stream(LIST, -1, 1, 0), "limit of 2,048 MiB"),
        (stream(*[LIST, 1] * 50_001, NULL), "limit of 50,000 deep"),
        (stream(DOUBLE, 2**27), "ends too soon"),
        (stream(DOUBLE, -2), "length is negative"),
        (stream(REFERENCE + 256), "refers to an object that it does not hold"),
        (stream(77), "unknown type 77"),
        (stream(NULL, NULL), "more follows"),
        (stream(NULL, version=4), "version 4"),
        (gzip.compress(stream(NULL))[:-8] + bytes(8), "CRC check failed"),
        (gzip.compress(b"A\n1,2\n"), "not RDS or RData"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(contents, message):
    with pytest.raises(InputError, match=f"x.rds.*{message}"):
        unserialize(contents, "x.rds")


def test_many_small_objects_count_towards_the_limit():
    contents = stream(LIST, 5000, *[DOUBLE, 0] * 5000)
    assert len(unserialize(contents).values) == 5000
    with pytest.raises(InputError, match="limit of 1 MiB"):
        unserialize(contents, max_bytes=2**20)
