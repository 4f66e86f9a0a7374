"""The pool: the workers of an executor, which shard each one holds, and the ways to ask them."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from msgspec import structs

from coordinator.cluster.executors import Executor, WorkerLost
from coordinator.cluster.shards import Plan
from coordinator.settings import Progress
from domain_workers.arrays import Ints, Mask
from domain_workers.index.analysis import Structure
from domain_workers.index.shard import MAX_SHARD_FILES
from domain_workers.protocol import (
    AboutFiles,
    Analyse,
    Analysed,
    File,
    FindFiles,
    FindHolders,
    GetStructures,
    Loaded,
    Request,
    Shard,
    Source,
)
from domain_workers.query import Totals

Reply = TypeVar("Reply")

_FILES_PER_BATCH = 200  # that a worker analyses for one request, which bounds its memory and the message


@dataclass(frozen=True)
class Held:
    worker: int
    shard: Shard
    loaded: Loaded


class Holders(NamedTuple):
    """The files, tests apart, that hold some rare keys. The hits are sorted by key and then by file."""

    counts: Ints  # [key, 2]: how many files hold it, and how many of those are source
    key_ids: Ints  # [hit]
    files: Ints  # [hit], as the plan numbers them
    in_source: Mask  # [hit]


class WorkerPool:
    plan: Plan  # the one that was last loaded

    def __init__(self, executor: Executor) -> None:
        self.executor = executor
        self.held: dict[str, Held] = {}  # by shard
        self.source: Source | None = None  # where the workers were last told to read
        self.lost: list[Shard] = []  # of the current plan
        self.loads = 0  # shards that the last loading had to build or open
        self.built = 0  # those of them that the cache did not hold
        self.read = 0  # files whose words it had to read
        self.outlined = 0  # files that the workers have had to parse, ever
        self.unoutlined: dict[str, str] = {}  # by path: why this query has no outline of a file
        self.cache_trouble = ""  # why this query's outlines could not be cached
        self.fatal: set[File] = set()  # the files whose parsing kills a worker
        self._suspects: set[File] = set()  # a worker died while it analysed these together
        self.seconds: dict[str, float] = defaultdict(float)  # spent waiting for workers, by request
        self.rounds = 0  # requests made in turn; those that go to several workers at once count as one

    def hold(self, worker: int, shard: Shard, loaded: Loaded) -> None:
        self.held[shard.name] = Held(worker, shard, loaded)
        self.read += loaded.read

    def release(self, names: Iterable[str]) -> None:
        for name in list(names):
            del self.held[name]

    def forget(self, worker: int) -> list[Shard]:
        """Replace a lost worker, and return the shards that went with it."""
        self.executor.replace(worker)
        # A shard that was loaded under an earlier plan may have moved in this one's list of files.
        gone = [self.plan.shard_named(name) for name, held in self.held.items() if held.worker == worker]
        self.release(shard.name for shard in gone)
        return gone

    def has(self, path: str) -> bool:
        """Tell whether the file is searched."""
        held = self.held.get(shard.name) if (shard := self.plan.shard_of(path)) else None
        return held is not None and path not in held.loaded.skipped

    def paths(self) -> list[str]:
        """Return those of all the files that are searched, sorted."""
        unsearched = {path for held in self.held.values() for path in held.loaded.skipped}
        unsearched.update(file.path for shard in self.lost for file in self.plan.files_of(shard))
        return [path for path in self.plan.table.paths if path not in unsearched]

    @property
    def totals(self) -> Totals:
        return sum((held.loaded.totals for held in self.held.values()), Totals())

    def holders(self, keys: Ints, limit: int, also_count: Ints | None = None) -> Holders:
        """Find the files that hold each key in the word index, unless over `limit` source files do."""
        counted = (keys if also_count is None else np.concatenate([keys, also_count])).astype(np.uint32)
        counts, hits = np.zeros((len(counted), 2), np.int64), [np.zeros(0, np.int64)]
        shards = self.held if len(counted) else ()
        for names, reply in self.ask_shards(
            shards, lambda names: FindHolders(names, counted, len(keys), limit)
        ):
            counts += reply.counts
            key_ids, places, files, in_source = reply.hits.astype(np.int64).T
            firsts = np.array([self.plan.shard_named(name).first for name in names])
            hits.append(
                key_ids << 33
                | self.plan.survey.members[firsts[places] + files].astype(np.int64) << 1
                | in_source
            )
        joined = np.sort(np.concatenate(hits))
        joined = joined[counts[joined >> 33, 1] <= limit]
        return Holders(counts, joined >> 33, joined >> 1 & 0xFFFFFFFF, (joined & 1).astype(bool))

    def source_holders(self, keys: Sequence[int], limit: int) -> list[list[str]]:
        """Return, for each key, the source files that hold it in the word index. A common key has none."""
        _, key_ids, files, in_source = self.holders(np.array(keys, np.uint32), limit)
        paths: list[list[str]] = [[] for _ in keys]
        for key, file in zip(key_ids[in_source].tolist(), files[in_source].tolist(), strict=True):
            paths[key].append(self.plan.table.paths[file])
        return paths

    def files_holding(self, keys: Iterable[int]) -> list[str]:
        """Return the files that hold all the keys in the word index, sorted. Without keys, that is all."""
        wanted = np.array(sorted(keys), np.uint32)
        replies = self.ask_shards(self.held, lambda shards: FindFiles(shards, wanted))
        return sorted(path for _, paths in replies for path in paths)

    def structures(self, paths: Iterable[str], progress: Progress | None = None) -> dict[str, Structure]:
        """Return the outlines of any number of searched files, sorted by path."""
        wanted, found = sorted(set(paths)), dict[str, Structure]()
        for start in range(0, len(wanted), MAX_SHARD_FILES):
            if progress and start:
                progress("outlining", start, len(wanted))
            batch = wanted[start : start + MAX_SHARD_FILES]
            for asked, reply in self.ask_files(batch, lambda files: GetStructures(files=files)):
                found.update(zip(asked, reply, strict=True))
        return {path: found[path] for path in wanted}

    def outline_all(self, progress: Progress) -> None:
        """Have the analysis of every searched file in its worker's cache."""
        paths = self.paths()
        batches: dict[int, deque[AboutFiles[None]]] = defaultdict(deque)
        for worker, files in self._by_worker(paths).items():
            for start in range(0, len(files), _FILES_PER_BATCH):
                batches[worker].append(Analyse(files=files[start : start + _FILES_PER_BATCH]))
        done = 0
        for _, request, _ in self._answers(batches):
            done += len(request.files)
            progress("outlining", done, len(paths))

    def ask_shards(
        self, shards: Iterable[str], make: Callable[[list[str]], Request[Reply]]
    ) -> list[tuple[list[str], Reply]]:
        """Ask each worker about those of the shards that it holds. Each reply comes with their names."""
        shares = defaultdict(list)
        for name in shards:
            shares[self.held[name].worker].append(name)
        replies = self._ask({worker: make(names) for worker, names in shares.items()})
        return list(zip(shares.values(), replies, strict=True))

    def ask_files(
        self, paths: Iterable[str], make: Callable[[list[File]], AboutFiles[Reply]]
    ) -> list[tuple[list[str], Reply]]:
        """Ask each worker about its share of the files. Each answer comes with its paths."""
        shares = self._by_worker(paths)
        requests = {worker: deque([make(files)]) for worker, files in shares.items()}
        answers = {worker: answer for worker, _, answer in self._answers(requests)}
        return [([file.path for file in files], answers[worker]) for worker, files in shares.items()]

    def ask_living(self, requests: Mapping[int, Request[Reply]]) -> dict[int, Reply]:
        """Return the replies by worker. One that is lost is replaced, and gives no reply."""
        futures = {worker: self.executor.submit(worker, request) for worker, request in requests.items()}
        replies = {}
        for worker, future in futures.items():
            try:
                replies[worker] = future.result()
            except WorkerLost:
                self.forget(worker)
        return replies

    def _by_worker(self, paths: Iterable[str]) -> dict[int, list[File]]:
        shares = defaultdict(list)
        for file in sorted(map(self.plan.file, set(paths)), key=lambda file: (file.shard, file.path)):
            shares[self.held[file.shard].worker].append(file)
        return shares

    def _answers(
        self, queues: Mapping[int, deque[AboutFiles[Reply]]]
    ) -> Iterator[tuple[int, AboutFiles[Reply], Reply]]:
        """Give each worker its requests in turn, with any content that it lacks, and yield the answers.

        The files of a request that has killed a worker first go one by one, which finds any that is to blame.
        """
        running: dict[Future[Analysed[Any]], tuple[int, AboutFiles[Any], bool]] = {}

        def submit(worker: int, request: AboutFiles[Any], is_trial: bool) -> None:
            running[self.executor.submit(worker, request)] = worker, request, is_trial

        def start_next(worker: int) -> None:
            files = queues[worker][0].files
            if suspect := next(filter(self._suspects.__contains__, files), None):
                submit(worker, Analyse(files=[suspect]), is_trial=True)
            else:
                fatal = [file.path for file in files if file in self.fatal]
                submit(worker, structs.replace(queues[worker].popleft(), fatal=fatal), is_trial=False)

        if not queues:
            return
        with self._waiting_for(type(next(iter(queues.values()))[0])):
            for worker in queues:
                start_next(worker)
            while running:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    worker, request, is_trial = running.pop(future)
                    try:
                        reply = future.result()
                    except WorkerLost:
                        self._blame(request.files, is_trial)
                        raise
                    if reply.missing:
                        supplied = request.supplied | self.plan.supply(reply.missing)
                        submit(worker, structs.replace(request, supplied=supplied), is_trial)
                        continue
                    self.outlined += reply.parsed
                    self.cache_trouble = self.cache_trouble or reply.cache_trouble
                    if is_trial:
                        self._suspects.difference_update(request.files)
                    else:
                        self.unoutlined |= reply.unoutlined
                        yield worker, request, cast(Reply, reply.answer)
                    if queues[worker]:
                        start_next(worker)

    def _blame(self, files: list[File], is_trial: bool) -> None:
        if is_trial:
            self._suspects.difference_update(files)
            self.fatal.update(files)
        else:
            self._suspects.update(set(files) - self.fatal)

    def _ask(self, requests: Mapping[int, Request[Reply]]) -> list[Reply]:
        if not requests:
            return []
        with self._waiting_for(type(next(iter(requests.values())))):
            futures = [self.executor.submit(worker, request) for worker, request in requests.items()]
            return [future.result() for future in futures]

    @contextmanager
    def _waiting_for(self, request: type) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.rounds += 1
        self.seconds[request.__name__] += time.perf_counter() - start
