"""Runs the speed benchmark on one repository of a case file, and writes report.md."""

import argparse
import os
import platform
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.batches import batch_table
from benchmarks.speed.bench import Bench, Table, clone
from benchmarks.speed.latency import latency, peer_accuracy
from benchmarks.speed.scale import generated_growth, growth
from benchmarks.tables import markdown_table
from coordinator.batch import Job
from coordinator.cluster.executors.cores import usable_cores
from coordinator.settings import Question
from io_bounded.snapshot.repository import Repository
from wherefix.evaluation.cases import LabelledCase, read_cases, repository_of

PARTS = ("latency", "batch", "peers", "larger", "generated")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--repos", type=Path, required=True, help="holds each repository as owner__name")
    parser.add_argument("--out", type=Path, required=True, help="a folder")
    parser.add_argument("--repo", help="owner/name; by default the one with the most cases")
    parser.add_argument("--rev", default="HEAD", help="the revision for latency")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--workers", type=int, nargs="+", default=range(usable_cores() + 1), help="0 is in process"
    )
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--sample", type=int, default=20, help="how many of the repository's issues to ask")
    parser.add_argument("--larger", nargs=2, metavar=("REPOSITORY", "REV"), help="to compare with")
    parser.add_argument("--files", type=int, default=1_000_000, help="of the larger generated repository")
    return parser.parse_args()


def tables(arguments: argparse.Namespace, scratch: Path) -> Iterator[Table]:
    cases = [line.row for line in read_cases(arguments.cases, LabelledCase, print)]
    names = [case.repo for case in cases]
    name = arguments.repo or max(names, key=names.count)
    own = [case for case in cases if case.repo == name]
    sample = own[:: max(len(own) // arguments.sample, 1)][: arguments.sample]
    issues, repo = [case.problem_statement for case in sample], repository_of(own[0], arguments.repos)
    commit = str(Repository(repo).snapshot(arguments.rev).commit)
    bench = Bench(scratch / "usual")
    clone(repo, bench.tree)
    bench.issue.write_text(issues[0], "utf-8")

    if "latency" in arguments.parts:
        bench.check_out(commit)
        yield latency(bench, issues, arguments.repeats)
    if "larger" in arguments.parts and arguments.larger:
        other, (path, rev) = Bench(scratch / "larger"), arguments.larger
        other.issue = bench.issue
        yield growth([(bench, repo, commit), (other, Path(path).absolute(), rev)], [name, Path(path).name])
    if "generated" in arguments.parts:
        yield generated_growth(scratch, arguments.files)
    if "batch" in arguments.parts:
        questions = (Question(issue=case.problem_statement, rev=case.base_commit) for case in cases)
        jobs = [Job(repository_of(c, arguments.repos), q) for c, q in zip(cases, questions, strict=True)]
        yield batch_table(bench, jobs, arguments.workers)
    if "peers" in arguments.parts:
        yield peer_accuracy(bench, sample)


def main() -> None:
    arguments = parse_arguments()
    arguments.repos = arguments.repos.absolute()
    arguments.out.mkdir(parents=True, exist_ok=True)
    report = f"{usable_cores()} cores, {platform.machine()}, Python {platform.python_version()}\n"
    with tempfile.TemporaryDirectory(prefix="wherefix-speed-") as scratch:
        os.environ.setdefault("WHEREFIX_CACHE", str(Path(scratch, "cache")))
        for table in tables(arguments, Path(scratch)):
            print(text := markdown_table(table), flush=True)
            (arguments.out / "report.md").write_text(report := f"{report}\n{text}", "utf-8")


if __name__ == "__main__":
    main()
