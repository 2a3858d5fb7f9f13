"""Keeps a view in step with Neo4j."""

import logging
import shutil
import threading
from contextlib import suppress
from importlib.metadata import version

from filelock import FileLock

from hedgerow.cypher.changes import read_changes
from hedgerow.cypher.database import Database
from hedgerow.cypher.store import read_state
from hedgerow.schema.errors import InputError
from hedgerow.schema.graph import StoreState
from hedgerow.view.build import build_view
from hedgerow.view.changes import apply_changes
from hedgerow.view.snapshot import read_manifest, read_snapshot, write_snapshot
from hedgerow.view.view import View

log = logging.getLogger("hedgerow")


class LiveView:
    """`view` may be read at any time, from any thread."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._applying = threading.Lock()
        self._renewing = threading.Lock()
        self.view = self._current(self._load())

    def catch_up(self) -> View:
        """Apply the live writes so far. This is quick, even while `renew` is at work."""
        with self._applying:
            self.view = self._current(self.view)
            return self.view

    def renew(self) -> bool:
        """Replace the view if a load, a link or a model has outdated it. Returns whether it did."""
        with self._renewing:
            # Taken first, since live writes may carry the view past a state that was read earlier.
            view = self.view
            if _is_base_for(view, read_state(self.database)):
                return False
            view = self._load()
            with self._applying:
                self.view = self._current(view)
            return True

    def refresh(self) -> View:
        """The view as of now."""
        self.renew()
        return self.catch_up()

    def _current(self, view: View) -> View:
        sequence = read_state(self.database).sequence
        if sequence <= view.sequence:
            return view
        changes = read_changes(self.database, view.sequence)
        if view.stored_in and view.histories.with_digests(changes.erased):
            # The disk cache still holds what was erased. Files that are mapped stay readable.
            shutil.rmtree(view.stored_in, ignore_errors=True)
        return apply_changes(view, changes, sequence)

    def _load(self) -> View:
        """From the disk cache, which the processes of one home build once and share."""
        caches = self.database.settings.private_folder("cache")
        folder = caches / version("hedgerow")
        with FileLock(self.database.settings.private_folder("locks") / "cache"):
            state = read_state(self.database)
            with suppress(InputError):
                cached = read_snapshot(folder, read_manifest(folder), trusted=True)
                if _is_base_for(cached, state):
                    return cached
            log.info("Reading the graph from %s.", self.database.target)
            view = build_view(self.database, state)
            for old in caches.iterdir():
                shutil.rmtree(old, ignore_errors=True)
            write_snapshot(view, folder)
            return read_snapshot(folder, read_manifest(folder), trusted=True)


def _is_base_for(view: View, state: StoreState) -> bool:
    """Whether live writes alone can bring the view to this state. A restore can turn time back."""
    same_graph = (view.generation, view.version) == (state.generation, state.model)
    return same_graph and view.sequence <= state.sequence
