"""A batch: many questions, about any repositories, answered in the order that costs least."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from msgspec import Struct, structs

from coordinator.query import Coordinator
from coordinator.result import Result
from coordinator.settings import Progress, Question, Settings
from io_bounded.errors import WherefixError
from io_bounded.repository import Repository


class Job(Struct, frozen=True):
    repo: Path
    question: Question


class Outcome(Struct, frozen=True):
    result: Result | None  # without its skipped files
    error: str  # one line, where there is no result
    seconds: float


def locate_all(
    settings: Settings, jobs: Sequence[Job], progress: Progress | None = None
) -> Iterator[tuple[int, Outcome]]:
    """Each job's place in `jobs` with its outcome, as they finish. A bad job does not stop the rest."""
    settings = structs.replace(settings, keep_indexes=False)
    report: Progress = progress or (lambda *_: None)
    report("locating", 0, len(jobs))
    with closing(Coordinator(settings)) as coordinator:
        for done, place in enumerate((place for run in runs_of(jobs) for place in run), 1):
            outcome = attempt(coordinator, jobs[place])
            report("locating", done, len(jobs))
            yield place, outcome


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


def attempt(coordinator: Coordinator, job: Job) -> Outcome:
    start = time.perf_counter()
    result, error = None, ""
    try:
        result = structs.replace(coordinator.locate(job.repo, job.question).result, skipped=[])
    except WherefixError as expected:
        error = str(expected)
    except Exception as bug:
        error = " ".join(f"unexpected {type(bug).__name__}, a bug in wherefix: {bug}".split())
    return Outcome(result, error, time.perf_counter() - start)
