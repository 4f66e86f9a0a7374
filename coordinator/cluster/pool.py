"""The pool: the workers of an executor, and which shard each one holds."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from coordinator.cluster.executors import Executor, WorkerLost
from coordinator.cluster.shards import Plan
from domain_workers.index.shard import ShardIndex
from domain_workers.protocol import CopyGraphs, Files, Loaded, Request, Shard
from domain_workers.query import Totals
from io_bounded.cache.store import Cache

Reply = TypeVar("Reply")


@dataclass(frozen=True)
class Held:
    worker: int
    shard: Shard
    loaded: Loaded


class WorkerPool:
    plan: Plan  # the one that was last loaded

    def __init__(self, executor: Executor) -> None:
        self.executor = executor
        self.held: dict[str, Held] = {}  # by shard
        self.graphs: dict[str, ShardIndex] = {}  # by shard: its whole index or only its graph, to read here
        self.lost: list[Shard] = []  # of the current plan
        self.loads = 0  # shards that the last loading had to build or open
        self.built = 0  # those of them that the cache did not hold
        self.analysed = 0  # blobs that it had to analyse
        self.seconds: dict[str, float] = defaultdict(float)  # spent waiting for workers, by request
        self.rounds = 0  # requests made in turn; those that go to several workers at once count as one

    def hold(self, worker: int, shard: Shard, loaded: Loaded) -> None:
        self.held[shard.name] = Held(worker, shard, loaded)
        self.analysed += loaded.analysed
        if loaded.index is not None:
            self.graphs[shard.name] = loaded.index

    def release(self, names: Iterable[str]) -> None:
        for name in list(names):
            del self.held[name]
            self.graphs.pop(name, None)

    def forget(self, worker: int) -> list[Shard]:
        """Replace a lost worker. Returns the shards that went with it."""
        self.executor.replace(worker)
        gone = [held.shard for held in self.held.values() if held.worker == worker]
        self.release(shard.name for shard in gone)
        return gone

    def open_graphs(self, cache: Cache, keep: bool) -> None:
        """On one machine they are the workers' own files. From a cluster, each is copied once and kept."""
        lacking = []
        for name in sorted(self.held.keys() - self.graphs.keys()):
            held = self.held[name]
            keys = () if held.loaded.provisional else (held.shard.key, f"{held.shard.key}.graph")
            if graph := next(filter(None, (cache.load_index(key, ShardIndex) for key in keys)), None):
                self.graphs[name] = graph
            else:
                lacking.append(name)
        for names, graphs in self.ask_shards(lacking, CopyGraphs):
            for name, graph in zip(names, graphs, strict=True):
                key, is_kept = f"{self.held[name].shard.key}.graph", not self.held[name].loaded.provisional
                stored = keep and is_kept and cache.store_index(key, graph)
                self.graphs[name] = (stored and cache.load_index(key, ShardIndex)) or graph

    def has(self, path: str) -> bool:
        """Whether the file is searched."""
        held = self.held.get(shard.name) if (shard := self.plan.shard_of(path)) else None
        return held is not None and path not in held.loaded.skipped

    def shard_of(self, path: str) -> str:
        shard = self.plan.shard_of(path)
        assert shard is not None, path
        return shard.name

    def paths(self) -> list[str]:
        """Of all the files that are searched, sorted."""
        return sorted(path for graph in self.graphs.values() for path in graph.paths)

    @property
    def totals(self) -> Totals:
        return sum((held.loaded.totals for held in self.held.values()), Totals())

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
        self, paths: Iterable[str], make: Callable[[Files], Request[Reply]]
    ) -> list[tuple[list[str], Reply]]:
        """Each reply comes with its paths, in the order in which the worker was given them."""
        files: Files = defaultdict(list)
        for path in sorted(set(paths)):
            files[self.shard_of(path)].append(path)
        replies = self.ask_shards(files, lambda names: make({name: files[name] for name in names}))
        return [([path for name in names for path in files[name]], reply) for names, reply in replies]

    def ask_living(self, requests: Mapping[int, Request[Reply]]) -> dict[int, Reply]:
        """By worker. One that is lost is replaced, and gives no reply."""
        futures = {worker: self.executor.submit(worker, request) for worker, request in requests.items()}
        replies = {}
        for worker, future in futures.items():
            try:
                replies[worker] = future.result()
            except WorkerLost:
                self.forget(worker)
        return replies

    def _ask(self, requests: Mapping[int, Request[Reply]]) -> list[Reply]:
        start = time.perf_counter()
        futures = [self.executor.submit(worker, request) for worker, request in requests.items()]
        replies = [future.result() for future in futures]
        if requests:
            self.rounds += 1
            self.seconds[type(next(iter(requests.values()))).__name__] += time.perf_counter() - start
        return replies
