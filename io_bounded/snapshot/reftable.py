"""Refs in the reftable format. libgit2 reads such a repository's objects, and git has to read its refs."""

import re

import pygit2

from io_bounded.errors import WherefixError
from io_bounded.git.command import GitFolders, run_git
from io_bounded.snapshot.log import Log

_OBJECT_ID = r"[0-9a-f]{40}"
_MAX_BYTES = 64 << 20  # about a million tags
_SECONDS = 60  # a dead mount must not hang the query


def resolve(repository: GitFolders, rev: str) -> str:
    """Return the id of the object that `rev` names, or "" if none."""
    if re.fullmatch(_OBJECT_ID, rev):
        return rev
    asked = rev.encode(errors="replace") + b"\0"
    found = _git(repository, ["cat-file", "--batch-check=%(objectname)", "-z"], asked).removesuffix("\n")
    return found if re.fullmatch(_OBJECT_ID, found) else ""


def refs(repository: GitFolders, prefix: str = "refs/") -> list[str]:
    """Return the names that follow `prefix`."""
    names = _git(repository, ["for-each-ref", "--format=%(refname)", prefix]).split("\n")[:-1]
    return sorted(name.removeprefix(prefix) for name in names)


class ReftableLog(Log):
    def __init__(self, git: pygit2.Repository | None, repository: GitFolders) -> None:
        super().__init__(git)
        self._repository = repository

    def tags(self) -> list[str]:
        try:
            return refs(self._repository, "refs/tags/")
        except WherefixError:
            return []


def _git(repository: GitFolders, arguments: list[str], stdin: bytes = b"") -> str:
    output = run_git(
        repository, arguments, stdin=stdin, max_bytes=_MAX_BYTES, seconds=_SECONDS, with_reftable=True
    )
    if output.error:
        cure = "check the revision, and that git is 2.45 or later"
        raise WherefixError(f"cannot read the refs from the reftable ({output.error}): {cure}")
    return output.stdout.decode(errors="replace")
