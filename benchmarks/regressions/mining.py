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
from io_bounded.git.history import read_log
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
    repository = Repository(repo)
    commits = {commit.id: commit for commit in read_log(repository, repository.commit_id("HEAD"))}
    pulls = {pull_request_of(commit.message): commit for commit in commits.values()}
    packages = releases_of(repository.log.tags())
    releases = max(packages.values(), key=len, default={}) | packages.get("", {})
    for commit in commits.values():
        fix, parents, message = commit.id, commit.parents, commit.text
        if len(parents) != 1 or parents[0] in excluded or message.startswith("Revert"):
            continue
        if not (blame := _BLAME.search(message)):
            continue
        query = re.sub(_REFERENCE, "", re.sub(TRAILER, "", _BLAME.sub("", message))).strip()
        files = git(repo, "diff", "--name-only", "--diff-filter=M", parents[0], fix).splitlines()
        files = [path for path in files if conventions().role_of(path) is Role.SOURCE]
        if not files or len(set(term_keys(query))) < _LEAST_TERMS:
            continue
        if blame["number"]:
            blamed = pulls.get(int(blame["number"]))
        else:
            blamed = commits.get(git(repo, "rev-parse", "--verify", f"{blame['commit']}^{{commit}}").strip())
        if not blamed or git(repo, "merge-base", blamed.id, parents[0]).strip() != blamed.id:
            continue
        culprits = git(repo, "rev-list", "--no-merges", blamed.id, "--not", *blamed.parents[:1]).split()
        earlier = _tags_before(repo, blamed.time) - set(git(repo, "tag", "--contains", blamed.id).split())
        tags = [tag for _, tag in sorted(releases.items()) if tag in earlier]
        # A history that was imported from another system may have tags that share no commit with it.
        if tags and git(repo, "merge-base", tags[-1], parents[0]):
            yield Regression(fix, parents[0], query, culprits, tags[-1], files)


def _tags_before(repo: Path, time: int) -> set[str]:
    rows = git(
        repo, "for-each-ref", "--format=%(refname:lstrip=2) %(creatordate:unix)", "refs/tags"
    ).splitlines()
    return {tag for tag, _, made in (row.partition(" ") for row in rows) if made and int(made) < time}
