"""Installs Hedgerow away from the checkout, and runs the demo as an ordinary user."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from hedgerow.settings import download_cache

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv"]
NOBODY = 65534


@pytest.fixture
def public_folder():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.mark.long
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_from_a_clean_install(source, public_folder):
    if source == "wheel":
        subprocess.run([*UV, "build", "--wheel", "--out-dir", public_folder, ROOT], check=True)
        (package,) = public_folder.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    as_root = os.geteuid() == 0
    # Root's own Python may lie in a folder that nobody else can enter.
    python = shutil.which("python3", path=os.defpath) if as_root else sys.executable
    venv, home = public_folder / "venv", public_folder / "user"
    subprocess.run([*UV, "venv", "--python", python, venv], check=True)
    pins = ["--constraints", ROOT / "constraints.txt"]
    subprocess.run([*UV, "pip", "install", "--python", venv, *pins, package], check=True)

    # Downloading Neo4j has a test of its own.
    for jars in download_cache().glob("neo4j-5.*"):
        shutil.copytree(jars, home / ".cache" / "hedgerow" / jars.name)
    home.mkdir(exist_ok=True)
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if as_root else {}
    if as_root:
        subprocess.run(["chown", "-R", str(NOBODY), home], check=True)
    printed = subprocess.check_output(
        [venv / "bin" / "hedgerow", "demo", "--no-serve", "--json"],
        cwd=home,
        env={"HOME": str(home), "PATH": os.defpath, "LANG": "C"},
        **user,
    )
    tour = json.loads(printed)
    assert tour["reading_list"]["optimal"]
    assert tour["recommendations"]["items"]
    assert tour["cache_plan"]["items"]
    assert list(venv.glob("lib/*/site-packages/hedgerow/api/explorer/index.html"))
