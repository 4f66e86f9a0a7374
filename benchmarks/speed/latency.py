"""What one user waits for, against the peers' time on the same files."""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from statistics import median

import wherefix
from benchmarks.speed.bench import Bench, Table
from benchmarks.tables import levels
from wherefix.evaluation.cases import LabelledCase
from wherefix.evaluation.figures import Share, Shares


def latency(bench: Bench, issues: Sequence[str], repeats: int) -> Table:
    seconds: dict[str, list[float]] = defaultdict(list)
    megabytes = []
    by_size = sorted((bench.tree / path for path in bench.sources), key=lambda path: path.stat().st_size)
    edited = by_size[len(by_size) * 9 // 10]  # fixes go to the larger files
    original = edited.read_bytes()
    for repeat in range(repeats):
        bench.issue.write_text(issues[repeat % len(issues)], "utf-8")
        seconds["parse"].append(float(bench.peer("parse", bench.index).output))
        seconds["bm25s"].append(bench.peer("bm25s", bench.index).seconds)
        bench.empty_cache()
        seconds["index"].append(bench.wherefix("index", "--executor", "local").seconds)
        bench.empty_cache()
        cold = bench.locate()
        seconds["cold"].append(cold.seconds)
        megabytes.append(cold.megabytes)
        for edit in range(3):
            seconds["warm"].append(bench.locate().seconds)
            edited.write_bytes(original + b"\n" * (edit + 1))
            seconds["edited"].append(bench.locate().seconds)
            edited.write_bytes(original)
        with wherefix.Locator(bench.tree, executor="local") as locator:
            locator.locate(issues[0])
            for issue in issues:
                start = time.perf_counter()
                locator.locate(issue)
                seconds["locator"].append(time.perf_counter() - start)
    typical = {name: median(values) for name, values in seconds.items()}

    def row(label: str, name: str, base: str = "") -> list[str]:
        return [
            label,
            f"{typical[name]:.3f}",
            f"{typical[name] / typical[base]:.3f} of {base}" if base else "",
        ]

    return [
        [f"{len(bench.index):,} indexed files", "seconds", "ratio"],
        row("bm25s from scratch, whole process", "bm25s"),
        row("bare tree-sitter (parse)", "parse"),
        row("cold `index` with history, one worker", "index", "parse"),
        row(f"cold `locate`, peak memory {median(megabytes):.0f} MB", "cold"),
        row("warm `locate`, whole process", "warm", "bm25s"),
        row("`locate` after editing one file", "edited", "warm"),
        row("query in a warm `Locator`", "locator", "bm25s"),
    ]


def peer_accuracy(bench: Bench, cases: Sequence[LabelledCase]) -> Table:
    """The peers rank source files only, which is kinder to them than ranking every file."""
    outcomes: dict[str, list[Shares]] = defaultdict(list)
    seconds: dict[str, list[float]] = defaultdict(list)
    for case in cases:
        bench.check_out(case.base_commit)
        bench.issue.write_text(case.problem_statement, "utf-8")
        bench.wherefix("index", "--executor", "local")
        runs = {name: bench.peer(name, bench.sources) for name in ("bm25s", "rg")} | {
            "wherefix": bench.locate()
        }
        for name, run in runs.items():
            found = (
                [f["path"] for f in json.loads(run.output)["files"]]
                if name == "wherefix"
                else run.output.split("\n")
            )
            right = [path in (case.gold_files or ()) for path in found]
            outcomes[name].append({f"any@{k}": Share(any(right[:k])) for k in (1, 5)})
            seconds[name].append(run.seconds)
    heading = [f"{len(cases)} cases", "a right file first", "in the top five", "median seconds"]
    return [heading] + [
        [name, *levels(found, {"first": "any@1", "top": "any@5"}), f"{median(seconds[name]):.2f}"]
        for name, found in outcomes.items()
    ]
