"""`wherefix triage`: a backlog in, a row for each issue out."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from coordinator.settings import Question, Settings
from io_bounded.errors import WherefixError
from wherefix.cli import options
from wherefix.cli.locate import own_glob
from wherefix.cli.streams import emit, read_bytes, report, reporting


@options.with_settings()
def triage(
    settings: Settings,
    backlog: Annotated[
        Path | None,
        Argument(
            metavar="ISSUES",
            help="A tracker's export, as JSON or CSV, or a folder with an issue in each file; - for stdin.",
            readable=False,
        ),
    ] = None,
    open_issues: Annotated[
        bool, Option("--open", help="Get the repository's open issues, through your own gh or glab.")
    ] = False,
    repo: options.Repo = Path(),
    rev: options.Rev = None,
    since: options.Since = None,
    format: Annotated[
        Literal["text", "json", "csv", "markdown", "html"], Option("--format", help="The output's form.")
    ] = "text",
) -> None:
    """Give each issue of a backlog its place and owners, and find duplicates and issues that are fixed."""
    from io_bounded.snapshot.repository import Repository
    from io_bounded.tracker import fetch_open_issues
    from wherefix.backlog.forms import render_backlog
    from wherefix.backlog.reading import MAX_BYTES, MAX_ISSUES, issues_in_export, issues_in_folder
    from wherefix.backlog.run import triage_all

    if open_issues == (backlog is not None):
        raise WherefixError("give either a file or folder of issues, or --open")
    if backlog is None:
        content = fetch_open_issues(repo, MAX_ISSUES + 1)
        if content.strip() == b"[]":
            raise WherefixError("the tracker has no open issue")
        issues = issues_in_export(content, "the tracker's list", report)
    elif backlog.is_dir():
        issues = issues_in_folder(backlog)
    else:
        content = read_bytes(backlog, MAX_BYTES + 1, "backlog", "name an export or a folder, or use --open")
        issues = issues_in_export(content, str(backlog), report)
    own = () if backlog is None else own_glob(backlog, Repository(repo).root)
    question = Question(issue="", rev=rev, since=since, exclude=own)
    with reporting() as reporter:
        table, snapshot = triage_all(issues, repo, question, settings, reporter)
        emit(render_backlog(table, format, snapshot))
