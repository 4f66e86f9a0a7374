"""Finds the `wherefix.toml` that applies to a snapshot, or reads the one that the user named."""

import os
from pathlib import Path

from io_bounded.errors import WherefixError
from io_bounded.snapshot.disk import Disk
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Snapshot
from partitions.config import CONFIG_FILE, MAX_CONFIG_BYTES, Config, parse_config


class ConfigSource:
    """Where each query's configuration comes from: a file that the user named, or else the snapshot."""

    def __init__(self, named: Path | None) -> None:
        """A named file that is bad is an error at once."""
        self._name = str(named)
        self._given = _read(named, self._name) if named else None
        self._file = named.absolute() if named and named.is_file() else None  # a pipe can be read only once

    def current(self, snapshot: Snapshot) -> tuple[Config, list[str]]:
        """Return the configuration as it is now, and any warnings about it."""
        if self._file:
            self._given = _read(self._file, self._name)
        return (self._given, []) if self._given else own_config(snapshot)


def _read(path: Path, name: str) -> Config:
    try:
        with path.open("rb") as file:
            return parse_config(file.read(MAX_CONFIG_BYTES + 1), name)
    except OSError as error:
        raise WherefixError(f"cannot read {name!r} ({error.strerror}): give --config a file") from None


def own_config(snapshot: Snapshot) -> tuple[Config, list[str]]:
    """With a warning if there is a file that the user may expect to apply, and it does not."""
    root = snapshot.repository.root
    if CONFIG_FILE in snapshot.blobs:
        return parse_config(snapshot.read(CONFIG_FILE)), []
    reason = snapshot.skipped.get(CONFIG_FILE)
    if reason is None and os.path.lexists(root / CONFIG_FILE):
        try:
            if snapshot.is_working_tree:  # so git ignores the file, as it would a personal one
                return parse_config(Disk(root).read(CONFIG_FILE)), []
            reason = "not in this revision"
        except Unreadable as error:
            reason = error.reason
    return Config(), [f"{CONFIG_FILE} is not applied ({reason}): name it with --config"] if reason else []
