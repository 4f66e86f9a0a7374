"""The history of a revision: its ancestors, and never a commit that came after it or beside it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from io_bounded.cache.store import digest
from io_bounded.credentials.masking import masked, without_addresses
from io_bounded.errors import WherefixError
from io_bounded.git.command import GitFolders, run_git

MAX_MESSAGE_BYTES = 4000  # a longer message holds a log or a squashed branch

_MAX_OUTPUT_BYTES = 256 << 20  # bounds the memory of one call
_SECONDS = 300  # a dead mount must not hang the query
_COMMIT_ID = re.compile(rb"[0-9a-f]{40}")
_FILE_MODES = (b"100644", b"100755")


class NoHistory(WherefixError):
    """Git could not list the commits. Every other channel still works."""


class Change(NamedTuple):
    """One file in one commit. A path is empty where there is no file, a blob also for a link."""

    old_path: str
    new_path: str
    old_blob: str
    new_blob: str


class Commit(NamedTuple):
    id: str
    time: int
    is_merge: bool
    message: bytes
    changes: list[Change]  # none for a merge. A file that was moved and edited is one deleted and one added


def subject_of(message: bytes) -> str:
    """Return a message's first line as it may be shown: without credentials or e-mail addresses."""
    first_line = message.strip().partition(b"\n")[0][:MAX_MESSAGE_BYTES]
    return without_addresses(masked(first_line).decode(errors="replace")).strip()


def ancestry_key(repository: GitFolders, commit: str) -> str:
    """Names what is present of `commit`'s past. A fetch into a shallow or partial clone changes it."""
    boundary = repository.common_dir / "shallow"
    fetched = sorted(pack.name for pack in repository.common_dir.glob("objects/pack/*.promisor"))
    return digest(commit, boundary.read_text("ascii", "replace") if boundary.is_file() else "", *fetched)


def packs_key(repository: GitFolders) -> str:
    """Changes when objects that were missing may have been fetched."""
    return digest(*sorted(pack.name for pack in repository.common_dir.glob("objects/pack/*.pack")))


def ancestors(repository: GitFolders, commit: str, limit: int) -> dict[str, list[str]]:
    """Each with its parents, newest first, `commit` included."""
    rows = _git(repository, ["rev-list", "--parents", f"--max-count={limit}", commit]).decode().splitlines()
    return {row[:40]: row[41:].split() for row in rows}


def read_commits(repository: GitFolders, ids: Sequence[str], with_changes: bool = True) -> Iterator[Commit]:
    """Changes need the trees of each commit and of its parent, but no blob."""
    if not ids:
        return
    arguments = ["log", "--no-walk=unsorted", "--stdin", "-z", "--format=%H%x00%ct%x00%P%x00%B"]
    arguments += ["--raw", "--no-abbrev", "-M100%"] if with_changes else []
    # No message or path holds a NUL, and a status is never a commit id, so the fields cannot be confused.
    fields = iter(_git(repository, arguments, ids).split(b"\0"))
    commit = None
    for field in fields:
        if _COMMIT_ID.fullmatch(field):
            if commit:
                yield commit
            time, parents, message = int(next(fields) or 0), next(fields), next(fields)
            commit = Commit(field.decode(), time, b" " in parents, message[:MAX_MESSAGE_BYTES], [])
        elif commit and field.strip():
            commit.changes.append(_change(field, fields))
    if commit:
        yield commit


def _change(summary: bytes, paths: Iterator[bytes]) -> Change:
    old_mode, new_mode, old_blob, new_blob, status = summary.lstrip(b"\n:").split()
    old_path = next(paths).decode(errors="replace")
    new_path = next(paths).decode(errors="replace") if status.startswith(b"R") else old_path
    return Change(
        "" if status == b"A" else old_path,
        "" if status == b"D" else new_path,
        old_blob.decode() if old_mode in _FILE_MODES else "",
        new_blob.decode() if new_mode in _FILE_MODES else "",
    )


def _git(repository: GitFolders, arguments: list[str], ids: Sequence[str] = ()) -> bytes:
    stdin = "".join(f"{commit}\n" for commit in ids).encode()
    output = run_git(repository, arguments, stdin=stdin, max_bytes=_MAX_OUTPUT_BYTES, seconds=_SECONDS)
    if output.error or output.cut:
        raise NoHistory(output.error or "the log is too large")
    return output.stdout
