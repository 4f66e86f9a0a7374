"""A pack carries blobs to a machine that has no copy of the repository."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from io_bounded.errors import WherefixError
from io_bounded.git.command import GitFolders, run_git

_MAX_BYTES = 96 << 20  # it must fit in Ray's object store
_SECONDS = 300  # as for the log


@dataclass
class _Objects:
    root: Path
    git_dir: Path | None
    common_dir: Path


def pack_of(repository: GitFolders, blobs: Iterable[str]) -> bytes:
    """The deltas that git has are reused, and none is looked for."""
    arguments = [
        "pack-objects",
        "-q",
        "--stdout",
        "--window=0",
        "--compression=1",
        "--delta-base-offset",
    ]
    return _git(repository, arguments, "".join(f"{blob}\n" for blob in blobs).encode())


@contextmanager
def unpacked(pack: bytes) -> Iterator[GitFolders]:
    with tempfile.TemporaryDirectory(prefix="wherefix-pack-") as folder:
        objects = _Objects(Path(folder), None, Path(folder))
        (objects.root / "objects" / "pack").mkdir(parents=True)
        _git(objects, ["index-pack", "--stdin"], pack)
        yield objects


def _git(repository: GitFolders, arguments: list[str], stdin: bytes) -> bytes:
    output = run_git(repository, arguments, stdin=stdin, max_bytes=_MAX_BYTES, seconds=_SECONDS)
    if output.error or output.cut:
        raise WherefixError(output.error or "the pack is too large")
    return output.stdout
