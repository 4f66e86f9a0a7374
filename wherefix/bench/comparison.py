"""Executors side by side. As JSON, a report is the output of `bench`."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from msgspec import Struct, structs

from coordinator.cluster.executors import has_ray
from coordinator.cluster.executors.cores import usable_cores
from coordinator.settings import Progress, Settings
from wherefix.bench.exploration import Exploration
from wherefix.bench.timing import Cost, Run, median_cost, time_run


class Row(Struct, frozen=True):
    executor: str
    workers: int
    runs: int
    start_up: float  # seconds to start the workers
    first_answer: float  # seconds from an empty cache, with the start-up
    first_answer_speed_up: float  # on the first row
    outlining: Cost | None  # of the median later query that needed outlines; none if no query did
    cold: Cost  # of the whole index, once the workers have started
    warm: Cost
    workers_share: float  # of the warm queries' time, spent inside requests
    speed_up_with_start_up: float  # of the cold index, on the first row
    cold_speed_up: float  # the same without the start-up
    warm_speed_up: float
    efficiency: float  # the cold speed-up for each worker
    identical: bool  # its answers are the first row's, in every run, before and after the index


class Report(Struct, frozen=True, kw_only=True):
    schema: int = 1
    cores: int
    files: int
    issues: int
    repeats: int
    rows: list[Row]
    exploration: list[Exploration] = []


def executors(settings: Settings, counts: Sequence[int], ray_address: str | None) -> list[Settings]:
    """In process first. Without `counts`, a cluster is taken whole, and one machine from 1 worker to all."""
    cores = usable_cores()
    doubling = sorted({cores, *(1 << power for power in range(cores.bit_length()))})
    if not (counts or ray_address or has_ray()):
        return [structs.replace(settings, executor="local")]
    sizes: Sequence[int | None] = counts or ([None] if ray_address else doubling)
    on_ray = (structs.replace(settings, executor="ray", workers=n, ray_address=ray_address) for n in sizes)
    return [structs.replace(settings, executor="local"), *on_ray]


def compare(
    arms: Sequence[Settings],
    repo: Path,
    rev: str | None,
    issues: Sequence[str],
    repeats: int,
    progress: Progress,
) -> Report:
    """The executors take turns, so that a machine that slows down slows them all."""
    runs: list[list[Run]] = [[] for _ in arms]
    for turn in range(repeats * len(arms)):
        progress("timing", turn, repeats * len(arms))
        settings, own = arms[turn % len(arms)], runs[turn % len(arms)]
        if not (own and settings.ray_address):  # a cluster's nodes keep their caches, and are cold only once
            own.append(time_run(settings, repo, rev, issues))
    places = ["cluster" if settings.ray_address else "Ray" for settings in arms]
    rows = [_row(own, runs[0], where) for own, where in zip(runs, places, strict=True)]
    files = sum(domain.files for domain in runs[0][0].answers[0].domains)
    return Report(cores=usable_cores(), files=files, issues=len(issues), repeats=repeats, rows=rows)


def _row(runs: Sequence[Run], baseline: Sequence[Run], where: str) -> Row:
    workers, (start_up, cold, warm) = runs[0].workers, _medians(runs)
    first_start_up, first_cold, first_warm = _medians(baseline)
    cold_speed_up = first_cold.seconds / cold.seconds
    first_answer = median(run.first_answer for run in runs)
    outlining = [median_cost(run.outlining) for run in runs if run.outlining]
    return Row(
        executor=f"{where}, {workers} worker{'s' * (workers > 1)}" if workers else "in process",
        workers=workers,
        runs=len(runs),
        start_up=start_up,
        first_answer=first_answer,
        first_answer_speed_up=median(run.first_answer for run in baseline) / first_answer,
        outlining=median_cost(outlining) if outlining else None,
        cold=cold,
        warm=warm,
        workers_share=median(map(_workers_share, runs)),
        speed_up_with_start_up=(first_start_up + first_cold.seconds) / (start_up + cold.seconds),
        cold_speed_up=cold_speed_up,
        warm_speed_up=first_warm.seconds / warm.seconds,
        efficiency=cold_speed_up / max(workers, 1),
        identical=all(run.early_answers == run.answers == baseline[0].answers for run in runs),
    )


def _workers_share(run: Run) -> float:
    return sum(cost.worker_seconds for cost in run.warm) / sum(cost.seconds for cost in run.warm)


def _medians(runs: Sequence[Run]) -> tuple[float, Cost, Cost]:
    """Return the start-up's seconds, the cold index and the warm query."""
    start_up = median(run.start_up for run in runs)
    warm = median_cost([median_cost(run.warm) for run in runs])
    return start_up, median_cost([run.cold for run in runs]), warm
