"""A regression: a fix whose message names the commit or the pull request at fault."""

import re
import subprocess
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from coordinator.triage.releases import releases_of
from domain_workers.history.commits import TRAILER
from domain_workers.history.merges import pull_request_of
from domain_workers.languages import conventions
from domain_workers.text.tokens import term_keys
from io_bounded.snapshot.repository import Repository
from partitions.roles import Role

_BLAME = re.compile(
    r"(?i)\b(?:regress\w*|(?:bug|issue|problem|was|error) introduced|broken|broke|caused)\s+"
    r"(?:introduced\s+)?(?:in|by|from|since|with)\s+(?:commit\s+|pr\s+|pull request\s+)?"
    r"(?:(?:https://\S+/commit/)?(?P<commit>[0-9a-f]{7,40})|(?:#|gh-|https://\S+/pull/)(?P<number>\d+))\b"
)
_REFERENCE = r"(?i)https?://\S+|\b[0-9a-f]{7,40}\b(?: \(\"[^\n]*\"\))?|(?:#|\bgh-)\d+|\bv?\d+(?:\.\d+)+"
_LEAST_TERMS = 4  # "Fix regression in" describes nothing


class Regression(NamedTuple):
    fix: str
    parent: str
    query: str  # the fix's message, without its blame, references and versions
    culprits: list[str]  # several for a merged pull request
    since: str  # the last release before them
    files: list[str]


def git(repo: Path, *arguments: str) -> str:
    return subprocess.run(
        ["git", "-C", str(repo), *arguments], capture_output=True, check=False
    ).stdout.decode(errors="replace")


def mine(repo: Path, excluded: Collection[str]) -> Iterator[Regression]:
    """Newest first. A fix is left out if its parent is `excluded`, as the bases of held-out cases are."""
    entries = [
        entry.split("\n", 1) for entry in git(repo, "log", "-z", "--format=%H %P%n%B").split("\0") if entry
    ]
    pulls = {pull_request_of(message.encode()): head.split() for head, message in entries}
    packages = releases_of(Repository(repo).log.tags())
    releases = max(packages.values(), key=len, default={}) | packages.get("", {})
    for head, message in entries:
        fix, *parents = head.split()
        if len(parents) != 1 or parents[0] in excluded or message.startswith("Revert"):
            continue
        if not (blame := _BLAME.search(message)):
            continue
        query = re.sub(_REFERENCE, "", re.sub(TRAILER, "", _BLAME.sub("", message))).strip()
        files = git(repo, "diff", "--name-only", "--diff-filter=M", parents[0], fix).splitlines()
        files = [path for path in files if conventions().role_of(path) is Role.SOURCE]
        if not files or len(set(term_keys(query))) < _LEAST_TERMS:
            continue
        blamed = (
            pulls.get(int(blame["number"]), []) if blame["number"] else _with_parents(repo, blame["commit"])
        )
        if not blamed or git(repo, "merge-base", blamed[0], parents[0]).strip() != blamed[0]:
            continue
        culprits = git(repo, "rev-list", "--no-merges", blamed[0], "--not", *blamed[1:2]).split()
        time = int(git(repo, "log", "-1", "--format=%ct", blamed[0]))
        earlier = _tags_before(repo, time) - set(git(repo, "tag", "--contains", blamed[0]).split())
        if tags := [tag for _, tag in sorted(releases.items()) if tag in earlier]:
            yield Regression(fix, parents[0], query, culprits, tags[-1], files)


def _with_parents(repo: Path, commit: str) -> list[str]:
    return git(repo, "log", "-1", "--format=%H %P", f"{commit}^{{commit}}", "--").split()


def _tags_before(repo: Path, time: int) -> set[str]:
    rows = git(
        repo, "for-each-ref", "--format=%(refname:lstrip=2) %(creatordate:unix)", "refs/tags"
    ).splitlines()
    return {tag for tag, _, made in (row.partition(" ") for row in rows) if made and int(made) < time}
