"""Tags, single commits and the remote, read in this process: a warm query has no time to start git."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import pygit2

from io_bounded.credentials.masking import masked
from io_bounded.git.history import subject_of
from io_bounded.snapshot.opening import GIT_ERRORS

_TAGS = "refs/tags/"


class Author(NamedTuple):
    name: str
    address: str


@lru_cache(maxsize=1024)
def _masked_name(raw: bytes) -> str:
    """Mask an author's name or address. A few people make most of a file's commits."""
    return masked(raw).decode(errors="replace")


class Log:
    """Commits are named by their ids. One that is missing or damaged has no subject, author or past."""

    def __init__(self, git: pygit2.Repository | None) -> None:
        self._git = git

    def tags(self) -> list[str]:
        try:
            names = self._git.raw_listall_references() if self._git else []
        except GIT_ERRORS:
            return []
        decoded = (name.decode(errors="replace") for name in names)
        return sorted(name.removeprefix(_TAGS) for name in decoded if name.startswith(_TAGS))

    def subject(self, commit: str) -> str:
        found = self._commit(commit)
        return subject_of(found.raw_message) if found else ""

    def authors(self, commits: Iterable[str], mailmap: str) -> list[Author]:
        """`mailmap` is the text of that file."""
        # libgit2 refuses the whole file for one entry without an address, which git allows.
        entries = [line for line in mailmap.replace("\0", "").splitlines() if not re.search(r"<\s*>", line)]
        aliases = pygit2.Mailmap.from_buffer("\n".join([*entries, ""]))
        return [self._author(commit, aliases) for commit in commits]

    def _author(self, commit: str, aliases: pygit2.Mailmap) -> Author:
        try:
            found = self._commit(commit)
            raw = (found.author.raw_name, found.author.raw_email) if found else (b"", b"")
            return Author(*aliases.resolve(*map(_masked_name, raw)))
        except GIT_ERRORS:
            return Author("", "")

    def blob_at(self, commit: str, path: str) -> str:
        """Empty if the commit has no such file."""
        found = self._commit(commit)
        try:
            return str(found.tree[path].id) if found else ""
        except GIT_ERRORS:
            return ""

    def remote_url(self) -> str:
        """That of `origin`, or else of the only remote."""
        try:
            names = [name for name in self._git.remotes.names() if name] if self._git else []
            if self._git and (
                chosen := "origin" if "origin" in names else names[0] if len(names) == 1 else ""
            ):
                return self._git.config[f"remote.{chosen}.url"] or ""
        except GIT_ERRORS:
            pass
        return ""

    def _commit(self, commit: str) -> pygit2.Commit | None:
        assert self._git is not None
        try:
            return self._git[commit].peel(pygit2.Commit)
        except GIT_ERRORS:
            return None
