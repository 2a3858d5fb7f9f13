"""Ways of reaching the API: in this process, as a real server, and over a line that can fail."""

import json
import select
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from datetime import timedelta
from urllib.parse import urlsplit

import httpx2
import psutil
from starlette.testclient import TestClient

from hedgerow.api.app import create_app
from hedgerow.api.tokens import make_token
from tests.support import environment, eventually

KEY = "k" * 32
SECRET = "s" * 32


class Api:
    def __init__(self, http, credential=None):
        self.http = http
        self.headers = {"authorization": f"Bearer {credential}"} if credential else {}

    def post(self, query, headers=None, **variables):
        body = {"query": query, "variables": variables}
        return self.http.post("/graphql", json=body, headers=self.headers | (headers or {}))

    def data(self, query, **variables):
        """The value of the one root field, which must have no error."""
        body = self.post(query, **variables).json()
        assert "errors" not in body, body
        [value] = body["data"].values()
        return value

    def error(self, query, **variables):
        return self.post(query, **variables).json()["errors"][0]

    def code(self, query, **variables):
        return self.error(query, **variables)["extensions"]["code"]


def ids(entries):
    return [entry["id"] for entry in entries]


def token(settings, user):
    return make_token(settings, user, timedelta(hours=1))


def local_client(settings, service, **options):
    return TestClient(create_app(settings, service, **options), base_url="http://localhost:8000")


class Server:
    """`serve` in a process of its own."""

    def __init__(self, settings, log, **options):
        program = (
            "from pathlib import PosixPath\n"
            "from hedgerow.api.server import serve\n"
            "from hedgerow.settings import Settings\n"
            f"serve(Settings.from_environment(), port=0, **{options!r},"
            " on_ready=lambda url: print(url, flush=True))"
        )
        self.log = log
        with log.open("w") as errors:
            self.process = subprocess.Popen(
                [sys.executable, "-c", program],
                env=environment(settings),
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
        self.url = self.process.stdout.readline().strip()
        assert self.url, log.read_text()
        # Each request takes a new connection, and so may reach any worker.
        limits = httpx2.Limits(max_keepalive_connections=0)
        http = httpx2.Client(base_url=self.url, limits=limits, timeout=120, trust_env=False)
        self.api = Api(http, settings.api_key)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.communicate(timeout=120)

    def logged(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if "--multiprocessing-fork" in _arguments(child)]


def _arguments(process):
    with suppress(psutil.Error):
        return process.cmdline()
    return []


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Line:
    """Relays TCP to the real Neo4j. `state` is "up", "down" (it hangs up) or "frozen"."""

    def __init__(self, uri):
        self.state = "up"
        self._target = (urlsplit(uri).hostname, urlsplit(uri).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.uri = f"bolt://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.state = "down"
        self._listener.close()

    @contextmanager
    def being(self, state, service):
        self.state = state
        try:
            yield
        finally:
            self.state = "up"
            eventually(lambda: service.source_reachable)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=(near,), daemon=True).start()

    def _relay(self, near):
        with suppress(OSError), near, socket.create_connection(self._target) as far:
            while self.state != "down":
                ready, _, _ = select.select([near, far], [], [], 0.05)
                eventually(lambda: self.state != "frozen", seconds=600)
                for end in ready:
                    if self.state == "down" or not (data := end.recv(65536)):
                        return
                    (far if end is near else near).sendall(data)
