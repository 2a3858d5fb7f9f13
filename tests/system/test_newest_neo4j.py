import os
import subprocess
import sys
from pathlib import Path

import pytest

NEWEST = "2026.08.1"
STORAGE_TESTS = ["tests/cypher", "tests/jobs", "tests/services", "tests/view"]


@pytest.mark.long
def test_the_storage_tests_pass_on_the_newest_release():
    own_server = {k: v for k, v in os.environ.items() if not k.startswith("HEDGEROW_TEST_NEO4J")}
    subprocess.run(
        [sys.executable, "-m", "pytest", "--quiet", *STORAGE_TESTS],
        cwd=Path(__file__).parents[2],
        env=own_server | {"HEDGEROW_TEST_NEO4J_VERSION": NEWEST},
        check=True,
    )
