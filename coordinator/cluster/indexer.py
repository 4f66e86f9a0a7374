"""The indexer has a snapshot indexed and held by workers that stay warm, and replaces those that are lost."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from coordinator.cluster.configuration import ConfigSource
from coordinator.cluster.executors import WorkerLost
from coordinator.cluster.executors.choice import LocalExecutor, start_executor, wants_ray
from coordinator.cluster.history import HistoryBuild, history_key
from coordinator.cluster.loading import load
from coordinator.cluster.pool import WorkerPool
from coordinator.cluster.shards import Plan, make_plan
from coordinator.settings import Progress, Settings
from domain_workers.history.commits import CommitRecords
from domain_workers.history.index import HistoryIndex
from domain_workers.index.analysis import analysis_key
from domain_workers.protocol import ReadCommits, Source
from domain_workers.worker import Worker
from io_bounded.cache.space import size_limit, trim
from io_bounded.cache.store import Cache, cache_root, folder_name
from io_bounded.errors import WherefixError
from io_bounded.git.history import NoHistory
from io_bounded.reads import lines_of
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Repository, Snapshot
from partitions.config import idle_globs

T = TypeVar("T")

_MAX_LOSSES = 3  # of one worker, in one query; then the query is what kills it
_RUNS_PER_TRIM = 50  # a warm query only adds a few vectors, and measuring the cache visits all its files


@dataclass(frozen=True)
class Index:
    """A snapshot that is ready to be asked about."""

    plan: Plan
    pool: WorkerPool
    history: HistoryIndex | str  # or why there is none
    warnings: list[str]
    settings: Settings
    _lines: dict[str, list[str]] = field(default_factory=dict)

    def lines(self, path: str) -> list[str]:
        """Read once in a query. A file that was edited while the query ran has none."""
        if path not in self._lines:
            self._lines[path] = []
            with suppress(Unreadable):
                self._lines[path] = lines_of(self.plan.snapshot, path)
        return self._lines[path]

    @cached_property
    def skipped(self) -> dict[str, str]:
        """Every file that is not searched, with the reason."""
        reasons = self.plan.snapshot.skipped | self.plan.survey.skipped
        for held in self.pool.held.values():
            reasons |= held.loaded.skipped
        for shard in self.pool.lost:
            reasons |= dict.fromkeys(self.plan.files_of(shard).paths, "its worker was lost")
        paths = sorted(reasons)
        return dict(zip(paths, map(reasons.__getitem__, paths), strict=True))


class Indexer:
    def __init__(self, settings: Settings, progress: Progress | None = None) -> None:
        self.settings = settings
        self.config = ConfigSource(settings.config)
        self._progress: Progress = progress or (lambda *_: None)
        self._pool: WorkerPool | None = None
        self._repository: tuple[Path, Repository] | None = None
        self._plan: Plan | None = None
        self._history: tuple[str, HistoryIndex] | None = None
        self._commits = CommitRecords({}, {})
        self._runs_until_trim = 0 if settings.encoder else _RUNS_PER_TRIM

    def start_ray(self) -> None:
        """Start the workers ahead of the first query, if they are sure to be Ray's."""
        if self._pool is None and wants_ray(self.settings, 0):
            self._progress("starting workers", 0, 1)
            self._pool = WorkerPool(start_executor(self.settings, True))

    def snapshot(self, path: Path, rev: str | None) -> Snapshot:
        path = path.absolute()
        if self._repository is None or self._repository[0] != path or self._repository[1].is_outdated:
            self._repository = path, Repository(path, self.settings.keep_indexes)
        return self._repository[1].snapshot(rev)

    def run(self, snapshot: Snapshot, work: Callable[[Index], T], present: Snapshot | None = None) -> T:
        """Index the snapshot and do `work`. If a worker is lost on the way, replace it and start again.

        Where the snapshot is only the base of a change, the configuration of the `present` one applies.
        """
        present = present or snapshot
        config = self.config.current(present)
        plan = self._plan = make_plan(snapshot, self._plan, config, self.settings.keep_indexes)
        if present is not snapshot and plan.warnings:
            plan = _with_present_glob_warnings(plan, present)
        limit = size_limit()
        try:
            return self._run_until_done(plan, work)
        finally:
            self._runs_until_trim -= 1
            if self._runs_until_trim <= 0:
                self._runs_until_trim = _RUNS_PER_TRIM
                trim(cache_root(), limit)

    def _run_until_done(self, plan: Plan, work: Callable[[Index], T]) -> T:
        losses: Counter[int] = Counter()  # by worker, since a dead machine takes many with it
        while max(losses.values(), default=0) < _MAX_LOSSES:
            index = self._index(plan)
            try:
                index.pool.open_graphs(plan.snapshot.repository.cache, self.settings.keep_indexes)
                return work(index)
            except WorkerLost as lost:
                losses[lost.worker] += 1
                index.pool.forget(lost.worker)
        raise WherefixError("workers kept dying during the query: check the machines' memory, or run locally")

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.executor.close()

    def _index(self, plan: Plan) -> Index:
        snapshot, keep = plan.snapshot, self.settings.keep_indexes
        root, folder = cache_root(), folder_name(snapshot.repository.common_dir)
        cache, here = Cache(root / folder), Source(folder, str(root), str(snapshot.repository.root))
        pool = self._pool_for(plan, cache)
        history = self._known_history(snapshot, cache, here)
        jobs = history.jobs if isinstance(history, HistoryBuild) else []
        records = self._prepare(pool, plan, here, jobs)
        if isinstance(history, HistoryBuild):
            try:
                history = history.finish(records)
                self._history = history_key(snapshot), history
                if keep:
                    cache.store_index(*self._history)
                    self._runs_until_trim = 0
            except NoHistory as error:
                history = str(error)
        if pool.built or jobs:
            self._runs_until_trim = 0

        troubles = {cache.trouble, *(held.loaded.cache_trouble for held in pool.held.values())} - {""}
        warnings = snapshot.repository.warnings + [
            f"the cache cannot be written ({why}): set WHEREFIX_CACHE" for why in sorted(troubles)[:1]
        ]
        warnings += plan.warnings
        lost = sorted({shard.domain for shard in pool.lost})
        warnings += [f"the domain {name} was not searched in full: its workers kept dying" for name in lost]
        return Index(plan, pool, history, warnings, self.settings)

    def _prepare(
        self, pool: WorkerPool, plan: Plan, here: Source, jobs: list[ReadCommits]
    ) -> list[CommitRecords]:
        keep, executor = self.settings.keep_indexes, pool.executor
        if isinstance(executor, LocalExecutor):
            source = structs.replace(here, in_process=True)
        elif executor.shares_filesystem:
            return load(pool, plan, here, keep, jobs, self._progress)
        else:
            source = Source(here.folder, None, None)
        # No other process has the history to read. That is much waiting for git, so it runs beside the load.
        reader = ThreadPoolExecutor(1)
        try:
            records = reader.map(Worker().handle, jobs)
            load(pool, plan, source, keep, [], self._progress)
            return list(records)
        finally:
            reader.shutdown(cancel_futures=True)

    def _known_history(
        self, snapshot: Snapshot, cache: Cache, here: Source
    ) -> HistoryIndex | HistoryBuild | str:
        if "history" in self.settings.without:
            return "switched off"
        try:
            key = history_key(snapshot)
            if self._history is None or self._history[0] != key:
                if (stored := cache.load_index(key, HistoryIndex)) is None:
                    build = HistoryBuild(snapshot, cache, here, self._commits)
                    self._commits = build.records
                    return build
                self._history = key, stored
        except NoHistory as error:
            return str(error)
        return self._history[1]

    def _pool_for(self, plan: Plan, cache: Cache) -> WorkerPool:
        """Once Ray is running it stays, since only its start is costly."""
        pool = self._pool
        if pool is not None and not isinstance(pool.executor, LocalExecutor):
            return pool
        on_ray = wants_ray(self.settings, 0)
        if not on_ray and wants_ray(self.settings, len(plan.table.paths)):
            held = {held.shard.key for held in pool.held.values()} if pool else set()
            cold = [
                shard for shard in plan.shards if shard.key not in held and not cache.has_index(shard.key)
            ]
            unknown = 0
            for files in map(plan.files_of, cold):
                keys = list(map(analysis_key, files.paths, files.blobs))
                unknown += len(keys) - cache.count_records(keys)
                if on_ray := wants_ray(self.settings, unknown):
                    break
        if pool is None or on_ray:
            self._progress("starting workers", 0, on_ray)
            pool = self._pool = WorkerPool(start_executor(self.settings, on_ray))
        return pool


def _with_present_glob_warnings(plan: Plan, present: Snapshot) -> Plan:
    """A glob may be meant for files that only the change adds."""
    outdated = idle_globs(plan.config, list(plan.snapshot.blobs))
    others = [warning for warning in plan.warnings if warning not in outdated]
    return replace(plan, warnings=idle_globs(plan.config, list(present.blobs)) + others)
