"""Loading: every shard of a plan comes to be held by a worker, which opens it or builds it."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from msgspec import structs

from coordinator.cluster.executors import WorkerLost
from coordinator.cluster.pool import WorkerPool
from coordinator.cluster.shards import Plan
from coordinator.settings import Progress
from domain_workers.history.commits import CommitRecords
from domain_workers.protocol import Load, Open, ReadCommits, Recall, Request, Shard, Source
from io_bounded.errors import WherefixError

Task = Shard | ReadCommits
Homes = Mapping[str, set[int]]  # by shard: the workers whose machine has indexed it before

MAX_DEATHS = 2  # a shard whose indexing has killed this many workers is given up
_JOB_COST = 2000  # reading a part of the history takes about as long as indexing this many files


def load(
    pool: WorkerPool, plan: Plan, source: Source, keep: bool, jobs: Sequence[ReadCommits], progress: Progress
) -> list[CommitRecords]:
    """The history's jobs run in the same queue."""
    start, current = time.perf_counter(), {shard.name: shard.key for shard in plan.shards}
    stale = [n for n, h in pool.held.items() if current.get(n) != h.shard.key or h.loaded.provisional]
    homes = {name: {pool.held[name].worker} for name in stale}
    pool.release(stale)
    wanted = [shard for shard in plan.shards if shard.name not in pool.held]
    pool.plan, pool.lost, pool.read, pool.loads = plan, [], 0, len(wanted)
    pool.unoutlined, pool.cache_trouble = {}, ""
    if wanted and source.root is None:
        homes = _recall(pool, source, wanted) | homes
    if wanted or stale or pool.source != source:
        pool.source = source
        _open(pool, source, wanted, homes)
    unopened = [shard for shard in plan.shards if shard.name not in pool.held]
    pool.built = len(unopened)
    records = _build(pool, source, keep, [*unopened, *jobs], homes if source.root is None else {}, progress)
    pool.seconds[Load.__name__] += time.perf_counter() - start
    return records


def _recall(pool: WorkerPool, source: Source, shards: list[Shard]) -> dict[str, set[int]]:
    request, homes = Recall(source, [shard.name for shard in shards]), defaultdict(set)
    for worker, names in pool.ask_living(dict.fromkeys(pool.executor.workers, request)).items():
        for name in names:
            homes[name].add(worker)
    return homes


def _open(pool: WorkerPool, source: Source, shards: list[Shard], homes: Homes) -> None:
    """Give each shard, largest first, to the worker with the fewest files, so that they share queries."""
    workers, sizes = pool.executor.workers, _files_held(pool)
    requests = {worker: Open(source, [], []) for worker in workers}
    for name, held in pool.held.items():
        requests[held.worker].kept.append(name)
    for shard in sorted(shards, key=_cost, reverse=True) if workers else ():
        worker = min(homes.get(shard.name, set()).intersection(workers) or workers, key=sizes.__getitem__)
        requests[worker].shards.append(shard)
        sizes[worker] += shard.size
    for worker, opened in pool.ask_living(requests).items():
        for shard in requests[worker].shards:
            if shard.name in opened:
                pool.hold(worker, shard, opened[shard.name])


def _build(
    pool: WorkerPool, source: Source, keep: bool, tasks: list[Task], homes: Homes, progress: Progress
) -> list[CommitRecords]:
    """Give each task, costliest first, to the next free worker, so that workers finish together."""
    executor, queue = pool.executor, deque(sorted(tasks, key=_cost, reverse=True))
    total, done = sum(map(_cost, tasks)), 0
    running: dict[Future[Any], tuple[int, Task, Request[Any]]] = {}
    deaths: Counter[str] = Counter()
    records = []

    def start(worker: int, task: Task, request: Request[Any] | None = None) -> None:
        if isinstance(task, Shard):
            request = request or Load(source, task, pool.plan.files_of(task), keep)
        else:
            request = task
        running[executor.submit(worker, request)] = worker, task, request

    while queue or running:
        progress("indexing", done, total)
        if not executor.workers:
            raise WherefixError("every worker was lost: check the machines' memory, or run locally")
        idle = set(executor.workers) - {worker for worker, _, _ in running.values()}
        for worker in sorted(sorted(idle), key=_files_held(pool).__getitem__) if len(idle) > 1 else idle:
            if task := _take(queue, worker, homes, executor.workers):
                start(worker, task)
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            worker, task, request = running.pop(future)
            try:
                reply = future.result()
            except WorkerLost:
                gone = pool.forget(worker)
                queue += gone
                total += sum(map(_cost, gone))
                name = task.name if isinstance(task, Shard) else task.commits[0]
                deaths[name] += 1
                if worker not in executor.workers:  # its machine is to blame, not the task
                    deaths[name] -= 1
                    queue.appendleft(task)
                elif deaths[name] < MAX_DEATHS:
                    start(worker, task)  # any other worker may have died unnoticed with this one
                elif isinstance(task, Shard):
                    pool.lost.append(task)
                continue
            if isinstance(task, ReadCommits):
                records.append(reply)
            elif isinstance(request, Load) and reply.missing:
                # A node that loses its earlier index meanwhile asks for more, and still needs what it got.
                supplied = request.supplied | pool.plan.supply(reply.missing)
                start(worker, task, structs.replace(request, supplied=supplied))
                continue
            else:
                pool.hold(worker, task, reply)
            done += _cost(task)
    progress("indexing", total, total)
    return records


def _cost(task: Task) -> int:
    return task.size if isinstance(task, Shard) else _JOB_COST


def _files_held(pool: WorkerPool) -> Counter[int]:
    sizes: Counter[int] = Counter()
    for held in pool.held.values():
        sizes[held.worker] += held.shard.size
    return sizes


def _take(queue: deque[Task], worker: int, homes: Homes, living: list[int]) -> Task | None:
    """A shard waits for a machine that has indexed it before, since any other must read all its files."""
    for place, task in enumerate(queue):
        home = homes.get(task.name, set()) if isinstance(task, Shard) else set()
        if worker in home or home.isdisjoint(living):
            del queue[place]
            return task
    return None
