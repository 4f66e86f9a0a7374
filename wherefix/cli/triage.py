"""`wherefix triage`: a backlog in, a row for each issue out."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from coordinator.settings import Question, Settings
from wherefix.cli import options
from wherefix.cli.locate import own_glob
from wherefix.cli.streams import emit, read_bytes, reporting


@options.with_settings()
def triage(
    settings: Settings,
    backlog: Annotated[
        Path,
        Argument(
            metavar="ISSUES",
            help="The array from `gh issue list --json`, JSON Lines, or a folder of files; - for stdin.",
            readable=False,
        ),
    ],
    repo: options.Repo = Path(),
    rev: options.Rev = None,
    since: options.Since = None,
    format: Annotated[
        Literal["text", "json", "csv", "markdown", "html"], Option("--format", help="The output's form.")
    ] = "text",
) -> None:
    """Give each issue of a backlog its domain, first place, owners and likely duplicates."""
    from io_bounded.snapshot.repository import Repository
    from wherefix.backlog.forms import render_backlog
    from wherefix.backlog.reading import MAX_BYTES, issues_in_folder, issues_in_json
    from wherefix.backlog.run import triage_all

    if backlog.is_dir():
        issues = issues_in_folder(backlog)
    else:
        content = read_bytes(backlog, MAX_BYTES + 1, "backlog", "name a JSON file or a folder")
        issues = issues_in_json(content, str(backlog))
    question = Question(issue="", rev=rev, since=since, exclude=own_glob(backlog, Repository(repo).root))
    with reporting() as reporter:
        table, snapshot = triage_all(issues, repo, question, settings, reporter)
        emit(render_backlog(table, format, snapshot))
