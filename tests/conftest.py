import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import hypothesis
import pytest

from hedgerow import Hedgerow
from hedgerow.cypher.database import Database
from hedgerow.cypher.local.server import LocalServer
from hedgerow.sample import write_sample
from hedgerow.settings import Settings
from tests.support import loaded_sample, wipe

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

# A developer's own deployment must stay out of the tests' reach.
for name in list(os.environ):
    if name.startswith(("NEO4J_", "HEDGEROW_")) and not name.startswith("HEDGEROW_TEST_"):
        del os.environ[name]

# The tests' servers live for minutes, too briefly to repay Java's optimising compiler.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets, which is not part of the repository."""
    folder = os.environ.get("HEDGEROW_TEST_DATA")
    if not folder:
        pytest.skip("needs real data: set HEDGEROW_TEST_DATA")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    """Settings that reach one real server, shared by the whole run."""
    home = tmp_path_factory.mktemp("server")
    if uri := os.environ.get("HEDGEROW_TEST_NEO4J_URI"):
        yield Settings(home, uri, password=os.environ.get("HEDGEROW_TEST_NEO4J_PASSWORD"))
    elif image := os.environ.get("HEDGEROW_TEST_NEO4J_IMAGE"):
        from testcontainers.neo4j import Neo4jContainer

        with Neo4jContainer(image) as container:
            yield Settings(home, container.get_connection_url(), password=container.password)
    else:
        version = os.environ.get("HEDGEROW_TEST_NEO4J_VERSION", Settings.neo4j_version)
        server = LocalServer(Settings(home, neo4j_version=version, neo4j_heap="1g"))
        try:
            address = server.start()
            yield Settings(home, address.uri, password=address.password)
        finally:
            server.stop()


@pytest.fixture
def settings(neo4j_server, tmp_path):
    """Settings for an emptied database and a new home."""
    wipe(neo4j_server)
    return replace(neo4j_server, home=tmp_path / "home")


@pytest.fixture
def database(settings):
    with closing(Database(settings)) as database:
        yield database


@pytest.fixture
def cypher(database):
    """Runs any Cypher and returns its rows as dicts."""

    def run(query, **parameters):
        with database.session() as session:
            return session.run(query, parameters).data()

    return run


@pytest.fixture
def local_settings(tmp_path):
    """Settings for a local server of the test's own, which is stopped afterwards."""
    settings = Settings(tmp_path / "local", neo4j_heap="512m")
    yield settings
    LocalServer(settings).stop()


@pytest.fixture
def hedgerow(settings):
    """The Python class, on an emptied database."""
    with Hedgerow(settings) as hedgerow:
        yield hedgerow


@pytest.fixture(scope="session")
def sample_files(tmp_path_factory):
    return write_sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="module")
def sample(neo4j_server, sample_files, tmp_path_factory):
    """The generated sample, linked and trained. A module that uses it must not use `settings`."""
    with loaded_sample(neo4j_server, sample_files, tmp_path_factory.mktemp("home")) as hedgerow:
        yield hedgerow


@pytest.fixture(scope="session")
def sample_snapshot(neo4j_server, sample_files, tmp_path_factory):
    """A folder exported from the sample. Making it empties the database."""
    with loaded_sample(neo4j_server, sample_files, tmp_path_factory.mktemp("home")) as hedgerow:
        return hedgerow.export(tmp_path_factory.mktemp("snapshot")).folder
