"""Time whole processes of this installation and of a baseline in turn, and print ratios of medians.

first       the first `locate` from an empty cache, in process, with its peak memory
next        the next issues as commands, without `index`
indexed     after `index`: the whole command, and a `Locator` query
ray         the first `locate` in one process against two Ray workers; needs no baseline
generated   the first `locate` on generated repositories of two sizes; needs no baseline or repository

The table goes to standard output, and each cold run's figures to standard error.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import wherefix
from benchmarks.speed.installation import Installation
from benchmarks.speed.parts import Comparison, after_index, first_answers, growth, next_issues, on_generated
from benchmarks.tables import markdown_table
from wherefix.bench.timing import empty_cache
from wherefix.evaluation.cases import Case, read_cases

PARTS = ("first", "next", "indexed", "ray", "generated")
_NEED_BASELINE = {"first", "next", "indexed"}
_WARM_UP_FILES = 50
_SEARCHED_COMMITS = 1000  # enough to find distinct messages


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.speed",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--baseline", type=Path, metavar="BIN", help="the bin folder of its environment")
    parser.add_argument("--repo", type=Path, default=Path())
    parser.add_argument("--rev", help="by default the working tree")
    parser.add_argument("--cases", type=Path, metavar="FILE", help="by default the latest commit messages")
    parser.add_argument("--cases-of", metavar="OWNER/NAME", help="take only this repository's cases")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--issues", type=int, default=20, help="how many to ask after the first")
    parser.add_argument("--cold-repeats", type=int, default=3, help="runs from an empty cache")
    parser.add_argument("--repeats", type=int, default=5, help="rounds of the issues after `index`")
    parser.add_argument("--files", type=int, nargs=2, default=(100_000, 1_000_000), help="generated sizes")
    arguments = parser.parse_args()
    if _NEED_BASELINE.intersection(arguments.parts) and not arguments.baseline:
        parser.error("give --baseline, or choose --parts among ray and generated")
    if arguments.cases_of and not arguments.cases:
        parser.error("--cases-of needs --cases")
    if min(arguments.issues, arguments.cold_repeats, arguments.repeats, *arguments.files) < 1:
        parser.error("every number must be at least 1")
    return arguments


def case_issues(cases: Path, repo_name: str | None, count: int) -> list[str]:
    """Return different issues, spread evenly over the repository's cases."""
    rows = [line.row for line in read_cases(cases, Case, print)]
    issues = list(dict.fromkeys(row.problem_statement for row in rows if repo_name in (None, row.repo)))
    return issues[:: max(len(issues) // count, 1)][:count]


def commit_messages(repo: Path, rev: str | None, count: int) -> list[str]:
    """Return the latest different messages, without those of merges."""
    log = ["git", "log", "-z", "--no-merges", "--format=%B", f"-{_SEARCHED_COMMITS}", rev or "HEAD", "--"]
    output = subprocess.check_output(log, cwd=repo, encoding="utf-8", errors="replace")
    return list(dict.fromkeys(message for message in output.split("\0") if message.strip()))[:count]


def write_issues(arguments: argparse.Namespace, folder: Path) -> list[Path]:
    count = 1 + arguments.issues
    if arguments.cases:
        texts = case_issues(arguments.cases, arguments.cases_of, count)
    else:
        texts = commit_messages(arguments.repo, arguments.rev, count)
    if len(texts) < count:
        sys.exit(f"found {len(texts)} different issues, but need {count}: lower --issues or give other cases")
    files = [folder / f"issue-{number}.md" for number in range(count)]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text, "utf-8")
    return files


def warm_up(name: str, installation: Installation) -> None:
    """Say whose code runs, and have Python compile it, so that no timed run does."""
    print(f"{name}: {installation.code_folder()}", file=sys.stderr)
    on_tiny_repository, issue = on_generated(installation, _WARM_UP_FILES)
    on_tiny_repository.first_answer(issue)


def comparisons(
    arguments: argparse.Namespace, this: Installation, baseline: Installation | None, issues: list[Path]
) -> Iterator[Comparison]:
    """Run the chosen parts. Each one that concerns the repository takes over the caches of the last."""
    parts = arguments.parts
    if "first" in parts or "ray" in parts:
        yield from first_answers(this, baseline, issues[0], parts, arguments.cold_repeats)
    if baseline and "next" in parts:
        yield next_issues(this, baseline, issues)
    if baseline and "indexed" in parts:
        yield from after_index(this, baseline, issues, arguments.repeats)
    if "generated" in parts:
        yield from growth(this, arguments.files, arguments.cold_repeats)


def main() -> None:
    arguments = parse_arguments()
    with empty_cache() as scratch:
        issues = [] if set(arguments.parts) == {"generated"} else write_issues(arguments, scratch)
        this = Installation(
            bin=Path(sys.executable).parent,
            source=Path(wherefix.__file__).parents[1],
            repo=arguments.repo.absolute(),
            rev=arguments.rev,
            cache=scratch / "this-cache",
        )
        warm_up("this", this)
        baseline = None
        if arguments.baseline:
            folder = arguments.baseline.absolute()
            baseline = replace(this, bin=folder, source=None, cache=scratch / "baseline-cache")
            warm_up("baseline", baseline)
        print(markdown_table([["median", "this", "against", "ratio"]]), end="", flush=True)
        for label, measured, reference in comparisons(arguments, this, baseline, issues):
            print(
                f"| {label} | {measured:,.3f} | {reference:,.3f} | {measured / reference:.2f} |", flush=True
            )


if __name__ == "__main__":
    main()
