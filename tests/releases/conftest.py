"""The Rs of the releases that the default run leaves out."""

import pytest

from pyport.rsession import RSession

# conda-forge has no build of 1.1, nor of 1.7 after 1.7.6.
RELEASES = ("0.90", "1.0", "1.2", "1.3", "1.4", "1.5", "1.6", "2.0", "2.1", "3.0", "3.1")


@pytest.fixture(scope="session", params=RELEASES)
def r(request):
    with RSession(request.param) as session:
        yield session
