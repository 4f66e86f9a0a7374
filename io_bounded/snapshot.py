"""A snapshot is the set of files that one query sees: each path with the git id of its content.

The id is the same whether the content sits in the object store or only on disk, so work that is
keyed by it is shared between branches, worktrees and commits.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import filterfalse
from typing import TYPE_CHECKING

from io_bounded.errors import WherefixError

if TYPE_CHECKING:
    from io_bounded.repository import Repository

MAX_FILES = 250_000
MAX_FILE_BYTES = 1536 * 1024

LINK = "symbolic link"
SUBMODULE = "submodule"
NESTED_REPOSITORY = "nested repository"
SPECIAL_FILE = "not a regular file"
TOO_LARGE = "larger than 1.5 MiB"
NAME_NOT_UTF8 = "name is not UTF-8"


class Unreadable(WherefixError):
    """One file has no text to give. It is reported with `reason`, and the run goes on.

    `permanent` says that the reason follows from the content alone, so it holds for the blob anywhere.
    """

    def __init__(self, path: str, reason: str, permanent: bool = False) -> None:
        super().__init__(path, reason, permanent)
        self.path = path
        self.reason = reason
        self.permanent = permanent

    def __str__(self) -> str:
        return f"cannot read {self.path!r}: {self.reason}"


class TooManyFiles(WherefixError):
    def __str__(self) -> str:
        return f"the repository holds more than {MAX_FILES:,} files: ignore some, or use a smaller repository"


@dataclass(frozen=True, eq=False)
class Snapshot:
    repository: Repository
    commit: str | None
    """The revision, or HEAD for a working tree. None before the first commit and in a plain folder."""
    blobs: dict[str, str] = field(repr=False)
    """Path to blob id, sorted by path."""
    on_disk: frozenset[str] = field(repr=False)
    """The paths whose content is read from disk, because the object store may not have it."""
    skipped: dict[str, str] = field(repr=False)
    """Path to the reason why it is not among the blobs, sorted by path."""

    def read(self, path: str, any_encoding: bool = False) -> bytes:
        if path not in self.blobs:
            raise Unreadable(path, self.skipped.get(path, "no such file in the snapshot"))
        return self.repository.read_blob(path, self.blobs[path], path in self.on_disk, any_encoding)


@dataclass
class Inventory:
    """A snapshot's files while they are being gathered. Raw names keep their bytes as surrogates."""

    blobs: dict[str, str] = field(default_factory=dict)
    on_disk: set[str] = field(default_factory=set)
    skipped: dict[str, str] = field(default_factory=dict)

    def finish(self, repository: Repository, commit: str | None) -> Snapshot:
        if len(self.blobs) + len(self.skipped) > MAX_FILES:
            raise TooManyFiles
        misnamed = {path for path in filterfalse(str.isascii, self.blobs) if _printable(path) != path}
        reasons = self.skipped | dict.fromkeys(misnamed, NAME_NOT_UTF8)
        return Snapshot(
            repository,
            commit,
            blobs={path: self.blobs[path] for path in sorted(self.blobs) if path not in misnamed},
            on_disk=frozenset(self.on_disk - misnamed),
            skipped=dict(sorted((_printable(path), reason) for path, reason in reasons.items())),
        )


def decode_name(name: bytes) -> str:
    return name.decode(errors="surrogateescape")


def _printable(path: str) -> str:
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")
