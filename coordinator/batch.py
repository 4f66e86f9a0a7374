"""A batch: many questions, about any repositories, answered in the order that costs least."""

import os
import pickle
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, structs

from coordinator.cluster.executors.choice import wants_ray_for_batch, worker_count
from coordinator.ranking.rerank import open_reranker
from coordinator.ranking.rerank.prompt import Prompted, Shortlist
from coordinator.result import Result
from coordinator.session import Coordinator
from coordinator.settings import Progress, Question, Reading, Settings
from domain_workers.actor import Service
from io_bounded.errors import WherefixError
from io_bounded.snapshot.repository import Repository

_DIED_TWICE = "two workers died on this question: check the machine's memory"


class Job(Struct, frozen=True):
    repo: Path
    question: Question


class Outcome(Struct, frozen=True):
    """A result or an error, which never stops the batch."""

    result: Result | None  # without its skipped files
    error: str  # one line, where there is no result
    seconds: float
    shortlist: Shortlist | None = None  # if the question asked for it, and a model could help


class Consulted(NamedTuple):
    reading: Reading | str  # or a warning
    seconds: float


def _attempt(coordinator: Coordinator, job: Job) -> Outcome:
    start = time.perf_counter()
    result, shortlist, error = None, None, ""
    try:
        answer = coordinator.locate(job.repo, job.question)
        result = structs.replace(answer.result, skipped=[])
        is_worth_asking = result.verdict and not result.verdict.weak and len(answer.ranking) > 1
        if is_worth_asking and result.gate.decision == "disagree":
            shortlist = answer.shortlist
    except WherefixError as expected:
        error = str(expected)
    except Exception as bug:
        error = " ".join(f"unexpected {type(bug).__name__}, a bug in wherefix: {bug}".split())
    return Outcome(result, error, time.perf_counter() - start, shortlist)


def locate_all(
    settings: Settings, jobs: Sequence[Job], progress: Progress | None = None
) -> Iterator[tuple[int, Outcome]]:
    """Each job's place in `jobs` with its outcome, as they finish. A bad job does not stop the rest."""
    if (reranker := open_reranker(settings)) is None:
        yield from _locate_all(settings, jobs, progress)
        return
    # The calls go on while the other jobs are located. Those in doubt then run again, with the replies.
    plain, doubted = structs.replace(settings, reranker=None), {}
    with calls_to(reranker.consult, reranker.model.in_flight) as call:
        for place, outcome in _locate_all(plain, [for_shortlist(job, settings) for job in jobs], progress):
            if outcome.shortlist is None:
                yield place, outcome
            else:
                doubted[place] = outcome, call(outcome.shortlist)
        first = [(jobs[place], outcome, reply.result()) for place, (outcome, reply) in doubted.items()]
    places = list(doubted)
    yield from ((places[number], outcome) for number, outcome in with_readings(plain, first, progress))


def for_shortlist(job: Job, settings: Settings) -> Job:
    return Job(job.repo, structs.replace(job.question, shortlist_tokens=settings.reranker_tokens))


@contextmanager
def calls_to(
    ask: Callable[[Prompted], Reading | str], in_flight: int
) -> Iterator[Callable[[Prompted], Future[Consulted]]]:
    def timed(question: Prompted) -> Consulted:
        start = time.perf_counter()
        return Consulted(ask(question), time.perf_counter() - start)

    threads = ThreadPoolExecutor(in_flight)
    try:
        yield lambda question: threads.submit(timed, question)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def with_readings(
    settings: Settings, first: Sequence[tuple[Job, Outcome, Consulted]], progress: Progress | None
) -> Iterator[tuple[int, Outcome]]:
    """Each job's place with its outcome after the call. Where that failed, the first outcome stands."""
    places, jobs = [], []
    for place, (job, outcome, (reading, _)) in enumerate(first):
        if isinstance(reading, Reading) and reading.trust.weight > 0:
            places.append(place)
            jobs.append(Job(job.repo, structs.replace(job.question, reading=reading)))
        else:
            if outcome.result and isinstance(reading, str):
                outcome.result.warnings.append(reading)
            yield place, outcome
    yield from ((places[number], outcome) for number, outcome in _locate_all(settings, jobs, progress))


def _locate_all(
    settings: Settings, jobs: Sequence[Job], progress: Progress | None
) -> Iterator[tuple[int, Outcome]]:
    if not jobs:
        return
    if len({(job.repo, job.question.rev) for job in jobs}) > 1:
        settings = structs.replace(settings, keep_indexes=False)
    report: Progress = progress or (lambda *_: None)
    report("locating", 0, len(jobs))
    if settings.ray_address is None and wants_ray_for_batch(settings, len(jobs)):
        from coordinator.cluster.batches import share_out

        serve = partial(_serve, structs.replace(settings, executor="local", workers=1), Path.cwd())
        outcomes = share_out(serve, worker_count(settings), jobs, runs_of(jobs))
    else:
        outcomes = _in_turn(settings, jobs)
    with closing(outcomes):
        for done, (place, outcome) in enumerate(outcomes, 1):
            report("locating", done, len(jobs))
            yield place, outcome or Outcome(None, _DIED_TWICE, 0.0)


def _in_turn(settings: Settings, jobs: Sequence[Job]) -> Generator[tuple[int, Outcome], None, None]:
    with closing(Coordinator(settings)) as coordinator:
        coordinator.indexer.start_ray()  # an unreachable cluster is the batch's error, not each job's
        for run in runs_of(jobs):
            for place in run:
                yield place, _attempt(coordinator, jobs[place])


def _serve(settings: Settings, folder: Path) -> Service:
    os.chdir(folder)  # paths in jobs may be relative; a worker's import path has no relative entry
    coordinator = Coordinator(settings)
    return lambda message: pickle.dumps(_attempt(coordinator, pickle.loads(message)))


def runs_of(jobs: Sequence[Job]) -> list[list[int]]:
    """The places of each repository's jobs, oldest revision first, so that few blobs change between two."""
    places = defaultdict(list)
    for place, job in enumerate(jobs):
        places[job.repo].append(place)
    return [_by_commit_time(repo, run, jobs) for repo, run in places.items()]


def _by_commit_time(repo: Path, places: list[int], jobs: Sequence[Job]) -> list[int]:
    try:
        repository = Repository(repo)
    except WherefixError:
        return places  # each job reports the error in its turn

    def commit_time(place: int) -> int:
        try:
            return repository.commit_time(jobs[place].question.rev or "HEAD")
        except WherefixError:
            return 0

    return sorted(places, key=commit_time)
