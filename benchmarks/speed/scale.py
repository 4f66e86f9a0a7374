"""How the cost grows with the repository: on a larger real one, and on generated ones."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from benchmarks.speed.bench import Bench, Run, Table
from benchmarks.speed.generated import generate
from io_bounded.cache.space import size_of

_WARM_RUNS = 7


def growth(trees: Sequence[tuple[Bench, Path, str]], names: Sequence[str]) -> Table:
    """Two repositories, each at a revision: one cold `locate`, then warm ones in turn."""

    def locate(bench: Bench, repo: Path, rev: str) -> Run:
        return bench.wherefix("locate", bench.issue, "--repo", repo, "--rev", rev, "--executor", "local")

    for bench, _, _ in trees:
        bench.tree.mkdir(parents=True, exist_ok=True)
        bench.empty_cache()
    cold = [locate(*tree) for tree in trees]
    warm = zip(*([locate(*tree) for tree in trees] for _ in range(_WARM_RUNS)), strict=True)
    rows = {
        "cold `locate`, seconds": [run.seconds for run in cold],
        "its CPU seconds": [run.cpu_seconds for run in cold],
        "its peak MB": [run.megabytes for run in cold],
        "cache, MB": [size_of(bench.cache) / 2**20 for bench, _, _ in trees],
        "warm `locate`, seconds": [median(run.seconds for run in runs) for runs in warm],
    }
    figures = [[label, f"{a:,.2f}", f"{b:,.2f}", f"{b / a:.2f}"] for label, (a, b) in rows.items()]
    return [["", *names, "ratio"], *figures]


def generated_growth(scratch: Path, files: int) -> Table:
    """From a tenth of so many files."""
    trees = []
    for size in (files // 10, files):
        bench = Bench(scratch / str(size))
        issue = generate(bench.tree, size)
        bench.issue.write_text(issue, "utf-8")
        trees.append((bench, bench.tree, "main"))
    return growth(trees, [f"{files // 10:,} files", f"{files:,}"])
