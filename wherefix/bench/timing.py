"""One run: a cold index and some warm queries on one executor, timed by stage."""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from msgspec import Struct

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
    warm: Cost  # of the mean query, but for `seconds`, which is the median
    answers: list[Result]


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
        pool.seconds.clear()
        rounds, moved, cpu = pool.rounds, pool.executor.bytes_moved, _cpu_seconds()
        answers, times = [], []
        for question in questions:
            asked = clock()
            answers.append(coordinator.locate(repo, question).result)
            times.append(clock() - asked)
        count, waits = len(times), {name: own for name, own in pool.seconds.items() if name != Load.__name__}
        warm = Cost(
            median(times),
            {
                name: own / count
                for name, own in (waits | {COORDINATOR: sum(times) - sum(waits.values())}).items()
            },
            (_cpu_seconds() - cpu) / count,
            (pool.rounds - rounds) / count,
            (pool.executor.bytes_moved - moved) / count,
        )
        workers = 0 if settings.executor == "local" else len(pool.executor.workers)
    return Run(workers, started - start, cold, warm, answers)
