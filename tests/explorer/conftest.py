"""One Chromium, and one real server that has a key, for all of these tests."""

import os
import shutil

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

from hedgerow.settings import Settings
from tests.api.support import KEY, SECRET, Server
from tests.explorer.support import DESKTOP, MARKUP, Explorer
from tests.support import loaded_sample

PATIENCE_MS = 60_000


@pytest.fixture(scope="session", autouse=True)
def chromium_path():
    """Comes before the other fixtures, so that a skip starts no database."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path and not os.environ.get("CI"):
        pytest.skip("needs `chromium` on PATH")
    assert path, "CI must install Chromium"
    return path


@pytest.fixture(scope="package")
def chromium(chromium_path):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path, args=["--disable-gpu"])


@pytest.fixture(scope="package")
def snapshot(neo4j_server, sample_files, tmp_path_factory):
    """The sample, with a paper that is all markup and one that has only a title and an address."""
    folder = tmp_path_factory.mktemp("explorer")
    marked_up = {
        "id": "markup",
        "title": MARKUP,
        "authors": "Eve <b>Bold</b>",
        "year": "2024",
        "abstract": f"Blackthorn suckers. {MARKUP}",
        "references": "sample-0",
        "url": "javascript:document.title='ran'",
    }
    bare = {"id": "bare", "title": "Stiles and gateposts", "url": "https://example.org/stiles"}
    tables = [pl.read_csv(sample_files["papers"], infer_schema=False)]
    tables += [pl.DataFrame([paper]) for paper in (marked_up, bare)]
    pl.concat(tables, how="diagonal").write_csv(folder / "papers.csv")
    files = sample_files | {"papers": folder / "papers.csv"}
    with loaded_sample(neo4j_server, files, folder / "home") as hedgerow:
        return hedgerow.export(folder / "snapshot").folder


@pytest.fixture(scope="package")
def keyed(tmp_path_factory):
    return Settings(tmp_path_factory.mktemp("home"), api_key=KEY, jwt_secret=SECRET)


@pytest.fixture(scope="package")
def server(keyed, snapshot):
    with Server(keyed, keyed.home / "server.log", snapshot=snapshot) as server:
        yield server


@pytest.fixture
def stranger(chromium, server):
    """A tab with no key. Its test fails if the console has an error that it does not claim."""
    with chromium.new_context(base_url=server.url, viewport=DESKTOP) as context:
        context.set_default_timeout(PATIENCE_MS)
        explorer = Explorer(context.new_page())
        yield explorer
    assert explorer.errors == []
    assert all(url.startswith(f"{server.url}/") for url in explorer.requested)


@pytest.fixture
def explorer(stranger):
    """A tab that has the key."""
    store_key = f"if (location.host) sessionStorage.setItem('hedgerow.credential', '{KEY}')"
    stranger.page.add_init_script(store_key)
    return stranger
