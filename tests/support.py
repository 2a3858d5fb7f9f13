"""Helpers that tests of several packages share."""

import os
import time
from contextlib import closing, contextmanager
from dataclasses import replace

from hedgerow import Hedgerow
from hedgerow.cypher.database import Database

# A quick fit, for tests that are not about accuracy.
QUICK = {"dimensions": 16, "steps": 5}


def wipe(settings):
    with closing(Database(settings)) as database, database.session() as session:
        for pattern in ("()-[x]->()", "(x)"):
            session.run(f"MATCH {pattern} CALL (x) {{ DELETE x }} IN TRANSACTIONS").consume()


@contextmanager
def loaded_sample(server, files, home):
    wipe(server)
    with Hedgerow(replace(server, home=home)) as hedgerow:
        for kind, path in files.items():
            hedgerow.load(kind, path)
        hedgerow.link()
        hedgerow.train(force=True, options=QUICK)
        yield hedgerow


def environment(settings):
    """The variables under which a child process has these settings."""
    variables = {
        "HEDGEROW_HOME": str(settings.home),
        "HEDGEROW_NEO4J_HEAP": settings.neo4j_heap,
        "NEO4J_URI": settings.uri,
        "NEO4J_PASSWORD": settings.password,
        "HEDGEROW_API_KEY": settings.api_key,
        "HEDGEROW_JWT_SECRET": settings.jwt_secret,
        "HEDGEROW_CORS_ORIGINS": ",".join(settings.cors_origins),
    }
    return os.environ | {name: value for name, value in variables.items() if value}


def eventually(condition, seconds=120):
    """Wait until `condition()` is true, and return its value."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.05)
    return value
