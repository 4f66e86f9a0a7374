"""A submodule is a repository inside another, whose files join the snapshot of the outer one."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from io_bounded.cache.store import Cache, digest
from io_bounded.git.command import GitFolders
from io_bounded.snapshot.disk import Disk
from io_bounded.snapshot.inventory import Inventory, Unreadable
from io_bounded.snapshot.listings import FEWEST_FILES, LISTING_VERSION, Blobs, Listing


def inner_folders(outer: GitFolders, folder: str) -> tuple[Path, Path] | None:
    """Return the root and the git directory of the repository at `folder`.

    Without a checkout, both are the directory that git keeps for a submodule. The result is None if that is
    missing too, or if a link or a pointer would lead out of the outer repository.
    """
    checkout, modules = outer.root / folder, (outer.git_dir or outer.root / ".git") / "modules"
    root, git_dir = checkout, checkout / ".git"
    if not os.path.lexists(git_dir):
        root = git_dir = modules / folder
    elif not os.path.isdir(git_dir):  # noqa: PTH112 (pathlib raises where it may not look)
        try:
            pointer = Disk(outer.root).read(f"{folder}/.git").removeprefix(b"gitdir: ").rstrip(b"\r\n")
            git_dir = Path(os.path.realpath(checkout / os.fsdecode(pointer)))
        except (Unreadable, ValueError):
            return None
        if not git_dir.is_relative_to(modules):
            return None
    parts = git_dir / "HEAD", git_dir / "objects"
    is_whole = all(os.path.lexists(part) and os.path.realpath(part) == str(part) for part in parts)
    return (root, git_dir) if is_whole and not os.path.lexists(git_dir / "commondir") else None


class Joined(Struct):
    """A listing with the files of its submodules."""

    key: str  # of the listings that went into it
    listing: Listing


def joined(outer: Listing, inner: Mapping[str, Listing], last: Joined | None, cache: Cache | None) -> Joined:
    """Put each inner listing in the place of its folder, unless `last` or the cache has the result."""
    key = digest(*inner, *map(_key, (outer, *inner.values())))
    if last and last.key == key:
        return last
    slot = f"joined.{LISTING_VERSION}.{key[0]}"  # one of sixteen, or every edit's would pile up
    if cache and (stored := cache.load_index(slot, Joined)) and stored.key == key:
        return stored
    found = Inventory()
    for folder, listing in inner.items():
        found.blobs |= {f"{folder}/{path}": blob for path, blob in Blobs(listing).items()}
        found.skipped |= {f"{folder}/{path}": reason for path, reason in listing.skipped.items()}
    made = Joined(key, outer.edited([*inner, *found.blobs], found))
    if cache and len(made.listing.paths) >= FEWEST_FILES:
        cache.store_index(slot, made)
    return made


def _key(listing: Listing) -> str:
    return digest(listing.paths_key, hashlib.sha256(listing.ids.tobytes()).hexdigest(), repr(listing.skipped))
