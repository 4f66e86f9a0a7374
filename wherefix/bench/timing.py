"""One run: a cold index and some warm queries on one executor, timed by stage."""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

from coordinator.cluster.pool import WorkerPool
from coordinator.result import Result
from coordinator.session import Coordinator
from coordinator.settings import Question, Settings
from domain_workers.protocol import Load

COORDINATOR = "coordinator"
_CACHE = "WHEREFIX_CACHE"


class Cost(Struct, frozen=True):
    seconds: float
    stages: dict[str, float]  # seconds spent waiting for each kind of request, and the rest
    coordinator_cpu: float  # seconds of the calling process, which in process is the worker too
    requests: float  # made in turn
    bytes_moved: float


class Run(NamedTuple):
    workers: int  # 0 in process
    start_up: float
    cold: Cost
    warm: Cost  # of the median query
    answers: list[Result]


def median_cost(costs: Sequence[Cost]) -> Cost:
    """Return the cost of the middle time, or the mean of the middle two, so that its stages add up to it."""
    ordered = sorted(costs, key=lambda cost: cost.seconds)
    middle = ordered[(len(costs) - 1) // 2], ordered[len(costs) // 2]
    stages = dict.fromkeys(name for cost in middle for name in cost.stages)
    return Cost(
        fmean(cost.seconds for cost in middle),
        {name: fmean(cost.stages.get(name, 0.0) for cost in middle) for name in stages},
        fmean(cost.coordinator_cpu for cost in middle),
        fmean(cost.requests for cost in middle),
        fmean(cost.bytes_moved for cost in middle),
    )


@contextmanager
def _empty_cache() -> Iterator[None]:
    """The user's own is neither read nor filled."""
    usual = os.environ.get(_CACHE)
    with tempfile.TemporaryDirectory(prefix="wherefix-bench-") as folder:
        os.environ[_CACHE] = folder
        try:
            yield
        finally:
            del os.environ[_CACHE]
            os.environ.update({} if usual is None else {_CACHE: usual})


def _cpu_seconds() -> float:
    """With those of the git commands that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def time_run(settings: Settings, repo: Path, rev: str | None, issues: Sequence[str]) -> Run:
    clock, questions = time.perf_counter, [Question(issue=issue, rev=rev) for issue in issues]
    with _empty_cache(), closing(Coordinator(settings)) as coordinator:
        indexer, start = coordinator.indexer, clock()
        indexer.start_ray()
        started, cpu = clock(), _cpu_seconds()
        pool = indexer.run(indexer.snapshot(repo, rev), lambda index: index.pool)
        seconds, loading = clock() - started, pool.seconds[Load.__name__]
        stages = {"workers": loading, COORDINATOR: seconds - loading}
        cold = Cost(seconds, stages, _cpu_seconds() - cpu, pool.loads, pool.executor.bytes_moved)

        coordinator.locate(repo, questions[0])  # the first query also builds the tables of paths
        queries = [_time_query(coordinator, pool, repo, question) for question in questions]
        workers = 0 if settings.executor == "local" else len(pool.executor.workers)
    warm = median_cost([cost for cost, _ in queries])
    return Run(workers, started - start, cold, warm, [answer for _, answer in queries])


def _time_query(
    coordinator: Coordinator, pool: WorkerPool, repo: Path, question: Question
) -> tuple[Cost, Result]:
    pool.seconds.clear()
    rounds, moved, cpu, start = pool.rounds, pool.executor.bytes_moved, _cpu_seconds(), time.perf_counter()
    answer = coordinator.locate(repo, question).result
    seconds = time.perf_counter() - start
    waits = {name: own for name, own in pool.seconds.items() if name != Load.__name__}
    stages = waits | {COORDINATOR: seconds - sum(waits.values())}
    requests, bytes_moved = pool.rounds - rounds, pool.executor.bytes_moved - moved
    return Cost(seconds, stages, _cpu_seconds() - cpu, requests, bytes_moved), answer
