"""Kills the trainer, a worker and Neo4j while clients read and write."""

import itertools
import subprocess
import threading
from collections import defaultdict
from contextlib import suppress

import httpx2
import psutil
import pytest

from hedgerow import Hedgerow
from hedgerow.cypher.local.server import LocalServer
from tests.support import QUICK, clubs, eventually, graphql, serving, spawn

pytestmark = pytest.mark.long

READ = """{ recommend(items: ["1", "2"]) { modelVersion items { id score } }
            similar(item: "1") { modelVersion items { id score } } }"""
WRITE = """mutation($id: String!) {
  recordInteractions(events: [{user: "writer", item: "1", id: $id}]) { stored } }"""
PHASES = ["Trying", "Training", "Storing the model", "Writing items'", "Writing users'"]


class Traffic(threading.Thread):
    def __init__(self, url):
        super().__init__(daemon=True)
        self.url, self.finished = url, threading.Event()
        self.acknowledged, self.answers, self.error_codes = [], [], set()

    def run(self):
        for number in itertools.count():
            if self.finished.wait(0.05):
                return
            with suppress(httpx2.TransportError):  # the worker that held the request was killed
                self.answers.append(graphql(self.url, READ))
                if errors := graphql(self.url, WRITE, id=str(number)).get("errors"):
                    self.error_codes.add(errors[0]["extensions"]["code"])
                else:
                    self.acknowledged.append(str(number))

    def await_writes(self):
        so_far = len(self.acknowledged)
        eventually(lambda: len(self.acknowledged) > so_far + 5, seconds=300)


def nightly(settings, seed, kill_at=None):
    options = [f"--set={name}={value}" for name, value in QUICK.items()]
    arguments = ("nightly", "--seed", seed, *options)
    with spawn(*arguments, settings=settings, stderr=subprocess.PIPE) as job:
        for line in job.stderr:
            if kill_at and line.startswith(kill_at):
                job.kill()
    return job.returncode


def workers(server):
    children = psutil.Process(server.pid).children()
    return [c for c in children if "--multiprocessing-fork" in c.cmdline() and c.is_running()]


def test_nothing_is_lost_or_mixed_and_everything_recovers(local_settings):
    with Hedgerow(local_settings) as hedgerow:
        hedgerow.load("interactions", clubs(range(1000)))
        hedgerow.train(force=True, options=QUICK)

    with serving("--workers", 2, settings=local_settings) as (url, server):
        traffic = Traffic(url)
        traffic.start()
        for seed, phase in enumerate(PHASES):
            assert nightly(local_settings, seed, kill_at=phase) == -9, phase
            traffic.await_writes()

        killed = workers(server)[0]
        killed.kill()
        eventually(lambda: not killed.is_running() and len(workers(server)) == 2)
        traffic.await_writes()

        LocalServer(local_settings).process().kill()
        eventually(lambda: traffic.error_codes)
        traffic.await_writes()

        assert nightly(local_settings, seed=9) == 0
        with Hedgerow(local_settings) as hedgerow:
            version = hedgerow.model().version
            eventually(lambda: traffic.answers[-1]["data"]["similar"]["modelVersion"] == version)
            traffic.finished.set()
            traffic.join()
            stored = hedgerow.cypher(
                "MATCH (:User {id: 'writer'})-[event]->() RETURN event.id AS id"
            )
            copied = hedgerow.cypher("MATCH (n:Item|User) RETURN DISTINCT n.embeddingVersion AS v")

    assert set(traffic.acknowledged) <= {row["id"] for row in stored.rows}
    assert traffic.error_codes == {"UNAVAILABLE"}
    assert copied.rows == [{"v": version}]
    by_version = defaultdict(set)
    for answer in traffic.answers:
        (served,) = {field["modelVersion"] for field in answer["data"].values()}
        by_version[served].add(str(answer))
    assert len(by_version) > 2
    assert all(len(answers) == 1 for answers in by_version.values())
