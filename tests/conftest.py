import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets, which is not part of the repository."""
    folder = os.environ.get("HEDGEROW_TEST_DATA")
    if not folder:
        pytest.skip("needs real data: set HEDGEROW_TEST_DATA")
    return Path(folder).resolve()
