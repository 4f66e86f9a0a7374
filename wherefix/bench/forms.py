"""A report as text, or as a page with its plot."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec import structs

from wherefix.bench.comparison import Report, Row
from wherefix.bench.exploration import Exploration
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
    runs = f"medians of {report.repeats} runs" if report.repeats > 1 else "one run"
    once = ", but a cluster ran once" if any(row.runs < report.repeats for row in report.rows) else ""
    return f"{report.files:,} files and {report.issues} issues on {report.cores} cores; {runs}{once}"


def finding(report: Report) -> str:
    """Return the result as a sentence: how the quickest set of workers compares with one process."""
    if len(report.rows) == 1:
        return "Ray is not available here, so only one process was timed."
    best = max(report.rows[1:], key=lambda row: row.speed_up_with_start_up)
    return (
        f"On {best.executor}, the index was built at {best.speed_up_with_start_up:.2f} times the speed of "
        f"one process, and the first answer came at {best.first_answer_speed_up:.2f} times. "
        f"Both count a start-up of {best.start_up:.1f} s. A warm query ran at {best.warm_speed_up:.2f} times."
    )


def _stages(costs: Sequence[Cost]) -> list[str]:
    return list(dict.fromkeys(name for cost in costs for name in cost.stages))


def tables(report: Report) -> list[Table]:
    rows = report.rows
    found = [
        _first_answer_table(rows),
        _outlining_table(rows),
        _index_with_start_up_table(rows),
        _index_table(rows),
        _warm_table(rows),
        _stages_table(rows),
        _exploration_table(report.exploration),
    ]
    return [table for table in found if len(table) > 1]


def _first_answer_table(rows: Sequence[Row]) -> Table:
    table = [["first answer, with start-up", "seconds", "speed-up"]]
    for row in rows:
        table.append([row.executor, f"{row.first_answer:.1f}", f"{row.first_answer_speed_up:.2f}"])
    return table


def _outlining_table(rows: Sequence[Row]) -> Table:
    table = [["query that needs outlines", "ms", "files outlined"]]
    for row in rows:
        if cost := row.outlining:
            table.append([row.executor, f"{1000 * cost.seconds:.0f}", f"{cost.outlined:.0f}"])
    return table


def _index_with_start_up_table(rows: Sequence[Row]) -> Table:
    table = [["cold index, with start-up", "seconds", "start-up", "speed-up"]]
    for row in rows:
        times = [f"{row.start_up + row.cold.seconds:.1f}", f"{row.start_up:.1f} s"]
        table.append([row.executor, *times, f"{row.speed_up_with_start_up:.2f}"])
    return table


def _index_table(rows: Sequence[Row]) -> Table:
    columns = ["seconds", "speed-up", "efficiency", "serial share", "own CPU", "MB moved"]
    table = [["cold index, without start-up", *columns]]
    for row in rows:
        cost = row.cold
        times = [f"{cost.seconds:.1f}", f"{row.cold_speed_up:.2f}"]
        shares = row.efficiency, 1 - cost.worker_seconds / cost.seconds, cost.coordinator_cpu / cost.seconds
        percentages = [f"{share:.0%}" for share in shares]
        table.append([row.executor, *times, *percentages, f"{cost.bytes_moved / 1e6:.1f}"])
    return table


def _warm_table(rows: Sequence[Row]) -> Table:
    table = [["warm query", "ms", "speed-up", "workers' share", "requests in turn", "KB moved", "answers"]]
    for row in rows:
        times = [f"{1000 * row.warm.seconds:.0f}", f"{row.warm_speed_up:.2f}", f"{row.workers_share:.0%}"]
        traffic = [f"{row.warm.requests:.1f}", f"{row.warm.bytes_moved / 1e3:.0f}"]
        table.append([row.executor, *times, *traffic, "identical" if row.identical else "DIFFERENT"])
    return table


def _stages_table(rows: Sequence[Row]) -> Table:
    costs = [row.warm for row in rows]
    table = [["share of a warm query", *(row.executor for row in rows)]]
    for name in _stages(costs):
        table.append([name, *(f"{cost.stages.get(name, 0) / cost.seconds:.0%}" for cost in costs)])
    return table


def _exploration_table(explorations: Sequence[Exploration]) -> Table:
    table = [["files read", "multi-file recall, linear", "by domain", "micro-F1, linear", "by domain"]]
    for found in explorations:
        figures = found.linear_recall, found.scoped_recall, found.linear_f1, found.scoped_f1
        table.append([str(found.budget), *("-" if figure is None else f"{figure:.1f}" for figure in figures)])
    return table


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
