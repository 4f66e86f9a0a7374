"""`wherefix bench`: a repository and some issues in, timings out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import structs
from typer import Argument, Option

from coordinator.settings import Settings
from io_bounded.errors import WherefixError
from wherefix.cli import options
from wherefix.cli.streams import emit, read_issue, reporting
from wherefix.render.text import json_text

if TYPE_CHECKING:
    from wherefix.evaluation import Reporter
    from wherefix.evaluation.trials import Trial

_FIXES = 10  # enough for a steady median


@options.with_settings(executor="local", workers=None, ray_address=None, reranker="")
def bench(
    settings: Settings,
    issue_files: Annotated[
        list[Path] | None,
        Argument(
            metavar="ISSUE_FILE...", help="The issues to time. By default, the last fixes.", readable=False
        ),
    ] = None,
    repo: options.Repo = Path(),
    rev: options.Rev = None,
    from_history: Annotated[
        int | None, Option("--from-history", metavar="N", min=1, help=f"Take the last N fixes, not {_FIXES}.")
    ] = None,
    cases: Annotated[
        Path | None,
        Option(
            "--cases", metavar="FILE", help="Take this case file's cases of the repository.", readable=False
        ),
    ] = None,
    counts: Annotated[
        list[int] | None,
        Option(
            "--workers",
            metavar="N",
            min=1,
            help="Time so many Ray workers, not 1, 2, 4 and so on. Repeatable.",
        ),
    ] = None,
    cluster: Annotated[
        str | None, Option("--ray-address", metavar="ADDRESS", help="Time this running Ray cluster.")
    ] = None,
    repeats: Annotated[int, Option("--repeats", metavar="N", min=1, help="Runs of each executor.")] = 3,
    explore: Annotated[
        bool, Option("--explore", help="Also compare a linear explorer with domain-scoped ones.")
    ] = False,
    format: Annotated[
        Literal["text", "json", "html"], Option("--format", help="The output's form.")
    ] = "text",
) -> None:
    """Time the first answer, the index and queries, in process and on workers, and compare the answers."""
    from coordinator.issue import parse_issue
    from io_bounded.snapshot.repository import Repository
    from wherefix.bench.comparison import compare, executors
    from wherefix.bench.exploration import compare_explorers
    from wherefix.bench.forms import report_page, report_text

    if sum(map(bool, (issue_files, from_history, cases))) > 1:
        raise WherefixError("give only one of issue files, --from-history and --cases")
    if explore and issue_files:
        raise WherefixError("--explore needs to know the fixes: use --from-history or --cases")
    root = Repository(repo).root
    with reporting() as reporter:
        trials = [] if issue_files else _trials(root, rev, cases, from_history or _FIXES, reporter)
        issues = [read_issue(file, None, repo) for file in issue_files or ()]
        issues += [trial.case.problem_statement for trial in trials]
        for issue in issues:
            parse_issue(issue)  # a bad one fails now, and not after the first index
        report = compare(
            executors(settings, counts or (), cluster), root, rev, issues, repeats, reporter.progress
        )
        if explore:
            report = structs.replace(
                report, exploration=compare_explorers(trials, settings.config, reporter.progress)
            )
        if format == "html":
            emit(report_page(report, root.name))
        else:
            emit(json_text(report) if format == "json" else report_text(report))
        for row in report.rows:
            if not row.identical:
                reporter.complain(f"the answers of {row.executor} differ: did the files change meanwhile?")


def _trials(
    root: Path, rev: str | None, cases: Path | None, fixes: int, reporter: "Reporter"
) -> "list[Trial]":
    from io_bounded.snapshot.repository import Repository
    from wherefix.evaluation.own_fixes import trials_from_history
    from wherefix.evaluation.trials import trials_from_file

    if cases is None:
        return trials_from_history(root, rev, fixes, reporter.note)
    repository = Repository(root)
    listed = trials_from_file(cases, None, False, reporter._replace(note=lambda _: None))
    if not (
        own := [t._replace(repository=root) for t in listed if repository.has_commit(t.case.base_commit)]
    ):
        raise WherefixError(f"no case in {str(cases)!r} has its base commit in this repository: check --repo")
    return own
