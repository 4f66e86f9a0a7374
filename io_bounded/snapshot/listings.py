"""A listing: an inventory as flat arrays. A large one is mapped from the cache, with no work per file."""

import hashlib
from bisect import bisect_left
from collections.abc import Collection, ItemsView, Iterator, Mapping, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from io_bounded.cache.store import Cache
from io_bounded.snapshot.inventory import MAX_FILES, Inventory, TooManyFiles, printable
from io_bounded.snapshot.trees import MISSING_FOLDER, Trees
from io_bounded.strings import Strings

LISTING_VERSION = 3  # raise this with any change to which files a tree or an index yields
FEWEST_FILES = 2000  # a smaller tree is walked in about the time that opening the cache takes
_ID = np.dtype("V20")


class Listing(Struct):
    paths: Strings  # sorted
    paths_key: str  # their digest
    ids: NDArray[np.void]  # of the blobs
    skipped: dict[str, str]

    @classmethod
    def of(cls, found: Inventory) -> "Listing":
        files = found.in_order()
        return cls._from_rows(list(files.blobs), _ids(files.blobs.values()), files.skipped)

    @classmethod
    def _from_rows(cls, paths: Sequence[str], ids: NDArray[np.void], skipped: dict[str, str]) -> "Listing":
        if len(paths) + len(skipped) > MAX_FILES:
            raise TooManyFiles
        strings = Strings.of(paths)
        return cls(strings, hashlib.sha256(strings.text.data).hexdigest(), ids, skipped)

    def edited(self, paths: Collection[str], found: Inventory) -> "Listing":
        """With what `found` says of these paths. One that it lacks is gone."""
        if not paths:
            return self
        files, named = found.in_order(), set(map(printable, paths))
        kept = {path: reason for path, reason in self.skipped.items() if path not in named}
        skipped = dict(sorted((kept | files.skipped).items())) if files.skipped else kept
        known = {path: number for path in paths if (number := self.paths.number_of(path)) is not None}
        if known.keys() == files.blobs.keys():
            ids = self.ids.copy()
            ids[[known[path] for path in files.blobs]] = _ids(files.blobs.values())
            return Listing(self.paths, self.paths_key, ids, skipped)
        others = [path for path in self.paths if path not in known]
        places = np.array([bisect_left(others, path) for path in files.blobs], int)
        ids = np.insert(np.delete(self.ids, list(known.values())), places, _ids(files.blobs.values()))
        return self._from_rows(sorted(others + list(files.blobs)), ids, skipped)


class Blobs(Mapping[str, str]):
    """A listing's blob ids by path, in order."""

    def __init__(self, listing: Listing) -> None:
        self._paths, self._ids = listing.paths, listing.ids

    def __getitem__(self, path: str) -> str:
        if (number := self._paths.number_of(path)) is None:
            raise KeyError(path)
        return bytes(self._ids[number]).hex()

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def items(self) -> ItemsView[str, str]:
        return dict(zip(self._paths, hex_ids(self._ids), strict=True)).items()


class _Listed(Struct):
    tree: str
    listing: Listing


def listed(trees: Trees, tree: str, cache: Cache | None) -> Listing:
    slot = f"listing.{LISTING_VERSION}.{tree[0]}"  # one of sixteen, or every commit's would pile up
    if cache and (stored := cache.load_index(slot, _Listed)) and stored.tree == tree:
        return stored.listing
    listing = Listing.of(trees.inventory(tree))
    if cache and len(listing.paths) >= FEWEST_FILES and is_complete(listing):
        cache.store_index(slot, _Listed(tree, listing))
    return listing


def is_complete(listing: Listing) -> bool:
    """A missing folder may be fetched later."""
    return MISSING_FOLDER not in listing.skipped.values()


def hex_ids(ids: NDArray[np.void]) -> list[str]:
    return ids.tobytes().hex(" ", _ID.itemsize).split()


def _ids(blobs: Collection[str]) -> NDArray[np.void]:
    return np.frombuffer(bytes.fromhex("".join(blobs)), _ID)
