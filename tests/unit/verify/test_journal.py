"""The files of a traced run, as a worker that was ended without warning leaves them."""

import struct

import pytest

from pyport.verify.tracing.journal import _events_in


def event(number):
    """R's serialization of one integer, after its size."""
    contents = b"B\n" + struct.pack("<6i", 2, 0, 0, 13, 1, number)
    return struct.pack("<i", len(contents)) + contents


@pytest.mark.parametrize("written", [0, 1, 4, 29])
def test_an_event_that_was_cut_short_costs_none_before_it(tmp_path, written):
    path = tmp_path / "events-1.2"
    path.write_bytes(event(7) + event(8) + event(9)[:written])
    assert list(_events_in(path)) == [7, 8]
