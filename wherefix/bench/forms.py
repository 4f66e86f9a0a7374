"""A report as text, or as a page with its plot."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec import structs

from wherefix.bench.comparison import Report, Row
from wherefix.bench.timing import Cost
from wherefix.evaluation.tables import text_table

Table = list[list[str]]  # the first row is the heading


class _Plot(NamedTuple):
    title: str
    stages: list[str]
    bars: list[
        tuple[str, float, list[tuple[float, float]]]
    ]  # label, seconds, and each stage's start and width


def heading(report: Report) -> str:
    runs = f"{report.repeats} run{'s' * (report.repeats > 1)}"
    once = ", but a cluster ran once" if any(row.runs < report.repeats for row in report.rows) else ""
    return (
        f"{report.files:,} files and {report.issues} issues on {report.cores} cores; medians of {runs}{once}"
    )


def finding(report: Report) -> str:
    """Return the result as a sentence: how the quickest set of workers compares with one process."""
    best = max(report.rows[1:], key=lambda row: row.speed_up_with_start_up)
    return (
        f"Counting its start-up of {best.start_up:.1f} s, {best.executor} built the index at "
        f"{best.speed_up_with_start_up:.2f} times the speed of one process, "
        f"and answered a warm query at {best.warm_speed_up:.2f} times that process's speed."
    )


def _stages(costs: Sequence[Cost]) -> list[str]:
    return list(dict.fromkeys(name for cost in costs for name in cost.stages))


def tables(report: Report) -> list[Table]:
    cold = [["cold index, with start-up", "seconds", "start-up", "speed-up"]]
    started = [
        [
            "cold index, without start-up",
            "seconds",
            "speed-up",
            "efficiency",
            "serial share",
            "own CPU",
            "MB moved",
        ]
    ]
    warm = [["warm query", "ms", "speed-up", "requests in turn", "KB moved", "answers"]]
    for row in report.rows:
        seconds = row.cold.seconds
        cold.append(
            [
                row.executor,
                f"{row.start_up + seconds:.1f}",
                f"{row.start_up:.1f} s",
                f"{row.speed_up_with_start_up:.2f}",
            ]
        )
        fractions = (
            row.efficiency,
            1 - row.cold.stages["workers"] / seconds,
            row.cold.coordinator_cpu / seconds,
        )
        times = [f"{seconds:.1f}", f"{row.cold_speed_up:.2f}", *(f"{share:.0%}" for share in fractions)]
        started.append([row.executor, *times, f"{row.cold.bytes_moved / 1e6:.1f}"])
        times = [f"{1000 * row.warm.seconds:.0f}", f"{row.warm_speed_up:.2f}", f"{row.warm.requests:.1f}"]
        same = "identical" if row.identical else "DIFFERENT"
        warm.append([row.executor, *times, f"{row.warm.bytes_moved / 1e3:.0f}", same])
    costs = [row.warm for row in report.rows]
    shares = [["share of a warm query", *(row.executor for row in report.rows)]]
    shares += [
        [name, *(f"{c.stages.get(name, 0) / sum(c.stages.values()):.0%}" for c in costs)]
        for name in _stages(costs)
    ]
    explored = [["files read", "multi-file recall, linear", "by domain", "micro-F1, linear", "by domain"]]
    for budget, *figures in (
        (e.budget, e.linear_recall, e.scoped_recall, e.linear_f1, e.scoped_f1) for e in report.exploration
    ):
        explored.append([str(budget), *("-" if figure is None else f"{figure:.1f}" for figure in figures)])
    timed = [cold, started, warm, shares]
    return [*timed, explored] if report.exploration else timed


def report_text(report: Report) -> str:
    return "\n\n".join([finding(report), heading(report), *map(text_table, tables(report))]) + "\n"


def _plot(title: str, labels: Sequence[str], costs: Sequence[Cost]) -> _Plot:
    """Lengths are percentages of the longest bar."""
    stages, longest, bars = _stages(costs), max(sum(cost.stages.values()) for cost in costs), []
    for label, cost in zip(labels, costs, strict=True):
        widths = [100 * cost.stages.get(name, 0) / longest for name in stages]
        bars.append(
            (label, sum(cost.stages.values()), list(zip(accumulate([0.0, *widths]), widths, strict=False)))
        )
    return _Plot(title, stages, bars)


def _with_start_up(row: Row) -> Cost:
    stages = {"start-up": row.start_up} | row.cold.stages
    return structs.replace(row.cold, seconds=row.start_up + row.cold.seconds, stages=stages)


def report_page(report: Report, project: str) -> str:
    from wherefix.render.page.templates import fill

    labels = [row.executor for row in report.rows]
    plots = [
        _plot("Cold index, with start-up", labels, list(map(_with_start_up, report.rows))),
        _plot("Warm query", labels, [row.warm for row in report.rows]),
    ]
    return fill(
        __package__,
        "page",
        project=project,
        finding=finding(report),
        heading=heading(report),
        plots=plots,
        tables=tables(report),
    )
