"""A case is an issue, with the repository and the commit at which it was open. The format is SWE-bench's."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

from msgspec import Meta

from io_bounded.cache.store import digest
from io_bounded.errors import WherefixError
from io_bounded.snapshot.repository import Repository
from wherefix.evaluation import Say
from wherefix.evaluation.json_lines import Line, Row, read_rows

_CUSTOMARY_KEYS = {
    *("test_patch", "hints_text", "created_at", "version", "FAIL_TO_PASS", "PASS_TO_PASS"),
    *("environment_setup_commit", "difficulty", "source", "new_files"),
}
_NOTED_KEYS = 12  # so that the note stays one line


class _Given(Row, frozen=True, kw_only=True):
    """With either, a case asks what else must change."""

    # Not `changed` and `diff`, under which some case files keep the fix itself.
    given_files: tuple[str, ...] = ()
    given_diff: str | None = None


class Case(_Given, frozen=True):
    """All that localization may read."""

    repo: Annotated[str, Meta(pattern=r"^(?!\.+$)[^\\\x00]+$")]
    base_commit: str
    problem_statement: str

    @classmethod
    def with_defaults(cls, fields: Any) -> Any:
        is_given = isinstance(fields, dict) and (fields.get("given_files") or fields.get("given_diff"))
        return {"problem_statement": ""} | fields if is_given else fields


class LabelledCase(Case, frozen=True):
    patch: str | None = None
    gold_files: list[str] | None = None
    gold_functions: list[str] | None = None


C = TypeVar("C", bound=Case)


def read_cases(path: Path, kind: type[C], complain: Say) -> list[Line[C]]:
    lines, problems = read_rows(path, kind)
    if not lines:
        first = f" (line {problems[0].line}: {problems[0].cause})" if problems else ""
        raise WherefixError(
            f"no case in {str(path)!r}{first}: give one JSON object a line, "
            "with instance_id, repo, base_commit and problem_statement"
        )
    for problem in problems:
        complain(problem.told(path))
    return lines


def note_unknown_keys(path: Path, lines: list[Line[C]], note: Say) -> None:
    keys = {key for line in lines for key in json.loads(line.text)}
    if unknown := sorted(keys - _CUSTOMARY_KEYS - set(LabelledCase.__struct_fields__)):
        named = ", ".join(repr(key[:40]) for key in unknown[:_NOTED_KEYS])
        note(f"{path}: ignoring unknown keys: {named}{', ...' * (len(unknown) > _NOTED_KEYS)}")


def digest_of(case: Case, repository: Path | None) -> str:
    """Return a short hash of all that a case's answer depends on. Its labels are no part of it."""
    commit = case.base_commit
    if repository and not re.fullmatch(r"[0-9a-f]{7,40}", commit):  # a branch may have moved
        with suppress(WherefixError):  # the query reports that
            commit = Repository(repository).commit_id(commit)
    asked = case.repo, commit, case.problem_statement, case.given_files, case.given_diff or ""
    return digest(json.dumps(asked))[:16]


def repository_of(case: Case, repos: Path) -> Path:
    return repos / case.repo.replace("/", "__")


def require_repos(repos: Path) -> None:
    if not repos.is_dir():
        raise WherefixError(f"no such folder {str(repos)!r}: --repos holds each repository as owner__name")
