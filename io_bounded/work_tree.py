"""A working tree's files are those of the index, corrected by what differs on disk.

The git program lists both, because libgit2 cannot read a split or a sparse index, and pygit2 shows
neither which files a sparse checkout left out nor a status with a name that is not UTF-8.
"""

from __future__ import annotations

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pygit2

from io_bounded.disk import Disk, Stamp, settled_stamp
from io_bounded.errors import WherefixError
from io_bounded.git_command import run_git
from io_bounded.snapshot import (
    LINK,
    MAX_FILES,
    NESTED_REPOSITORY,
    SUBMODULE,
    Inventory,
    TooManyFiles,
    decode_name,
)

if TYPE_CHECKING:
    from io_bounded.repository import Repository

LISTING_SECONDS = 60
LISTING_BYTES = MAX_FILES * 256
_SECONDS_PER_STAMP = 15e-6  # what it costs Python to look at one file

# These decide whether a file counts as edited or untracked, and none can name a command.
_HONOURED_SETTINGS = ("core.autocrlf", "core.eol", "core.ignoreCase", "core.precomposeUnicode")
_REASON_BY_MODE = {"120000": LINK, "160000": SUBMODULE}


class _Index(NamedTuple):
    blobs: dict[str, str]
    skipped: dict[str, str]
    unwatched: list[str]
    """Conflicted and assume-unchanged files: git's word on them is not enough, the disk decides."""
    sparse: set[str]
    """Files that need not be on disk. One that is there all the same may have been edited."""


class WorkTree:
    def __init__(self, repository: Repository, config: pygit2.Config, disk: Disk) -> None:
        self._repository = repository
        self._config = config
        self._disk = disk
        self._remembered: tuple[Stamp | None, _Index] | None = None
        self._compared: tuple[_Index, list[Stamp] | None, list[str]] | None = None
        self._git_is_slow = False

    def inventory(self) -> Inventory:
        # Finding untracked files takes longest and needs nothing else, so it runs alongside.
        with ThreadPoolExecutor(1) as pool:
            untracked = pool.submit(self._list, "--others", "--exclude-standard", *self._exclude_options())
            index = self._index()
            differing = self._modified(index) + untracked.result()
        found = Inventory(dict(index.blobs), set(), dict(index.skipped))
        suspects = {path for path in index.sparse if os.path.lexists(f"{self._disk.root}/{path}")}
        suspects.update(index.unwatched)
        for path in differing:
            if path.endswith("/"):
                found.skipped[path[:-1]] = NESTED_REPOSITORY
            elif path not in index.sparse and index.skipped.get(path) != SUBMODULE:
                suspects.add(path)
        self._disk.add(suspects, found)
        return found

    def _index(self) -> _Index:
        assert self._repository.git_dir is not None
        file = self._repository.git_dir / "index"
        stamp = settled_stamp(file.stat()) if file.exists() else None
        if stamp is None or self._remembered is None or self._remembered[0] != stamp:
            self._remembered = stamp, _parse_index(self._list("--stage", "-v"))
        return self._remembered[1]

    def _modified(self, index: _Index) -> list[str]:
        """Git's answer. In a fresh clone or a copy, git cannot trust the index's times and reads the files
        on every call: then its answer is kept while no tracked file is touched.
        """
        stamps = None
        if self._git_is_slow and self._compared and self._compared[0] is index:
            stamps = self._disk.stamps(index.blobs)
            if stamps is not None and stamps == self._compared[1]:
                return self._compared[2]
        start = time.perf_counter()
        self._compared = index, stamps, self._list("--modified")
        self._git_is_slow = time.perf_counter() - start > _SECONDS_PER_STAMP * len(index.blobs)
        return self._compared[2]

    def _exclude_options(self) -> list[str]:
        """The user's and the repository's own ignore files, the one that wins last."""
        personal = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "ignore")
        chosen = self._setting("core.excludesFile") or personal
        files = (
            self._disk.root / os.path.expanduser(chosen),  # noqa: PTH111 (pathlib raises without a home)
            self._repository.common_dir / "info" / "exclude",
        )
        return [f"--exclude-from={file}" for file in files if os.access(file, os.R_OK) and file.is_file()]

    def _setting(self, name: str) -> str | None:
        return self._config[name] if name in self._config else None  # noqa: SIM401 (Config has no get)

    def _list(self, *options: str) -> list[str]:
        settings = [
            word
            for name in _HONOURED_SETTINGS
            if (value := self._setting(name))
            for word in ("-c", f"{name}={value}")
        ]
        output = run_git(
            self._repository,
            [*settings, "ls-files", "-z", *options],
            max_bytes=LISTING_BYTES,
            seconds=LISTING_SECONDS,
            with_work_tree=True,
        )
        if output.error:
            raise WherefixError(
                f"cannot list the working tree ({output.error}): repair it, or name a revision with --rev"
            )
        if output.cut or output.stdout.count(b"\0") > MAX_FILES:
            raise TooManyFiles
        return decode_name(output.stdout).split("\0")[:-1]


def _parse_index(records: list[str]) -> _Index:
    index = _Index({}, {}, [], set())
    for record in records:
        # "H 100644 <id> 0\t<path>": every field before the path has a fixed width.
        tag, mode, blob, path = record[0], record[2:8], record[9:49], record[52:]
        if mode in _REASON_BY_MODE:
            index.skipped[path] = _REASON_BY_MODE[mode]
        elif path.startswith(("/", "../")) or "/../" in path:
            index.skipped[path] = "name that git would not check out"
        elif tag in "Mm":
            index.unwatched.append(path)
        else:
            index.blobs[path] = blob
            if tag in "Ss":
                index.sparse.add(path)
            elif tag == "h":
                index.unwatched.append(path)
    return index
