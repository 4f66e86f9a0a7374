"""The measurements. Installations take turns, so that a machine that slows down slows them all."""

import resource
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.speed.generated import generate
from benchmarks.speed.installation import Installation, Usage
from wherefix.bench.timing import timed

_TWO_WORKERS = ("--executor", "ray", "--workers", "2")


class Comparison(NamedTuple):
    label: str
    measured: float
    reference: float


def first_answers(
    this: Installation, baseline: Installation | None, issue: Path, parts: Collection[str], repeats: int
) -> Iterator[Comparison]:
    """Measure the parts `first` and `ray`, which share their runs in one process."""
    runs = {"this": (this, issue)}
    if baseline and "first" in parts:
        runs["baseline"] = baseline, issue
    if "ray" in parts:
        runs["Ray"] = replace(this, executor=_TWO_WORKERS, cache=this.cache.with_name("ray-cache")), issue
    usage = _cold_medians(runs, repeats)
    if "baseline" in usage:
        yield from _time_and_memory("first `locate`", usage["this"], usage["baseline"])
    if "Ray" in usage:
        label = "first `locate`, one process against two Ray workers, seconds"
        yield Comparison(label, usage["this"].seconds, usage["Ray"].seconds)


def next_issues(this: Installation, baseline: Installation, issues: Sequence[Path]) -> Comparison:
    """Ask each of the issues after the first, and only once, since a repeat would find its outlines made."""
    for installation in (this, baseline):
        if not installation.cache.exists():
            installation.first_answer(issues[0])
    return _commands(
        f"the next {len(issues) - 1} issues without `index`, seconds", this, baseline, issues[1:]
    )


def after_index(
    this: Installation, baseline: Installation, issues: Sequence[Path], repeats: int
) -> Iterator[Comparison]:
    this.index()
    baseline.index()
    asked = list(issues[1:]) * repeats
    yield _commands("after `index`, the whole command, seconds", this, baseline, asked)
    with this.locator() as ask_this, baseline.locator() as ask_baseline:
        ask_this(issues[0])  # a Locator's first query also opens the index
        ask_baseline(issues[0])
        turns = [[timed(partial(ask, issue))[0] for ask in (ask_this, ask_baseline)] for issue in asked]
    yield Comparison("after `index`, a `Locator` query, seconds", *map(median, zip(*turns, strict=True)))


def growth(this: Installation, sizes: Sequence[int], repeats: int) -> Iterator[Comparison]:
    """Compare the first answers on generated repositories of two sizes."""
    small, large = sorted(sizes)
    runs = {"smaller": on_generated(this, small), "larger": on_generated(this, large)}
    usage = _cold_medians(runs, repeats)
    label = f"first `locate`, {large:,} generated files against {small:,}"
    yield from _time_and_memory(label, usage["larger"], usage["smaller"])


def on_generated(installation: Installation, files: int) -> tuple[Installation, Path]:
    """Return the installation turned to a generated repository, and an issue about that repository."""
    folder = installation.cache.with_name(f"generated-{files}")
    issue = folder / "issue.md"
    if not issue.exists():
        issue.write_text(generate(folder / "repo", files), "utf-8")
    return replace(installation, repo=folder / "repo", rev="main", cache=folder / "cache"), issue


def _cold_medians(runs: dict[str, tuple[Installation, Path]], repeats: int) -> dict[str, Usage]:
    """Return each run's median usage from an empty cache. The last turn's caches stay for later parts."""
    usages: dict[str, list[Usage]] = {name: [] for name in runs}
    for _ in range(repeats):
        for name, (installation, issue) in runs.items():
            usage = installation.first_answer(issue)
            usages[name].append(usage)
            print(f"{name}: {usage.seconds:.2f} s, {usage.megabytes:.0f} MB", file=sys.stderr)
            # Linux starts a child's peak memory at its parent's.
            if usage.megabytes <= resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:
                print("  that peak is the benchmark's own: the command needed no more", file=sys.stderr)
    return {name: Usage(*map(median, zip(*own, strict=True))) for name, own in usages.items()}


def _commands(label: str, this: Installation, baseline: Installation, issues: Sequence[Path]) -> Comparison:
    turns = [(this.locate(issue).seconds, baseline.locate(issue).seconds) for issue in issues]
    return Comparison(label, *map(median, zip(*turns, strict=True)))


def _time_and_memory(label: str, measured: Usage, reference: Usage) -> Iterator[Comparison]:
    yield Comparison(f"{label}, seconds", measured.seconds, reference.seconds)
    yield Comparison(f"{label}, peak MB", measured.megabytes, reference.megabytes)
