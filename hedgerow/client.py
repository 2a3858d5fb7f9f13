"""The `Hedgerow` class: every operation, on one deployment."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from hedgerow.cypher.database import Database
from hedgerow.cypher.models import list_models
from hedgerow.cypher.store import read_state
from hedgerow.schema.progress import Progress, silent
from hedgerow.schema.requests import Filter
from hedgerow.schema.results import ModelInfo
from hedgerow.services.answers import Answers
from hedgerow.services.recording import Recorder
from hedgerow.settings import Settings
from hedgerow.view.live import LiveView
from hedgerow.view.view import View

# Jobs are imported where they are used: answering must not wait for torch or the parsers.
if TYPE_CHECKING:
    import polars as pl
    from torch_geometric.data import HeteroData

    from hedgerow.cypher.analysis import Rows
    from hedgerow.jobs.exporting import Exported
    from hedgerow.jobs.linking import LinkReport
    from hedgerow.jobs.loading import LoadReport
    from hedgerow.jobs.measuring import Evaluation
    from hedgerow.jobs.nightly import NightlyReport
    from hedgerow.jobs.training import TrainReport
    from hedgerow.jobs.undoing import Load, UndoReport
    from hedgerow.loaders.files import Source
    from hedgerow.recommender.caching.simulation import Simulation


class Hedgerow(Answers, Recorder):
    """Connects on first use. Every answer reflects every write that was finished before it."""

    def __init__(self, settings: Settings | None = None, *, progress: Progress = silent) -> None:
        Answers.__init__(self, self._fresh_view)
        Recorder.__init__(self, self._live_view)
        self.settings = settings or Settings.from_environment()
        self._progress = progress
        self._opening = threading.RLock()
        self._database: Database | None = None
        self._live: LiveView | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """The local server stays up."""
        try:
            if self._live:
                self._live.save()
        finally:
            if self._database:
                self._database.close()
            self._database = self._live = None

    def load(
        self,
        kind: str,
        *sources: Source,
        skip_bad: bool = False,
        dry_run: bool = False,
        user: str | None = None,
        item_kind: str | None = None,
        **read_options: Any,
    ) -> LoadReport:
        """Load `papers`, `citations`, `interactions`, `items` or `users`: paths or frames."""
        from hedgerow.jobs.loading import load
        from hedgerow.loaders.files import ReadOptions

        return load(
            lambda: self._connect(create=not dry_run),
            kind,
            sources,
            ReadOptions(**read_options),
            skip_bad=skip_bad,
            dry_run=dry_run,
            user=user,
            item_kind=item_kind,
            progress=self._progress,
        )

    def loads(self) -> list[Load]:
        """The loads so far, oldest first."""
        from hedgerow.jobs.undoing import list_loads

        read_state(self._connect())
        return list_loads(self._connect())

    def undo(self, load: int | None = None) -> UndoReport:
        """Take back a load, by default the latest."""
        from hedgerow.jobs.undoing import undo_load

        return undo_load(self._connect(), load, self._progress)

    def link(self, *, rule: str | None = None, budget: int | None = None) -> LinkReport:
        """Write keywords, KTA weights and predicted links."""
        from hedgerow.jobs.linking import link

        return link(self._connect(), rule=rule, budget=budget, progress=self._progress)

    def train(self, *, force: bool = False, **recipe: Any) -> TrainReport:
        """Train, check and publish. A rejection is an `outcome`, not an exception."""
        from hedgerow.jobs.recipe import Recipe
        from hedgerow.jobs.training import train

        return train(self._connect(), Recipe(**recipe), force, self._progress)

    def nightly(
        self,
        loads: Sequence[tuple[str, Source]] = (),
        *,
        skip_bad: bool = False,
        read_options: Mapping[str, Any] | None = None,
        **recipe: Any,
    ) -> NightlyReport:
        """Run these loads, each a kind and a source; then link and train if anything changed."""
        from hedgerow.jobs.nightly import nightly
        from hedgerow.jobs.recipe import Recipe
        from hedgerow.loaders.files import ReadOptions

        options = ReadOptions(**read_options or {})
        return nightly(self._connect(), loads, options, skip_bad, Recipe(**recipe), self._progress)

    def models(self) -> list[ModelInfo]:
        """The kept versions, newest first. This works even if the published one is damaged."""
        database = self._connect()
        return [model.info for model in list_models(database, read_state(database).model)]

    def rollback(self, version: int | None = None) -> int:
        """Publish a kept version again, by default the previous one. Returns its number."""
        from hedgerow.jobs.publishing import roll_back

        return roll_back(self._connect(), version, self._progress)

    def evaluate(
        self,
        source: Source | None = None,
        test: Source | None = None,
        *,
        skip_bad: bool = False,
        read_options: Mapping[str, Any] | None = None,
        **recipe: Any,
    ) -> Evaluation:
        """Accuracy at 20 on a file, or else on the stored events. Publishes nothing."""
        from hedgerow.jobs.measuring import evaluate_files, evaluate_stored
        from hedgerow.jobs.recipe import Recipe
        from hedgerow.loaders.files import ReadOptions

        if source is None and test is None:
            return evaluate_stored(self._connect(), Recipe(**recipe), self._progress)
        options = ReadOptions(**read_options or {})
        return evaluate_files(source, test, options, skip_bad, Recipe(**recipe), self._progress)

    def simulate_cache(
        self,
        source: Source,
        capacities: Sequence[int],
        *,
        skip_bad: bool = False,
        read_options: Mapping[str, Any] | None = None,
        **durations: timedelta | None,
    ) -> Simulation:
        """Replay a request log. The durations are `refresh`, `warmup`, `until` and `retrain`."""
        from hedgerow.jobs.measuring import simulate_cache
        from hedgerow.loaders.files import ReadOptions

        options = ReadOptions(**read_options or {})
        return simulate_cache(source, capacities, options, skip_bad, self._progress, **durations)

    def recommend_all(self, *, first: int = 10, filter: Filter | None = None) -> pl.DataFrame:
        """Every user's list, as rows of `user`, `rank`, `item`, `score` and `strategy`."""
        from hedgerow.jobs.exporting import recommend_all

        return recommend_all(self._view(), first, filter or Filter(), self._progress)

    def export(self, folder: str | Path, *, cell: str | None = None) -> Exported:
        """Write a snapshot for an edge node: of everything, or with one cell's users only."""
        from hedgerow.jobs.exporting import export_snapshot

        return export_snapshot(self._connect(), Path(folder), cell)

    def cypher(
        self, query: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> Rows:
        """Run a read-only query, or a named one."""
        from hedgerow.cypher.analysis import run_query

        return run_query(self._connect(), query, dict(parameters or {}), timeout)

    def hetero_data(self) -> HeteroData:
        """Users, items and cells with their relationships and embeddings, for PyG."""
        from hedgerow.jobs.geometric import hetero_data

        return hetero_data(self._view(), self._connect())

    @property
    def target(self) -> str:
        """The database that this object reads and writes, in words."""
        return self._connect().target

    def _connect(self, *, create: bool = False) -> Database:
        with self._opening:
            self._database = self._database or Database(self.settings, create=create)
        self._database.revive()
        return self._database

    def _live_view(self) -> LiveView:
        with self._opening:
            if self._live is None:
                self._live = LiveView(self._connect())
            else:
                self._connect()
                self._live.refresh()
                self._live.save()
            return self._live

    def _fresh_view(self) -> View:
        return self._live_view().view
