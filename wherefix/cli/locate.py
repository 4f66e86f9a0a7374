"""`wherefix locate`: one issue in, one answer out."""

import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import structs
from typer import Argument, Exit, Option
from typer.core import TyperCommand

from coordinator.result import SCHEMA
from coordinator.settings import DEFAULT_TOP, MAX_TOP, Settings
from io_bounded.coverage import DEFAULT_TEST_SECONDS
from io_bounded.errors import WherefixError
from partitions.config import glob_of
from wherefix.cli import options
from wherefix.cli.streams import (
    NOTHING_MATCHED,
    emit,
    is_terminal,
    progress_line,
    read_diff,
    read_issue,
    report,
    tracker_reference,
)
from wherefix.questions import make_question, spectrum_source
from wherefix.render import Format, render
from wherefix.render.text import inert_lines, json_text

if TYPE_CHECKING:
    from coordinator.explain.answer import Answer

_GREEDY_FLAGS = ("--coverage", "--failing")
_candidates, _tests = options.in_panel("Candidates"), options.in_panel("Failing tests")
_change = options.in_panel("What else must change? The issue is then optional")

_Form = Literal[Format, "prompt"]


class LocateCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, repeat_greedy_flags(args))

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exit:
            raise
        except Exception as error:
            # A pipe hides our exit status, and `jq -e` 1.6 passes on no input. So a check gets a document.
            given = ctx.params
            is_check = self.name == "check" or given["changed"] or given["diff"] or given["diff_base"]
            if is_check and given["format"] == "json":
                cause = str(error) if isinstance(error, WherefixError) else "a bug in wherefix: see stderr"
                emit(json_text({"schema": SCHEMA, "error": cause}))
            raise


def repeat_greedy_flags(args: list[str]) -> list[str]:
    """`--failing A B` becomes `--failing A --failing B`, since typer gives a flag one value."""
    repeated: list[str] = []
    greedy = None
    for place, word in enumerate(args):
        if word == "--":
            return repeated + args[place:]
        if word.startswith("-"):
            flag = word.partition("=")[0]
            greedy = flag if flag in _GREEDY_FLAGS else None
        elif greedy and repeated[-1] != greedy:
            repeated.append(greedy)
        repeated.append(word)
    return repeated


