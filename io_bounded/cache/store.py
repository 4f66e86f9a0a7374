"""The cache: disposable results, keyed by the git ids of what they were computed from.

Each repository has a folder. Small *records* (one per blob or commit) share a SQLite file; each large
*index* is a file that loads by memory map. Damage reads as a miss, and a failed write is only noted.
"""

import hashlib
import mmap
import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakSet

from io_bounded.packing import Damaged, checksum_of, pack, unpack

T = TypeVar("T")

RECORDS_FILE = "records.sqlite"
INDEX_SUFFIX = ".index"
_FOLDER_PREFIX = "repo-"
_FOLDER_DIGITS = 16  # enough that two repositories never share a folder
FOLDER_GLOB = _FOLDER_PREFIX + "[0-9a-f]" * _FOLDER_DIGITS
_PARAMETERS = 500  # of one statement: even, and within the 999 of older SQLite
_SEAL = 1_000_000  # nanoseconds; a file system with coarser times has its files checked at every use
_LOCK_SECONDS = 30  # many workers take turns to write
# Any other error may come from a garbled file, even "read-only", which one byte of the header can say.
_NOT_DAMAGE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
# A checksum does not cover the key, so keys are read from their rows: SQLite's own index may be garbled.
_SELECT = "SELECT {} FROM records WHERE rowid IN (SELECT rowid FROM records WHERE key IN ({}))"
_maps: WeakSet[mmap.mmap] = WeakSet()


def cache_root() -> Path:
    if moved := os.environ.get("WHEREFIX_CACHE"):
        return Path(moved).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("wherefix")


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogateescape")).hexdigest()[:32]


def folder_name(repository_dir: Path) -> str:
    return _FOLDER_PREFIX + digest(str(repository_dir))[:_FOLDER_DIGITS]


def remove_records(folder: Path) -> None:
    for suffix in ("", "-journal"):
        (folder / (RECORDS_FILE + suffix)).unlink(missing_ok=True)


def _map(descriptor: int) -> mmap.mmap:
    """Each map holds a descriptor, and a large repository has more shards than a shell's usual limit."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < 2 * len(_maps):
            with suppress(OSError, ValueError):
                wanted = 2 * soft if hard == resource.RLIM_INFINITY else min(2 * soft, hard)
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    _maps.add(mapped := mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ))
    return mapped


def _seal(descriptor: int, packed: bytes | mmap.mmap) -> None:
    """Note the use, for eviction, with the checksum's last digits in place of the time's."""
    now = time.time_ns()
    stamp = now - now % _SEAL + checksum_of(packed) % _SEAL
    with suppress(OSError, TypeError):  # Windows takes no descriptor
        os.utime(descriptor, ns=(stamp, stamp))


def _is_sealed(status: os.stat_result, packed: mmap.mmap) -> bool:
    """Whether the file was found whole since the machine started, and nothing has written to it after that.

    Checking it again would read all of it, where a query needs a few pages.
    """
    is_recent = status.st_mtime > time.time() - time.monotonic()
    return is_recent and status.st_mtime_ns % _SEAL == checksum_of(packed) % _SEAL


class Cache:
    """One repository's part of the cache. Keys must carry the version of what they name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.trouble = ""  # why the cache could not be used, if it could not

    def has_index(self, key: str) -> bool:
        return os.access(self.folder / (key + INDEX_SUFFIX), os.R_OK)

    def load_index(self, key: str, kind: type[T]) -> T | None:
        try:
            descriptor = os.open(f"{self.folder}/{key}{INDEX_SUFFIX}", os.O_RDONLY)
            try:
                mapped = _map(descriptor)
                index = unpack(mapped, kind, checked=_is_sealed(os.fstat(descriptor), mapped))
                _seal(descriptor, mapped)
            finally:
                os.close(descriptor)
        except (OSError, ValueError, Damaged):  # mmap raises ValueError on an empty file
            return None
        return index

    def store_index(self, key: str, index: object) -> bool:
        """Whether it could be written."""
        with self._noting_trouble():
            self.folder.mkdir(parents=True, exist_ok=True)
            handle, draft = tempfile.mkstemp(dir=self.folder, suffix=".draft")
            try:
                with os.fdopen(handle, "wb") as file:
                    file.write(packed := pack(index))
                    file.flush()
                    _seal(handle, packed)
                Path(draft).replace(self.folder / (key + INDEX_SUFFIX))
                return True
            finally:
                Path(draft).unlink(missing_ok=True)
        return False

    def count_records(self, keys: Sequence[str]) -> int:
        return sum(count for (count,) in self._select("count(key)", keys))

    def load_records(self, keys: Sequence[str], kind: type[T]) -> dict[str, T]:
        records, rows = {}, dict(self._select("key, value", keys))
        for key in filter(rows.__contains__, keys):
            with suppress(Damaged, TypeError):  # a garbled page can turn a value into another type
                records[key] = unpack(rows[key], kind)
        with suppress(OSError):
            os.utime(self.folder / RECORDS_FILE)
        return records

    def store_records(self, records: Mapping[str, object]) -> None:
        if not records:
            return
        values = [value for key, record in records.items() for value in (key, pack(record))]
        with self._noting_trouble(), closing(self._connect()) as database, database:
            # Not `executemany`: at every row it hands Python's lock to another thread, and waits for it.
            for start in range(0, len(values), _PARAMETERS):
                batch = values[start : start + _PARAMETERS]
                rows = ",".join(["(?, ?)"] * (len(batch) // 2))
                database.execute(f"INSERT OR REPLACE INTO records VALUES {rows}", batch)
        # With its rows out of order, SQLite reports no error and never finds them again.
        if not self.trouble and self.count_records(list(records)) < len(records):
            with self._noting_trouble():
                remove_records(self.folder)

    def _select(self, columns: str, keys: Sequence[str]) -> list[Any]:
        rows: list[Any] = []
        with self._noting_trouble(), closing(self._connect()) as database:
            for start in range(0, len(keys), _PARAMETERS):
                batch = keys[start : start + _PARAMETERS]
                rows += database.execute(_SELECT.format(columns, ",".join("?" * len(batch))), batch)
        return rows

    def _connect(self) -> sqlite3.Connection:
        self.folder.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.folder / RECORDS_FILE, timeout=_LOCK_SECONDS)
        try:
            # Every value has a checksum, so a power cut can cost time but cannot change an answer.
            database.executescript(
                "PRAGMA synchronous = OFF; PRAGMA page_size = 16384;"
                "CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, value BLOB)"
            )
        except BaseException:
            database.close()
            raise
        return database

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            # Python's own errors, such as a key or a complaint that is no longer text, carry no code.
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _NOT_DAMAGE:
                self.trouble = str(error)
            else:
                with self._noting_trouble():
                    remove_records(self.folder)
        except OSError as error:
            self.trouble = error.strerror or str(error)
