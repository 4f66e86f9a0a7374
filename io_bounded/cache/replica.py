"""A replica: a node's own copy of a repository's object store, in its cache.

Packs and loose objects never change, so they are copied as they lie: packing them anew costs more than
analysing what they hold. A replica may lack any object, and whoever reads it must then ask for that one.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FOLDER = "replica.git"
_PATTERNS = (
    "pack/*.pack",
    "pack/*.idx",
    f"{'[0-9a-f]' * 2}/{'[0-9a-f]' * 38}",
)  # git finds a pack by its index
_MAX_ALTERNATES = 5  # in a chain, as in git
_PARCEL_BYTES = 8 << 20  # a few must fit in Ray's object store


class ObjectFile(NamedTuple):
    path: Path
    size: int


class Piece(NamedTuple):
    name: str  # of a file, within `objects`
    size: int  # of the whole file
    start: int
    content: NDArray[np.uint8]


def object_files(objects: Path, depth: int = _MAX_ALTERNATES) -> dict[str, ObjectFile]:
    """By name, with those of the stores that it borrows from."""
    files = {}
    for path in (path for pattern in _PATTERNS for path in objects.glob(pattern)):
        with suppress(OSError):  # git may be repacking
            if path.is_file() and not (path.is_symlink() or path.parent.is_symlink()):
                files[path.relative_to(objects).as_posix()] = ObjectFile(path, path.stat().st_size)
    if depth and (alternates := objects / "info" / "alternates").is_file():
        for line in filter(None, alternates.read_bytes().splitlines()):
            files |= object_files(objects / os.fsdecode(line), depth - 1)
    return files


def parcels(files: Mapping[str, ObjectFile]) -> Iterator[list[Piece]]:
    """The files in order, a few megabytes at a time."""
    parcel, room = list[Piece](), _PARCEL_BYTES
    for name, (path, size) in files.items():
        for start in range(0, size, _PARCEL_BYTES):
            with suppress(OSError, ValueError):
                parcel.append(
                    Piece(name, size, start, np.fromfile(path, np.uint8, _PARCEL_BYTES, offset=start))
                )
                room -= len(parcel[-1].content)
            if room <= 0:
                yield parcel
                parcel, room = [], _PARCEL_BYTES
    if parcel:
        yield parcel


class Replica:
    def __init__(self, cache_folder: Path) -> None:
        self.root = cache_folder / FOLDER

    @property
    def exists(self) -> bool:
        return (self.root / "HEAD").is_file()

    def lacking(self, sizes: Mapping[str, int]) -> list[str]:
        """The others count as used, so that files which the repository has dropped are evicted first."""
        lacking = []
        for name, size in sizes.items():
            try:
                os.utime(path := self.root / "objects" / name)
                lacking += [name] * (path.stat().st_size != size)
            except OSError:
                lacking.append(name)
        return lacking

    def store(self, parcel: list[Piece]) -> None:
        """A file appears with its last piece. One that cannot be written stays lacking."""
        for name, size, start, content in parcel:
            path = self.root / "objects" / name
            draft = path.with_name(f"{path.name}.{os.getpid()}.draft")
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                with draft.open("ab" if start else "wb") as file:
                    file.write(content.data)
                if draft.stat().st_size == size:
                    draft.replace(path)
                if not self.exists:
                    (self.root / "refs").mkdir(exist_ok=True)
                    (self.root / "HEAD").write_bytes(b"ref: refs/heads/unborn\n")
