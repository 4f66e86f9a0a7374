"""The history of a revision: its ancestors, and never a commit that came after it or beside it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from io_bounded.cache.store import digest
from io_bounded.credentials.masking import masked, without_addresses
from io_bounded.errors import WherefixError
from io_bounded.git.command import GitFolders, run_git

MAX_MESSAGE_BYTES = 4000  # a longer message holds a log or a squashed branch
MAX_PATCH_BYTES = 1 << 20  # a larger patch is generated code, not a fix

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
    parents: list[str]
    message: bytes
    changes: list[Change]  # none for a merge. A file that was moved and edited is one deleted and one added

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1

    @property
    def text(self) -> str:
        return self.message.decode(errors="replace")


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


def ancestors(repository: GitFolders, commit: str, limit: int, since: str = "") -> dict[str, list[str]]:
    """Return `commit` and its ancestors, newest first, each with its parents.

    The commit `since` and its own ancestors are left out.
    """
    span = f"{since}..{commit}" if since else commit
    rows = _git(repository, ["rev-list", "--parents", f"--max-count={limit}", span]).decode().splitlines()
    return {row[:40]: row[41:].split() for row in rows}


def read_commits(repository: GitFolders, ids: Sequence[str], with_changes: bool = True) -> Iterator[Commit]:
    """Changes need the trees of each commit and of its parent, but no blob."""
    if not ids:
        return
    changes = ["--raw", "--no-abbrev", "-M100%"] if with_changes else []
    for commit in _log(repository, ["--no-walk=unsorted", "--stdin", *changes], ids):
        yield commit._replace(message=commit.message[:MAX_MESSAGE_BYTES])


def read_log(repository: GitFolders, commit: str, limit: int = -1, plain_only: bool = False) -> list[Commit]:
    """Return `commit` and its ancestors, children first, with their whole messages and without changes.

    `plain_only` leaves out merges and roots, which have no patch.
    """
    one_parent = ["--min-parents=1", "--max-parents=1"] if plain_only else []
    try:
        return list(_log(repository, ["--date-order", *one_parent, f"--max-count={limit}", commit]))
    except NoHistory as error:
        raise NoHistory(f"cannot read the history: {error}") from error


def read_patch(repository: GitFolders, commit: Commit) -> str:
    """Return the unified diff from a commit's first parent to it."""
    arguments = ["diff-tree", "-p", "-M", commit.parents[0], commit.id]
    output = run_git(repository, arguments, max_bytes=MAX_PATCH_BYTES, seconds=_SECONDS)
    if output.error or output.cut:
        raise WherefixError(f"cannot read its patch: {output.error or 'it is larger than 1 MiB'}")
    return output.stdout.decode(errors="replace")


def _log(repository: GitFolders, options: list[str], ids: Sequence[str] = ()) -> Iterator[Commit]:
    arguments = ["log", "-z", "--format=%H%x00%ct%x00%P%x00%B", *options]
    # No message or path holds a NUL, and a status is never a commit id, so the fields cannot be confused.
    fields = iter(_git(repository, arguments, ids).split(b"\0"))
    commit = None
    for field in fields:
        if _COMMIT_ID.fullmatch(field):
            if commit:
                yield commit
            time, parents, message = int(next(fields) or 0), next(fields), next(fields)
            commit = Commit(field.decode(), time, parents.decode().split(), message, [])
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
