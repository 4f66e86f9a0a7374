"""How much room the cache takes, and giving it back. Only files that the cache wrote are touched."""

import os
from contextlib import suppress
from pathlib import Path

from io_bounded.cache.store import FOLDER_GLOB, INDEX_SUFFIX, RECORDS_FILE
from io_bounded.errors import WherefixError

DEFAULT_LIMIT_MB = 4096  # room for a few large repositories


def size_limit() -> int:
    """The cap in bytes."""
    setting = os.environ.get("WHEREFIX_CACHE_MB") or str(DEFAULT_LIMIT_MB)
    if not setting.isdecimal():
        raise WherefixError(f"WHEREFIX_CACHE_MB is {setting!r}: set it to a whole number of megabytes")
    return int(setting) << 20


def _files(root: Path) -> list[tuple[Path, os.stat_result]]:
    paths = [
        path
        for path in root.glob(f"{FOLDER_GLOB}/*")
        if path.suffix in (INDEX_SUFFIX, ".draft") or path.name.removesuffix("-journal") == RECORDS_FILE
    ]
    found = []
    for path in paths:
        with suppress(OSError):  # another process may be trimming too
            found.append((path, path.stat()))
    return found


def size_of(root: Path) -> int:
    return sum(status.st_size for _, status in _files(root))


def trim(root: Path, limit: int) -> None:
    """Delete the least recently used files until the rest fit in `limit` bytes."""
    files = sorted(_files(root), key=lambda file: file[1].st_mtime_ns)
    excess = sum(status.st_size for _, status in files) - limit
    for path, status in files:
        if excess <= 0:
            break
        with suppress(OSError):
            path.unlink()
            excess -= status.st_size
            path.parent.rmdir()  # succeeds only for the last file


def clear(root: Path) -> None:
    trim(root, -1)
    if _files(root):
        raise WherefixError(f"cannot clear the cache in {root}: check the folder's permissions")
