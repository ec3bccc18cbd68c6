import warnings

import pytest

from pyport.errors import PyportWarning
from pyport.reading import ReadOptions, read_table
from pyport.wording import options_as_flags


@pytest.fixture
def read(tmp_path):
    """Read some text, and give the table with the warnings that a command would show."""

    def read(content, kinds=None, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with warnings.catch_warnings(record=True) as caught, options_as_flags():
            warnings.simplefilter("error")
            warnings.simplefilter("always", PyportWarning)
            table = read_table(path, ReadOptions(**options), kinds=kinds)
        return table, [str(warning.message) for warning in caught]

    return read
