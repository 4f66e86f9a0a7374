"""A folder watch tells, several times faster than git, that no untracked file has come or gone.

Creating, deleting or renaming an entry changes the stamp of its folder. So a listing holds for as long as
the folders that git looks into, and the `.gitignore` files in them, keep their stamps.
"""

import os
from collections.abc import Callable, Collection
from typing import NamedTuple

from msgspec import Struct

from io_bounded.snapshot.disk import Disk, Stamp

IGNORE_FILE = ".gitignore"


class _Shape(NamedTuple):
    """What a folder holds that decides which other places are watched."""

    subfolders: frozenset[str] = frozenset()
    has_rules: bool = False
    depends_on_more: bool = False
    """It holds a `.git`, or a link for its rules. What git makes of those depends on other files."""


class Seen(Struct):
    """All that a watch knows, so that the next process can go on with it."""

    stamps: dict[str, Stamp | None] = {}  # of folders and of ignore files
    shapes: dict[str, _Shape] = {}
    gave_up: bool = False


class FolderWatch:
    """Folders are named by their path and a slash, the root by the empty string."""

    def __init__(self, disk: Disk, not_entered: Callable[[list[str]], Collection[str]], limit: int) -> None:
        """`not_entered` picks the folders that git surely keeps out of. Past `limit` folders, it gives up."""
        self._disk, self._not_entered, self._limit = disk, not_entered, limit
        self.seen = Seen()

    def is_quiet(self) -> bool:
        """Whether it is certain that nothing has changed since the last call began."""
        if self.seen.gave_up:
            return False
        now = self._disk.stamps(self.seen.stamps)
        changed = [
            path
            for (path, before), stamp in zip(self.seen.stamps.items(), now, strict=True)
            if stamp is None or stamp != before
        ]
        if self.seen.stamps and not changed:
            return True
        # Most changes are to files, which leave the same places to watch.
        if not self.seen.stamps or not all(map(self._keeps_its_shape, changed)):
            self._walk()
        return False

    def _keeps_its_shape(self, path: str) -> bool:
        if path not in self.seen.shapes:
            return False
        stamp, shape = self._look_at(path)
        if shape == self.seen.shapes[path]:
            self.seen.stamps[path] = stamp
        return shape == self.seen.shapes[path]

    def _walk(self) -> None:
        """Each place is stamped before it is read, so a change during the walk shows at the next call."""
        self.seen = Seen()  # An interrupted walk must leave nothing to trust.
        stamps: dict[str, Stamp | None] = {}
        shapes: dict[str, _Shape] = {}
        level = [""]
        while level:
            below = []
            for folder in level:
                stamps[folder], shape = self._look_at(folder)
                shapes[folder] = shape
                if shape.depends_on_more or len(shapes) > self._limit:
                    self.seen.gave_up = True
                    return
                if shape.has_rules:
                    [stamps[folder + IGNORE_FILE]] = self._disk.stamps([folder + IGNORE_FILE])
                below += [f"{folder}{name}/" for name in shape.subfolders]
            level = sorted(set(below).difference(self._not_entered(below))) if below else []
        self.seen = Seen(stamps, shapes)

    def _look_at(self, folder: str) -> tuple[Stamp | None, _Shape]:
        [stamp] = self._disk.stamps([folder])
        try:
            with os.scandir(f"{self._disk.root}/{folder}") as listing:
                entries = {entry.name: entry for entry in listing}
            # Where case is ignored, so is that of these two names.
            special = {name.lower(): entry for name, entry in entries.items() if name.startswith(".")}
            rules = special.get(IGNORE_FILE)
            return stamp, _Shape(
                frozenset(n for n, e in entries.items() if e.is_dir(follow_symlinks=False) and n != ".git"),
                has_rules=rules is not None,
                depends_on_more=bool(folder and ".git" in special) or bool(rules and rules.is_symlink()),
            )
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return stamp, _Shape()  # Git finds nothing in it either.
        except OSError:
            return None, _Shape(depends_on_more=True)
