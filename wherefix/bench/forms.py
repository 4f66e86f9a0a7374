"""A report as text, or as a page with its plot."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from wherefix.bench.comparison import Report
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
    return (
        f"{report.files:,} files and {report.issues} issues on {report.cores} cores; "
        f"medians of {report.repeats} run{'s' * (report.repeats > 1)}"
    )


def _stages(costs: Sequence[Cost]) -> list[str]:
    return list(dict.fromkeys(name for cost in costs for name in cost.stages))


def tables(report: Report) -> list[Table]:
    cold = [
        ["cold index", "seconds", "speed-up", "efficiency", "serial share", "own CPU", "MB moved", "start-up"]
    ]
    warm = [["warm query", "ms", "speed-up", "requests in turn", "KB moved", "answers"]]
    for row in report.rows:
        serial, cpu = (
            1 - row.cold.stages["workers"] / row.cold.seconds,
            row.cold.coordinator_cpu / row.cold.seconds,
        )
        times = [
            f"{row.cold.seconds:.1f}",
            f"{row.cold_speed_up:.2f}",
            f"{row.efficiency:.0%}",
            f"{serial:.0%}",
        ]
        cold.append(
            [row.executor, *times, f"{cpu:.0%}", f"{row.cold.bytes_moved / 1e6:.1f}", f"{row.start_up:.1f} s"]
        )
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
    return [cold, warm, shares, explored][: 3 + bool(report.exploration)]


def report_text(report: Report) -> str:
    return "\n\n".join([heading(report), *map(text_table, tables(report))]) + "\n"


def _plot(title: str, labels: Sequence[str], costs: Sequence[Cost]) -> _Plot:
    """Lengths are percentages of the longest bar."""
    stages, longest, bars = _stages(costs), max(sum(cost.stages.values()) for cost in costs), []
    for label, cost in zip(labels, costs, strict=True):
        widths = [100 * cost.stages.get(name, 0) / longest for name in stages]
        bars.append(
            (label, sum(cost.stages.values()), list(zip(accumulate([0.0, *widths]), widths, strict=False)))
        )
    return _Plot(title, stages, bars)


def report_page(report: Report, project: str) -> str:
    from wherefix.render.page.templates import fill

    labels = [row.executor for row in report.rows]
    plots = [
        _plot("Cold index", labels, [row.cold for row in report.rows]),
        _plot("Mean warm query", labels, [row.warm for row in report.rows]),
    ]
    return fill(
        __package__, "page", project=project, heading=heading(report), plots=plots, tables=tables(report)
    )
