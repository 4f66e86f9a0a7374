"""The indexer has a snapshot indexed and held by workers that stay warm, and replaces those that are lost."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from coordinator.cluster.configuration import ConfigSource
from coordinator.cluster.executors import WorkerLost
from coordinator.cluster.executors.choice import LocalExecutor, start_executor, wants_ray
from coordinator.cluster.history import HistoryBuild, history_key, patch_jobs
from coordinator.cluster.loading import load
from coordinator.cluster.pool import WorkerPool
from coordinator.cluster.shards import Plan, make_plan
from coordinator.settings import Progress, Settings
from domain_workers.history.commits import CommitRecords
from domain_workers.history.index import HistoryIndex
from domain_workers.index.analysis import analysis_key
from domain_workers.protocol import ReadCommits, Source
from domain_workers.worker import Worker
from domain_workers.worker.loading import latest_key
from io_bounded.cache.space import size_limit, trim
from io_bounded.cache.store import RECORDS_FILE, Cache, cache_root, folder_name
from io_bounded.errors import WherefixError
from io_bounded.git.history import NoHistory
from io_bounded.reads import lines_of
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Repository, Snapshot
from partitions.config import idle_globs

T = TypeVar("T")

_MAX_LOSSES = 3  # of one worker, in one query; then the query is what kills it
_MAX_FATAL_FILES = 8  # in one query; with more, it is not the files that kill the workers
_WORDS_SHARE = 0.25  # of the time that outlining a file takes, which reading its words does
_RUNS_PER_TRIM = 50  # a warm query only adds a few vectors, and measuring the cache visits all its files
_GROWTH_PER_TRIM = 256  # the cache is also measured when a repository's records grow by its cap over this


@dataclass(frozen=True)
class Index:
    """A snapshot that is ready to be asked about."""

    plan: Plan
    pool: WorkerPool
    history: HistoryIndex | str  # or why there is none
    warnings: list[str]
    settings: Settings
    progress: Progress  # for long work; it may raise to stop that work
    _lines: dict[str, list[str]] = field(default_factory=dict)

    def lines(self, path: str) -> list[str]:
        """Read once in a query. A file that was edited while the query ran has none."""
        if path not in self._lines:
            self._lines[path] = []
            with suppress(Unreadable):
                self._lines[path] = lines_of(self.plan.snapshot, path)
        return self._lines[path]

    def all_warnings(self) -> list[str]:
        """Return `warnings`, and those that follow from what the workers have done so far."""
        pool, cache = self.pool, self.plan.snapshot.repository.cache
        troubles = {cache.trouble, pool.cache_trouble, *(h.loaded.cache_trouble for h in pool.held.values())}
        unwritable = sorted(troubles - {""})[:1]
        return [
            *self.warnings,
            *(f"the cache cannot be written ({why}): set WHEREFIX_CACHE" for why in unwritable),
            *(f"{path} was not outlined: {why}" for path, why in sorted(pool.unoutlined.items())),
        ]

    @cached_property
    def skipped(self) -> dict[str, str]:
        """Every file that is not searched, with the reason."""
        reasons = self.plan.snapshot.skipped | self.plan.survey.skipped
        for held in self.pool.held.values():
            reasons |= held.loaded.skipped
        for shard in self.pool.lost:
            reasons |= {file.path: "its worker was lost" for file in self.plan.files_of(shard)}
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
        limit, cache = size_limit(), snapshot.repository.cache
        # Most queries add a few outlines and patches. The size of their file counts those of every process.
        step = limit // _GROWTH_PER_TRIM or 1
        steps_before = _records_size(cache) // step
        try:
            return self._run_until_done(plan, work)
        finally:
            self._runs_until_trim -= 1
            if self._runs_until_trim <= 0 or _records_size(cache) // step > steps_before:
                self._runs_until_trim = _RUNS_PER_TRIM
                trim(cache_root(), limit)

    def prepare(self, snapshot: Snapshot) -> Index:
        """Make ahead of time all that queries would make on demand: outlines, and the history's patches."""
        plan = self._plan = make_plan(
            snapshot, self._plan, self.config.current(snapshot), self.settings.keep_indexes
        )
        if not self._is_on_ray and wants_ray(self.settings, len(plan.table.paths)):
            files = [file for shard in plan.shards for file in plan.files_of(shard)]
            keys = [analysis_key(file.path, file.blob, file.hand_written) for file in files]
            # Binary files never have an analysis, so a cache that holds most of them counts as full.
            unknown = len(keys) - snapshot.repository.cache.count_records(keys)
            self._workers_for(unknown if 2 * unknown > len(keys) else 0)
        return self.run(snapshot, self._make_everything)

    def _make_everything(self, index: Index) -> Index:
        snapshot, history = index.plan.snapshot, index.history
        jobs = [] if isinstance(history, str) else patch_jobs(snapshot, history, _source(snapshot))
        with _reading_beside(lambda: jobs) as reading:
            index.pool.outline_all(self._progress)
            list(reading.result())
        return index

    def _run_until_done(self, plan: Plan, work: Callable[[Index], T]) -> T:
        losses: Counter[int] = Counter()  # by worker, since a dead machine takes many with it
        fatal_files = 0
        while max(losses.values(), default=0) < _MAX_LOSSES:
            index = self._index(plan)
            known_fatal = len(index.pool.fatal)
            try:
                return work(index)
            except WorkerLost as lost:
                losses[lost.worker] += 1
                index.pool.forget(lost.worker)
                if len(index.pool.fatal) > known_fatal and fatal_files < _MAX_FATAL_FILES:
                    fatal_files += 1
                    del losses[lost.worker]  # their cause is found, and will not be parsed again
        raise WherefixError("workers kept dying during the query: check the machines' memory, or run locally")

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.executor.close()

    def _index(self, plan: Plan) -> Index:
        snapshot, keep = plan.snapshot, self.settings.keep_indexes
        cache, here = snapshot.repository.cache, _source(snapshot)
        pool = self._pool_for(plan, cache)
        history = self._known_history(snapshot, cache, here)
        records = self._load(pool, plan, here, history if isinstance(history, HistoryBuild) else None)
        if isinstance(history, HistoryBuild):
            self._commits = history.records
            try:
                history = history.finish(records)
                self._history = history_key(snapshot), history
                if keep:
                    cache.store_index(*self._history)
                    self._runs_until_trim = 0
            except NoHistory as error:
                history = str(error)
        if pool.built or records:
            self._runs_until_trim = 0

        warnings = snapshot.repository.warnings + plan.warnings
        lost = sorted({shard.domain for shard in pool.lost})
        warnings += [f"the domain {name} was not searched in full: its workers kept dying" for name in lost]
        return Index(plan, pool, history, warnings, self.settings, self._progress)

    def _load(
        self, pool: WorkerPool, plan: Plan, here: Source, history: HistoryBuild | None
    ) -> list[CommitRecords]:
        keep, executor = self.settings.keep_indexes, pool.executor
        source = here if executor.shares_filesystem else Source(here.folder, None, None)
        if history is None or (executor.shares_filesystem and not isinstance(executor, LocalExecutor)):
            return load(pool, plan, source, keep, history.jobs if history else [], self._progress)
        with _reading_beside(lambda: history.jobs) as reading:
            load(pool, plan, source, keep, [], self._progress)
            return list(reading.result())

    def _known_history(
        self, snapshot: Snapshot, cache: Cache, here: Source
    ) -> HistoryIndex | HistoryBuild | str:
        if "history" in self.settings.without:
            return "switched off"
        try:
            key = history_key(snapshot)
            if self._history is None or self._history[0] != key:
                if (stored := cache.load_index(key, HistoryIndex)) is None:
                    return HistoryBuild(snapshot, cache, here, self._commits)
                self._history = key, stored
        except NoHistory as error:
            return str(error)
        return self._history[1]

    def _pool_for(self, plan: Plan, cache: Cache) -> WorkerPool:
        """Return the workers. Once Ray is running it stays, since only its start is costly."""
        unread = 0
        if not self._is_on_ray and wants_ray(self.settings, len(plan.table.paths) * _WORDS_SHARE):
            held = self._pool.held if self._pool else {}
            known = cache.load_records([latest_key(shard.name) for shard in plan.shards], str)
            new = (one for one in plan.shards if one.name not in held and latest_key(one.name) not in known)
            unread = sum(shard.size for shard in new)
        return self._workers_for(unread * _WORDS_SHARE)

    def _workers_for(self, files_to_analyse: float) -> WorkerPool:
        on_ray = not self._is_on_ray and wants_ray(self.settings, files_to_analyse)
        if self._pool is None or on_ray:
            self._progress("starting workers", 0, on_ray)
            self._pool = WorkerPool(start_executor(self.settings, on_ray))
        return self._pool

    @property
    def _is_on_ray(self) -> bool:
        return self._pool is not None and not isinstance(self._pool.executor, LocalExecutor)


def _source(snapshot: Snapshot) -> Source:
    repository = snapshot.repository
    return Source(folder_name(repository.common_dir), str(cache_root()), str(repository.root))


def _records_size(cache: Cache) -> int:
    try:
        return (cache.folder / RECORDS_FILE).stat().st_size
    except OSError:
        return 0


@contextmanager
def _reading_beside(list_jobs: Callable[[], list[ReadCommits]]) -> Iterator[Future[Iterator[CommitRecords]]]:
    """Read the history in a thread of this process. That is much waiting for git, so other work goes on."""
    reader = ThreadPoolExecutor(1)
    try:
        yield reader.submit(lambda: reader.map(Worker().handle, list_jobs()))
    finally:
        reader.shutdown(cancel_futures=True)


def _with_present_glob_warnings(plan: Plan, present: Snapshot) -> Plan:
    """A glob may be meant for files that only the change adds."""
    outdated = idle_globs(plan.config, list(plan.snapshot.blobs))
    others = [warning for warning in plan.warnings if warning not in outdated]
    return replace(plan, warnings=idle_globs(plan.config, list(present.blobs)) + others)