@options.with_settings()
def locate(
    settings: Settings,
    issue_file: Annotated[
        Path | None,
        Argument(
            metavar="ISSUE",
            help="A file of text, Markdown or a tracker's JSON; or the issue's number or URL, for your own "
            "gh or glab to get. With - or nothing, stdin is read.",
            readable=False,
        ),
    ] = None,
    text: options.IssueText = None,
    repo: options.Repo = Path(),
    rev: options.Rev = None,
    since: options.Since = None,
    top: Annotated[
        int,
        Option(
            "--top", metavar="N", help=f"How many files and entities to rank in the JSON, at most {MAX_TOP}."
        ),
    ] = DEFAULT_TOP,
    format: Annotated[_Form, Option("--format", help="The output's form.")] = "text",
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="As text, show every place and note, and not one screen.")
    ] = False,
    explain: Annotated[
        str | None,
        Option(
            "--explain",
            metavar="PATH",
            help="Say instead why this file ranked where it did, or why it did not rank. Text or JSON.",
        ),
    ] = None,
    changed: Annotated[
        list[str] | None, _change("--changed", "FILE", "A file that is known to change. Repeatable.")
    ] = None,
    diff: Annotated[
        Path | None,
        _change("--diff", "PATCH", "The change so far, as a unified diff; - for stdin.", readable=False),
    ] = None,
    diff_base: Annotated[
        str | None,
        _change(
            "--diff-base",
            "REV",
            "Take all that changed since the branch left REV; HEAD for uncommitted edits.",
        ),
    ] = None,
    include: Annotated[
        list[str] | None,
        _candidates("--include", "GLOB", "Rank only the files that match, in gitignore syntax. Repeatable."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        _candidates("--exclude", "GLOB", "Do not rank the files that match. Repeatable."),
    ] = None,
    rank_tests: Annotated[
        bool, _candidates("--rank-tests", None, "Let test files be candidates too.")
    ] = False,
    coverage: Annotated[
        list[Path] | None,
        _tests(
            "--coverage",
            "FILE...",
            "coverage.py data with per-test contexts, or one LCOV file for each test.",
        ),
    ] = None,
    failing: Annotated[list[str] | None, _tests("--failing", "TEST_ID...", "The tests that failed.")] = None,
    junit: Annotated[Path | None, _tests("--junit", "FILE", "A JUnit report that names them.")] = None,
    run_tests: Annotated[
        str | None,
        _tests(
            "--run-tests",
            "COMMAND",
            "Run this pytest, unittest or script command under coverage. The repository's code runs.",
        ),
    ] = None,
    test_timeout: Annotated[
        float,
        _tests("--test-timeout", "SECONDS", "The time limit of that run."),
    ] = DEFAULT_TEST_SECONDS,
) -> None:
    """Name the files, functions and lines that an issue needs changed."""
    if explain is not None and format not in ("text", "json"):
        raise WherefixError(f"--explain has no {format} form: use --format text or json")
    if str(diff) == str(issue_file) == "-":
        raise WherefixError("the issue and the diff cannot both come from stdin: name a file for one")
    # With a change, stdin is read only when asked for: a hook or a CI job leaves it open and empty.
    lacks_issue = (changed or diff or diff_base is not None) and issue_file is None and text is None
    question = make_question(
        "" if lacks_issue else read_issue(issue_file, text, repo),
        rev=rev,
        top=top,
        include=include or (),
        exclude=exclude or (),
        rank_tests=rank_tests,
        tests=spectrum_source(coverage or (), failing or (), junit, run_tests, test_timeout),
        changed=changed or (),
        diff=None if diff is None else read_diff(diff),
        diff_base=diff_base,
        since=since,
        diff_name=f"the diff {str(diff)!r}",
    )
    from wherefix.session import Session

    with progress_line() as progress, Session(repo, settings, progress) as session:
        is_saved = text is None and not lacks_issue and not tracker_reference(issue_file)
        inputs = [issue_file] * is_saved + [diff] * (diff is not None)
        own = tuple(glob for file in inputs for glob in own_glob(file, session.root))
        given = tuple(_from_root(path, session.root) for path in question.changed)
        question = structs.replace(question, exclude=question.exclude + own, changed=given)
        if format == "prompt":
            answer = session.locate(structs.replace(question, shortlist_tokens=settings.reranker_tokens))
            emit(inert_lines(answer.shortlist.prompt) if answer.shortlist else "")
        elif explain is None:
            answer = session.locate(question)
            emit(rendered(answer, format, verbose))
        else:
            from wherefix.explanation import explain_file, render_explanation, snapshot_path

            path = session.with_snapshot(rev, lambda snapshot: snapshot_path(explain, snapshot))
            answer = session.locate(structs.replace(question, explain=path))
            emit(render_explanation(explain_file(path, answer, question), format))
    if explain is not None or format in (
        "mermaid",
        "prompt",
        "quickfix",
    ):  # the other forms hold their warnings
        for warning in answer.result.warnings:
            report(f"warning: {warning}")
    if not answer.result.files and not answer.result.completion:
        raise Exit(NOTHING_MATCHED)


def _from_root(given: str, root: Path) -> str:
    """A shell completes paths from the current folder."""
    file = Path(given).parent.resolve() / Path(given).name
    return file.relative_to(root).as_posix() if file.is_relative_to(root) and file.is_file() else given


def own_glob(issue_file: Path | None, root: Path) -> tuple[str, ...]:
    """An issue or a diff that is saved inside the repository would be its own best match."""
    piped = issue_file is None or str(issue_file) == "-"
    file = Path(os.path.realpath("/dev/stdin" if piped else str(issue_file)))
    if not file.is_relative_to(root):
        return ()
    return (glob_of(file.relative_to(root).as_posix()),)


def rendered(answer: "Answer", format: Format, verbose: bool) -> str:
    snapshot = answer.snapshot
    if format != "text":
        return render(answer.result, format, snapshot.repository.root, snapshot)
    from wherefix.render.screen import coloured, plain
    from wherefix.render.terminal import PIPED_WIDTH, screen

    lines = screen(answer.result, shutil.get_terminal_size((PIPED_WIDTH, 0)).columns, verbose)
    if not is_terminal():
        return plain(lines)
    return coloured(lines, snapshot.repository.work_tree if snapshot.is_working_tree else None)
