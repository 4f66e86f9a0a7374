"""The standard streams: the issue comes in, results go to stdout, and progress and errors go to stderr."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from typer import Exit

from coordinator.settings import Progress
from io_bounded.errors import WherefixError
from wherefix.evaluation import Reporter
from wherefix.render.text import clip, inert

NOTHING_MATCHED, CHECK_FAILED, ERROR = 1, 1, 2  # exit statuses

_QUIET_SECONDS = 1.0  # shorter work shows no progress
_BAR_CELLS = 24  # with its label it fits a narrow terminal
_MAX_MESSAGE = 2000  # an error may quote input of any length
_NO_ISSUE = "no issue was given: name its file or its number first, pipe it in, or use --text"
_LOG_SECONDS = 15.0  # often enough to show life in a CI log


def read_diff(file: Path) -> str:
    from io_bounded.decoding import decode_text
    from io_bounded.git.patches import MAX_DIFF_BYTES

    # UTF-16, which PowerShell writes, takes twice the bytes.
    return decode_text(read_bytes(file, 2 * MAX_DIFF_BYTES + 4, "diff", "name a file that `git diff` wrote"))


def read_bytes(file: Path | None, size: int, what: str, cure: str) -> bytes:
    piped = file is None or str(file) == "-"
    try:
        with open(0 if piped else str(file), "rb", closefd=not piped) as stream:
            return stream.read(size)
    except OSError as error:
        raise WherefixError(
            f"cannot read the {what} {str(file or '-')!r} ({error.strerror}): {cure}"
        ) from error


def tracker_reference(argument: Path | None) -> str | None:
    """Return the number or the address of an issue, if the argument is one and no file has that name."""
    if argument is None or os.path.isfile(argument):  # noqa: PTH113 - `is_file` raises for a very long name
        return None
    from io_bounded.tracker import issue_reference

    return issue_reference(str(argument))


def read_issue(file: Path | None, text: str | None, repo: Path) -> str:
    """Return the issue's text, from `--text`, a file, stdin or the tracker.

    Only an argument is looked up in the tracker of `repo`. An address in an issue's text never is.
    """
    from coordinator.issue import MAX_ISSUE_BYTES, decode_issue

    if text is not None:
        if file is not None:
            raise WherefixError("two issues were given: drop --text or the file")
        return text
    if file is None and (sys.stdin is None or sys.stdin.isatty()):
        raise WherefixError(_NO_ISSUE)
    if reference := tracker_reference(file):
        from io_bounded.tracker import fetch_issue

        return decode_issue(fetch_issue(reference, repo))
    if str(file).startswith(("http:/", "https:/")):
        return str(file).replace(":/", "://", 1)  # as `Path` left it; the reader refuses it with the cure
    content = read_bytes(file, MAX_ISSUE_BYTES + 1, "issue", "name a text file, or use --text")
    if file is None and not content:
        raise WherefixError(_NO_ISSUE)
    return decode_issue(content)


def is_terminal() -> bool:
    """Whether stdout understands escape codes."""
    return os.isatty(1) and os.environ.get("TERM") != "dumb"


def emit(text: str) -> None:
    """Write a result as UTF-8, whatever the locale. A reader that has left is no error."""
    try:
        with open(1, "wb", closefd=False) as stream:
            stream.write(text.encode(errors="backslashreplace"))
    except BrokenPipeError:
        pass
    except OSError as error:
        raise WherefixError(f"cannot write the output ({error.strerror}): send it elsewhere") from error


def report(message: str) -> None:
    """One inert line on stderr."""
    _to_stderr(f"wherefix: {clip(message, _MAX_MESSAGE)}\n")


@contextmanager
def progress_line() -> Iterator[Progress | None]:
    """Progress on one line of a terminal, erased at the end. None when stderr is not a terminal."""
    if not os.isatty(2):
        yield None
        return
    due, shown = time.monotonic() + _QUIET_SECONDS, ""

    def show(doing: str, done: int, total: int) -> None:
        nonlocal shown
        if done >= total:
            line = ""
        elif total == 1:  # one long step, such as starting Ray
            line = f"{inert(doing)}..."
        elif time.monotonic() >= due:
            line = f"{inert(doing)} [{'#' * (_BAR_CELLS * done // total):<{_BAR_CELLS}}] {done / total:.0%}"
        else:
            line = ""
        if line != shown:
            _to_stderr(f"\r{' ' * len(shown)}\r{line}")
        shown = line

    try:
        yield show
    finally:
        show("", 0, 0)


def _to_stderr(text: str) -> None:
    with suppress(OSError):  # there is nowhere left to say so
        os.write(2, text.encode(errors="backslashreplace"))


@contextmanager
def reporting() -> Iterator[Reporter]:
    """For the commands that go on after a bad line or case, and then exit with 2."""
    complained = False
    with progress_line() as bar:

        def note(message: str) -> None:
            if bar is not None:
                bar("", 0, 0)  # erases it
            report(message)

        def complain(message: str) -> None:
            nonlocal complained
            complained = True
            note(message)

        yield Reporter(bar or _logged_progress(), note, complain)
    if complained:
        raise Exit(ERROR)


def _logged_progress() -> Progress:
    """A log gets a line now and then in place of the bar."""
    due = time.monotonic() + _LOG_SECONDS

    def log(doing: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _LOG_SECONDS
            report(f"{doing}: {done} of {total}")

    return log
