"""`wherefix check`: the query of `locate --diff-base`, with a linter's defaults and exit status."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import structs
from typer import Argument, Exit, Option

from coordinator.result import Level
from coordinator.settings import DEFAULT_TOKENS, Settings
from io_bounded.errors import WherefixError
from wherefix.cli import options
from wherefix.cli.locate import own_glob, rendered
from wherefix.cli.streams import (
    CHECK_FAILED,
    emit,
    progress_line,
    read_diff,
    read_issue,
    report,
    tracker_reference,
)
from wherefix.questions import make_check

_Form = Literal["text", "json", "markdown", "html", "quickfix", "sarif", "github"]


@options.with_settings(
    fusion="fitted", encoder=None, reranker="", reranker_model=None, reranker_tokens=DEFAULT_TOKENS
)
def check(
    settings: Settings,
    issue_file: Annotated[
        Path | None,
        Argument(
            metavar="ISSUE",
            help="The file, number or URL of the issue that the change is for; - for stdin. "
            "It improves the guesses.",
            readable=False,
        ),
    ] = None,
    text: options.IssueText = None,
    base: Annotated[
        str | None,
        Option(
            "--base",
            metavar="REV",
            help="Check all that changed since the branch left REV, by default the default branch. "
            "HEAD for the uncommitted edits.",
        ),
    ] = None,
    diff: Annotated[
        Path | None,
        Option("--diff", metavar="PATCH", help="Check this unified diff; - for stdin.", readable=False),
    ] = None,
    staged: Annotated[bool, Option("--staged", help="Check what `git commit` would commit.")] = False,
    repo: options.Repo = Path(),
    rev: options.Rev = None,
    fail_on: Annotated[
        Level, Option("--fail-on", help="The lowest level of finding that gives the exit status 1.")
    ] = "error",
    format: Annotated[_Form, Option("--format", help="The output's form.")] = "text",
    verbose: Annotated[bool, Option("--verbose", "-v", help="As text, show every guess and note.")] = False,
) -> None:
    """List what a change has broken or forgotten, by line. Nothing is compiled or run."""
    if str(diff) == str(issue_file) == "-":
        raise WherefixError("the issue and the diff cannot both come from stdin: name a file for one")
    question = make_check(
        "" if issue_file is None and text is None else read_issue(issue_file, text, repo),
        rev=rev,
        base=base,
        diff=None if diff is None else read_diff(diff),
        staged=staged,
        diff_name=f"the diff {str(diff)!r}",
    )
    from wherefix.session import Session

    with progress_line() as progress, Session(repo, settings, progress) as session:
        saved = None if tracker_reference(issue_file) else issue_file
        own = tuple(glob for file in (saved, diff) if file for glob in own_glob(file, session.root))
        answer = session.check(structs.replace(question, exclude=own))
        if format == "github":
            from wherefix.render.editors import annotations

            emit(annotations(answer.result))
        else:
            emit(rendered(answer, format, verbose))
    if format == "quickfix":  # the other forms hold their warnings
        for warning in answer.result.warnings:
            report(f"warning: {warning}")
    if any(finding.level in ("error", fail_on) for finding in answer.result.findings):
        raise Exit(CHECK_FAILED)
