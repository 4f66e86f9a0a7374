"""The arguments that the API, the command line and the MCP server share, checked and normalised."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from coordinator.settings import DEFAULT_TOP, Question
from io_bounded.coverage import SpectrumSource
from io_bounded.errors import WherefixError
from io_bounded.git.patches import parse_diff
from io_bounded.snapshot.repository import STAGED
from partitions.config import in_gitignore_syntax, matcher

PathLike = str | os.PathLike[str]
Strings = str | Iterable[str]


def make_question(
    issue: str,
    *,
    rev: str | None,
    top: int,
    include: Strings,
    exclude: Strings,
    rank_tests: bool,
    tests: SpectrumSource | None = None,
    changed: PathLike | Iterable[PathLike] = (),
    diff: str | None = None,
    diff_base: str | None = None,
    diff_name: str = "the diff",
    since: str | None = None,
) -> Question:
    for name, text in (("issue", issue), ("diff", "" if diff is None else diff)):
        if not isinstance(text, str):
            raise TypeError(f"the {name} must be its text, a str, and not {type(text).__name__}")
    return Question(
        issue=issue,
        rev=rev,
        top=top,
        include=checked_globs(include),
        exclude=checked_globs(exclude),
        rank_tests=rank_tests,
        tests=tests,
        changed=tuple(os.fspath(path) for path in _paths(changed)),
        patches=None if diff is None else parse_diff(diff, diff_name),
        diff_base=diff_base,
        since=since,
    )


def make_check(
    issue: str,
    *,
    rev: str | None,
    base: str | None,
    diff: str | None,
    staged: bool = False,
    diff_name: str = "the diff",
) -> Question:
    """Return the question of a check. With neither a base nor a diff, the session finds the base."""
    if staged:
        if rev is not None or diff is not None:
            raise WherefixError("the staged changes are no revision and no diff: drop one")
        rev, base = STAGED, "HEAD" if base is None else base
    return make_question(
        issue,
        rev=rev,
        top=DEFAULT_TOP,
        include=(),
        exclude=(),
        rank_tests=False,
        diff=diff,
        diff_base=base,
        diff_name=diff_name,
    )


def _paths(given: PathLike | Iterable[PathLike]) -> Iterable[PathLike]:
    return [given] if isinstance(given, str | os.PathLike) else given


def spectrum_source(
    coverage: PathLike | Iterable[PathLike],
    failing: Strings,
    junit: PathLike | None,
    command: str | None,
    seconds: float,
) -> SpectrumSource | None:
    """None when nothing is said about tests."""
    source = SpectrumSource(
        tuple(map(Path, _paths(coverage))),
        strings(failing),
        None if junit is None else Path(junit),
        command,
        seconds,
    )
    return source if source.coverage or source.failing or source.junit or command is not None else None


def default_reranker(given: str | None) -> str | None:
    """An empty name switches off the reranker that the environment names."""
    return (os.environ.get("WHEREFIX_RERANKER") if given is None else given) or None


def default_model(reranker: str | None, given: str | None) -> str | None:
    """The environment's name is for a server only."""
    is_served = "://" in (default_reranker(reranker) or "")
    return given or (is_served and os.environ.get("WHEREFIX_RERANKER_MODEL")) or None


def strings(given: Strings) -> tuple[str, ...]:
    """A lone string is one item, and not a sequence of letters."""
    return (given,) if isinstance(given, str) else tuple(given)


def checked_globs(given: Strings) -> tuple[str, ...]:
    globs = tuple(map(in_gitignore_syntax, strings(given)))
    for glob in globs:
        try:
            matcher([glob])
        except (ValueError, re.error):
            raise WherefixError(f"{glob!r} is not a valid glob: use gitignore syntax") from None
    return globs


def include_warnings(include: Sequence[str], paths: Iterable[str]) -> list[str]:
    """Without one, the user would blame the issue for an empty answer."""
    if not include or any(map(matcher(include), paths)):
        return []
    globs = ", ".join(map(repr, include))
    return [f"no file matches the globs to include ({globs}): they start at the repository's root"]
