"""A workspace: one repository's current snapshot, indexed and held by workers that stay warm."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from coordinator.crew import Crew
from coordinator.executors import WorkerLost
from coordinator.executors.choice import start_executor, wants_ray
from coordinator.executors.local import LocalExecutor
from coordinator.history_loader import HistoryBuild, history_key
from coordinator.plan import Plan, make_plan
from coordinator.settings import Progress, Settings
from domain_workers.analysis import analysis_key
from domain_workers.commits import CommitRecords
from domain_workers.history_index import HistoryIndex
from domain_workers.messages import ReadCommits, Source
from domain_workers.worker import Worker
from io_bounded.cache import Cache, cache_root, folder_name
from io_bounded.cache_space import size_limit, trim
from io_bounded.errors import WherefixError
from io_bounded.history import NoHistory
from io_bounded.repository import Repository
from io_bounded.snapshot import Snapshot

T = TypeVar("T")

_MAX_LOSSES = 3  # of one worker, in one query
_RUNS_PER_TRIM = 50  # a warm query only adds a few vectors, and measuring the cache visits all its files


@dataclass(frozen=True)
class Indexed:
    """A snapshot that is ready to be asked about."""

    plan: Plan
    crew: Crew
    history: HistoryIndex | str  # or why there is none
    warnings: list[str]

    def skipped(self) -> dict[str, str]:
        """Every file that is not searched, with the reason."""
        reasons = self.plan.snapshot.skipped | self.plan.division.layout.skipped
        for held in self.crew.held.values():
            reasons |= held.loaded.skipped
        for shard in self.crew.lost:
            reasons |= dict.fromkeys(shard.paths, "its worker was lost")
        return {path: reasons[path] for path in sorted(reasons)}


class Workspace:
    def __init__(self, settings: Settings, progress: Progress | None = None) -> None:
        self._settings = settings
        self._progress: Progress = progress or (lambda *_: None)
        self._crew: Crew | None = None
        self._repository: tuple[Path, Repository] | None = None
        self._plan: Plan | None = None
        self._history: tuple[str, HistoryIndex] | None = None
        self._commits = CommitRecords({}, {})
        self._runs_until_trim = 0

    def start_ray(self) -> None:
        """Start the workers ahead of the first query, if they are sure to be Ray's."""
        if self._crew is None and wants_ray(self._settings, 0):
            self._progress("starting workers", 0, 1)
            self._crew = Crew(start_executor(self._settings, True))

    def snapshot(self, path: Path, rev: str | None) -> Snapshot:
        path = path.absolute()
        if self._repository is None or self._repository[0] != path or self._repository[1].is_outdated:
            self._repository = path, Repository(path)
        return self._repository[1].snapshot(rev)

    def run(self, snapshot: Snapshot, work: Callable[[Indexed], T]) -> T:
        """Index the snapshot and do `work`. If a worker is lost on the way, replace it and start again."""
        plan = self._plan = make_plan(snapshot, self._plan)
        limit = size_limit()
        try:
            return self._run_until_done(plan, work)
        finally:
            self._runs_until_trim -= 1
            if self._runs_until_trim <= 0:
                self._runs_until_trim = _RUNS_PER_TRIM
                trim(cache_root(), limit)

    def _run_until_done(self, plan: Plan, work: Callable[[Indexed], T]) -> T:
        losses: Counter[int] = Counter()  # by worker, since a dead machine takes many with it
        while max(losses.values(), default=0) < _MAX_LOSSES:
            indexed = self._index(plan)
            try:
                return work(indexed)
            except WorkerLost as lost:
                losses[lost.worker] += 1
                indexed.crew.forget(lost.worker)
        raise WherefixError("workers kept dying during the query: check the machines' memory, or run locally")

    def close(self) -> None:
        crew, self._crew = self._crew, None
        if crew is not None:
            crew.executor.close()

    def _index(self, plan: Plan) -> Indexed:
        snapshot, keep = plan.snapshot, self._settings.keep_indexes
        root, folder = cache_root(), folder_name(snapshot.repository.common_dir)
        cache, here = Cache(root / folder), Source(folder, str(root), str(snapshot.repository.root))
        crew = self._crew_for(plan, cache)
        history = self._known_history(snapshot, cache, here)
        jobs = history.jobs if isinstance(history, HistoryBuild) else []
        records = self._prepare(crew, plan, here, jobs)
        if isinstance(history, HistoryBuild):
            try:
                history = history.finish(records)
                self._history = history_key(snapshot), history
                if keep:
                    cache.store_index(*self._history)
            except NoHistory as error:
                history = str(error)
        if crew.loads or jobs:
            self._runs_until_trim = 0

        troubles = {cache.trouble, *(held.loaded.cache_trouble for held in crew.held.values())} - {""}
        warnings = [
            f"the cache cannot be written ({why}): set WHEREFIX_CACHE" for why in sorted(troubles)[:1]
        ]
        lost = sorted({shard.domain for shard in crew.lost})
        warnings += [f"the domain {name} was not searched in full: its workers kept dying" for name in lost]
        return Indexed(plan, crew, history, warnings)

    def _prepare(self, crew: Crew, plan: Plan, here: Source, jobs: list[ReadCommits]) -> list[CommitRecords]:
        keep, executor = self._settings.keep_indexes, crew.executor
        if executor.shares_filesystem and not isinstance(executor, LocalExecutor):
            return crew.prepare(plan, here, keep, jobs, self._progress)
        # The history is read here. That is mostly waiting for git, so it goes on beside the indexing.
        source = here if executor.shares_filesystem else structs.replace(here, cache_root=None, root=None)
        reader = ThreadPoolExecutor(1)
        try:
            records = reader.map(Worker().handle, jobs)
            crew.prepare(plan, source, keep, [], self._progress)
            return list(records)
        finally:
            reader.shutdown(cancel_futures=True)

    def _known_history(
        self, snapshot: Snapshot, cache: Cache, here: Source
    ) -> HistoryIndex | HistoryBuild | str:
        if "history" in self._settings.without:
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

    def _crew_for(self, plan: Plan, cache: Cache) -> Crew:
        """Once Ray is running it stays, since only its start is costly."""
        crew = self._crew
        if crew is not None and not isinstance(crew.executor, LocalExecutor):
            return crew
        on_ray = wants_ray(self._settings, 0)
        if not on_ray and wants_ray(self._settings, len(plan.division.domain_of)):
            held = {held.shard.key for held in crew.held.values()} if crew else set()
            cold = [
                shard for shard in plan.shards if shard.key not in held and not cache.has_index(shard.key)
            ]
            keys = [key for shard in cold for key in map(analysis_key, shard.paths, shard.blobs)]
            on_ray = wants_ray(self._settings, len(keys) - cache.count_records(keys))
        if crew is None or on_ray:
            self._progress("starting workers", 0, on_ray)
            crew = self._crew = Crew(start_executor(self._settings, on_ray))
        return crew
