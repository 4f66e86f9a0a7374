"""One run on one executor, timed by stage: the first answers, the rest of the index, and warm queries."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, TypeVar

from msgspec import Struct, structs

from coordinator.cluster.pool import WorkerPool
from coordinator.result import Result
from coordinator.session import Coordinator
from coordinator.settings import Question, Settings
from domain_workers.protocol import Load

T = TypeVar("T")

COORDINATOR = "coordinator"
WORKERS = "workers"
CACHE_VARIABLE = "WHEREFIX_CACHE"


class Cost(Struct, frozen=True):
    seconds: float
    stages: dict[str, float]  # seconds spent waiting for each kind of request, and the rest
    coordinator_cpu: float  # seconds of the calling process, which in process is the worker too
    requests: float  # made in turn
    bytes_moved: float
    outlined: float = 0  # files that had to be parsed

    @property
    def worker_seconds(self) -> float:
        """Return the time spent inside requests."""
        return sum(seconds for stage, seconds in self.stages.items() if stage != COORDINATOR)


class Run(NamedTuple):
    workers: int  # 0 in process
    start_up: float
    first_answer: float  # seconds from an empty cache, with the start-up
    outlining: list[Cost]  # of each later query that needed outlines, before the index was complete
    cold: Cost  # of the whole index
    warm: list[Cost]  # of each query, once the index is complete
    early_answers: list[Result]  # given before the index was complete
    answers: list[Result]


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """Do the work, and return the seconds that it took with its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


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
        fmean(cost.outlined for cost in middle),
    )


def index_cost(load: Cost, prepare: Cost, early: Sequence[Cost], warm: Sequence[Cost]) -> Cost:
    """Return the cost of the whole index, of which the early queries made a part.

    That part is estimated as what they cost beyond the same queries when warm. A second run from an empty
    cache cannot measure it instead, because a cluster's nodes keep their caches.
    """
    pairs = [(before, after) for before, after in zip(early, warm, strict=True) if before.outlined]

    def total(figure: Callable[[Cost], float]) -> float:
        in_queries = sum(figure(before) - figure(after) for before, after in pairs)
        return figure(load) + figure(prepare) + max(in_queries, 0)

    stages = {
        WORKERS: total(lambda cost: cost.worker_seconds),
        COORDINATOR: load.stages[COORDINATOR] + prepare.stages[COORDINATOR],
    }
    return Cost(
        seconds=sum(stages.values()),
        stages=stages,
        coordinator_cpu=total(lambda cost: cost.coordinator_cpu),
        requests=load.requests + prepare.requests,
        bytes_moved=total(lambda cost: cost.bytes_moved),
        outlined=total(lambda cost: cost.outlined),
    )


@contextmanager
def empty_cache() -> Iterator[Path]:
    """Use a temporary folder as the cache, so that the user's own is neither read nor filled."""
    usual = os.environ.get(CACHE_VARIABLE)
    with tempfile.TemporaryDirectory(prefix="wherefix-bench-") as folder:
        os.environ[CACHE_VARIABLE] = folder
        try:
            yield Path(folder)
        finally:
            del os.environ[CACHE_VARIABLE]
            os.environ.update({} if usual is None else {CACHE_VARIABLE: usual})


def time_run(settings: Settings, repo: Path, rev: str | None, issues: Sequence[str]) -> Run:
    """Answer every issue from an empty cache, complete the index, and answer them all again."""
    questions = [Question(issue=issue, rev=rev) for issue in issues]
    with empty_cache(), closing(Coordinator(settings)) as coordinator:
        indexer = coordinator.indexer
        start_up, _ = timed(indexer.start_ray)
        load, pool = _time_load(coordinator, repo, rev)
        early, early_answers = _time_queries(coordinator, pool, repo, questions)
        prepare, _ = _measure(pool, partial(indexer.prepare, indexer.snapshot(repo, rev)))
        coordinator.locate(repo, questions[0])  # the first query on a new index also opens its parts
        warm, answers = _time_queries(coordinator, pool, repo, questions)
        workers = 0 if settings.executor == "local" else len(pool.executor.workers)
    return Run(
        workers=workers,
        start_up=start_up,
        first_answer=start_up + load.seconds + early[0].seconds,
        outlining=[cost for cost in early[1:] if cost.outlined],
        cold=index_cost(load, prepare, early, warm),
        warm=warm,
        early_answers=early_answers,
        answers=answers,
    )


def _time_load(coordinator: Coordinator, repo: Path, rev: str | None) -> tuple[Cost, WorkerPool]:
    """Time the word index. The pool is new, so all that it has counted belongs to this load."""
    indexer, cpu = coordinator.indexer, _cpu_seconds()
    seconds, pool = timed(lambda: indexer.run(indexer.snapshot(repo, rev), lambda index: index.pool))
    loading = pool.seconds[Load.__name__]
    stages = {WORKERS: loading, COORDINATOR: seconds - loading}
    cost = Cost(seconds, stages, _cpu_seconds() - cpu, pool.loads, pool.executor.bytes_moved, pool.outlined)
    return cost, pool


def _time_queries(
    coordinator: Coordinator, pool: WorkerPool, repo: Path, questions: Sequence[Question]
) -> tuple[list[Cost], list[Result]]:
    costs, results = [], []
    for question in questions:
        cost, answer = _measure(pool, partial(coordinator.locate, repo, question))
        # The shards are loaded by now, so this stage is only the coordinator checking that they are current.
        stages = dict(cost.stages)
        stages[COORDINATOR] += stages.pop(Load.__name__, 0.0)
        costs.append(structs.replace(cost, stages=stages))
        results.append(answer.result)
    return costs, results


def _measure(pool: WorkerPool, work: Callable[[], T]) -> tuple[Cost, T]:
    pool.seconds.clear()
    cpu, rounds, moved, outlined = _cpu_seconds(), pool.rounds, pool.executor.bytes_moved, pool.outlined
    seconds, result = timed(work)
    cost = Cost(
        seconds=seconds,
        stages={**pool.seconds, COORDINATOR: seconds - sum(pool.seconds.values())},
        coordinator_cpu=_cpu_seconds() - cpu,
        requests=pool.rounds - rounds,
        bytes_moved=pool.executor.bytes_moved - moved,
        outlined=pool.outlined - outlined,
    )
    return cost, result


def _cpu_seconds() -> float:
    """Return this process's CPU time, with that of the git commands that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
