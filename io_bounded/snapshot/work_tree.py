"""A working tree's files are those of the index, corrected by what differs on disk.

The git program lists both, because libgit2 cannot read a split or a sparse index, and pygit2 shows
neither which files a sparse checkout left out nor a status with a name that is not UTF-8.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from msgspec import Struct

from io_bounded.cache.store import Cache, digest
from io_bounded.errors import WherefixError
from io_bounded.git.command import GitFolders, GitOutput, run_git
from io_bounded.snapshot.disk import Disk, Stamp, stamp_of
from io_bounded.snapshot.edit_watch import EditWatch
from io_bounded.snapshot.folder_watch import IGNORE_FILE, FolderWatch, Seen
from io_bounded.snapshot.inventory import (
    FILTERED,
    LINK,
    MAX_FILES,
    NESTED_REPOSITORY,
    SUBMODULE,
    Inventory,
    TooManyFiles,
    decode_name,
)
from io_bounded.snapshot.listings import FEWEST_FILES, LISTING_VERSION, Blobs, Listing
from io_bounded.snapshot.preferences import Preferences, read_preferences

LISTING_SECONDS = 60  # a dead network mount must not hang the query
LISTING_BYTES = MAX_FILES * 256  # a generous mean for a path with its id
_SPARE_FOLDERS = 1000  # with this many more folders than tracked files, most of a watch would be wasted

_REASON_BY_MODE = {"120000": LINK, "160000": SUBMODULE}


class _Index(Struct, dict=True):
    stamp: Stamp | None
    listing: Listing
    raw_unwatched: bytes  # names need not be text
    raw_sparse: bytes

    @cached_property
    def unwatched(self) -> list[str]:
        """Conflicted and assume-unchanged files: git's word on them is not enough, the disk decides."""
        return decode_name(self.raw_unwatched).split("\0")[:-1]

    @cached_property
    def sparse(self) -> set[str]:
        """Files that need not be on disk. One that is there all the same may have been edited."""
        return set(decode_name(self.raw_sparse).split("\0")[:-1])


class _Untracked(Struct):
    """Git's list of untracked files, which holds while the conditions are the same and the folders quiet."""

    conditions: str  # a digest of all that it depends on, apart from the folders and their ignore files
    paths: list[str]
    watching: str  # a digest of all that decides which folders are watched
    seen: Seen


class WorkTree:
    _preferences: Preferences  # read again by each public method

    def __init__(self, repository: GitFolders, disk: Disk) -> None:
        assert repository.git_dir is not None
        self._repository = repository
        self._index_file = repository.git_dir / "index"
        self._disk = disk
        self._parsed: _Index | None = None
        self._edited: tuple[_Index, set[str], Inventory, Listing] | None = None
        self._edits: EditWatch | None = None
        self._listed: _Untracked | None = None

    def files(self, cache: Cache | None) -> tuple[Listing, frozenset[str]]:
        """With the paths whose content is only on disk. The listing is one object until a file changes."""
        self._preferences = read_preferences(self._repository)
        # Untracked and edited files are looked for side by side.
        with ThreadPoolExecutor(1) as pool:
            is_first, index = self._parsed is None, self._index(cache)
            cache = cache if len(index.listing.paths) >= FEWEST_FILES else None
            edits = self._edit_watch(index, cache if is_first else None)
            if is_first and cache is None:
                # Most processes take one snapshot, and would gain nothing by a watch that is not stored.
                untracked = pool.submit(self._list_untracked)
            else:
                untracked = pool.submit(self._untracked, index, cache if is_first else None)
                if edits.is_slow:
                    wait([untracked])  # Two threads that both stamp files only slow each other down.
            differing = self._modified(index, edits, cache) + untracked.result()
        nested = {path[:-1]: NESTED_REPOSITORY for path in differing if path.endswith("/")}
        suspects = {path for path in index.sparse if os.path.lexists(f"{self._disk.root}/{path}")}
        suspects.update(index.unwatched)
        suspects.update(
            path
            for path in differing
            if not (
                path.endswith("/") or path in index.sparse or index.listing.skipped.get(path) == SUBMODULE
            )
        )
        recorded = Blobs(index.listing)
        found = Inventory(
            {path: recorded[path] for path in suspects if path in recorded}, set(), dict(nested)
        )
        self._disk.add(suspects, found)
        self._skip_filtered(found)
        paths, last = suspects | nested.keys(), self._edited
        if last is None or last[0] is not index or last[1:3] != (paths, found):
            last = self._edited = index, paths, found, index.listing.edited(paths, found)
        return last[3], frozenset(found.on_disk)

    def staged(self) -> Listing:
        """Return what a commit would hold. For the hooks of `commit -a`, git names an index of its own."""
        self._preferences = read_preferences(self._repository)
        named = os.environ.get("GIT_INDEX_FILE")
        output = self._git(
            "ls-files", "-z", "--stage", "-v", index_file=Path(named).absolute() if named else None
        )
        records = self._fields(output)
        if any(record[0] in "Mm" for record in records):
            raise WherefixError("the index has unmerged files: resolve the conflicts, and `git add` them")
        return _parse_index(None, records).listing

    def has_files_in(self, folder: str) -> bool:
        """Tracked ones, or untracked ones that no rule excludes."""
        self._preferences = read_preferences(self._repository)
        return bool(self._list("--cached", "--others", *self._ignore_rules(), "--", f":(literal){folder}"))

    def _index(self, cache: Cache | None) -> _Index:
        stamp, index = stamp_of(self._index_file), self._parsed
        slot = f"index.{LISTING_VERSION}.{digest(str(self._index_file))}"
        if stamp and cache and (index is None or index.stamp != stamp):
            index = cache.load_index(slot, _Index)
        if stamp is None or index is None or index.stamp != stamp:
            index = _parse_index(stamp, self._list("--stage", "-v"))
            if stamp and cache and len(index.listing.paths) >= FEWEST_FILES:
                cache.store_index(slot, index)
        self._parsed = index
        return index

    def _slot(self, kind: str) -> str:
        return f"{kind}.{LISTING_VERSION}.{digest(str(self._index_file), str(self._disk.root))}"

    def _edit_watch(self, index: _Index, cache: Cache | None) -> EditWatch:
        last = cache.load_index(self._slot("edits"), EditWatch) if cache else self._edits
        conditions = digest(repr(index.stamp), *self._preferences.options)
        return last if last and index.stamp and last.conditions == conditions else EditWatch(conditions)

    def _modified(self, index: _Index, last: EditWatch, cache: Cache | None) -> list[str]:
        def ask(paths: Sequence[str]) -> list[str]:
            return self._list("--modified", "--", *(f":(literal){path}" for path in paths))

        edits = self._edits = last.updated(index.listing, self._disk, ask)
        with suppress(UnicodeEncodeError):  # a name that is not text
            if cache and edits != last and (edits.is_slow or last.is_slow):
                cache.store_index(self._slot("edits"), edits)
        return edits.edited

    def _untracked(self, index: _Index, cache: Cache | None) -> list[str]:
        """Git's answer, or the last one if that still holds. A `cache` carries it to the next process."""
        files, settings = self._preferences.exclude_files, self._preferences.options
        if any(path.endswith(IGNORE_FILE) for path in index.sparse):
            # Git may read these rules from the index, where `_not_entered` does not look.
            return self._list_untracked()
        submodules = {f"{path}/" for path, reason in index.listing.skipped.items() if reason == SUBMODULE}
        stamps = [index.stamp, *map(stamp_of, files)]
        conditions, watching = digest(repr((stamps, files, settings))), digest(*sorted(submodules), *settings)
        slot = self._slot("untracked")
        # The watch reports a change only once, so the old answer must not outlive a failure of git.
        last, self._listed = cache.load_index(slot, _Untracked) if cache else self._listed, None
        limit = len(index.listing.paths) + _SPARE_FOLDERS
        watch = FolderWatch(self._disk, partial(self._not_entered, submodules), limit)
        if last and last.watching == watching and (last.conditions == conditions or not last.seen.gave_up):
            watch.seen = last.seen
        if not (watch.is_quiet() and last and last.conditions == conditions and None not in stamps):
            last = _Untracked(conditions, self._list_untracked(), watching, watch.seen)
            with suppress(UnicodeEncodeError):  # a name that is not text
                if cache:
                    cache.store_index(slot, last)
        self._listed = last
        return last.paths

    def _not_entered(self, submodules: set[str], folders: list[str]) -> set[str]:
        """Only `.gitignore` files are asked, which outrank the other rules. A failure leaves more watched."""
        # The dot keeps a colon from being read as magic. With its slash, `out/` would match `out/*`.
        asked = b"".join(b"./%b\0" % os.fsencode(folder[:-1]) for folder in folders)
        output = self._git("check-ignore", "--no-index", "-z", "--stdin", stdin=asked)
        return submodules | {f"{os.fsdecode(name[2:])}/" for name in output.stdout.split(b"\0")[:-1]}

    def _list_untracked(self) -> list[str]:
        return self._list("--others", *self._ignore_rules())

    def _ignore_rules(self) -> list[str]:
        return ["--exclude-standard", *(f"--exclude-from={file}" for file in self._preferences.exclude_files)]

    def _skip_filtered(self, found: Inventory) -> None:
        """Leave out the copies on disk that a filter stands between: git may hold them encrypted."""
        if not (self._preferences.filters and found.on_disk):
            return
        asked = b"".join(b"./%b\0" % os.fsencode(path) for path in found.on_disk)
        fields = self._fields(self._git("check-attr", "-z", "--stdin", "filter", stdin=asked))
        for path, name in zip(fields[::3], fields[2::3], strict=True):
            if name in self._preferences.filters:
                found.skip(path.removeprefix("./"), FILTERED)

    def _git(self, *arguments: str, stdin: bytes = b"", index_file: Path | None = None) -> GitOutput:
        return run_git(
            self._repository,
            [*self._preferences.options, *arguments],
            stdin=stdin,
            max_bytes=LISTING_BYTES,
            seconds=LISTING_SECONDS,
            with_work_tree=True,
            index_file=index_file,
        )

    def _list(self, *options: str) -> list[str]:
        return self._fields(self._git("ls-files", "-z", *options))

    @staticmethod
    def _fields(output: GitOutput) -> list[str]:
        if output.error:
            raise WherefixError(
                f"cannot list the working tree ({output.error}): repair it, or name a revision with --rev"
            )
        if output.cut or output.stdout.count(b"\0") > MAX_FILES:
            raise TooManyFiles
        return decode_name(output.stdout).split("\0")[:-1]


def _parse_index(stamp: Stamp | None, records: list[str]) -> _Index:
    found, unwatched, sparse = Inventory(), [], []
    for record in records:
        # "H 100644 <id> 0\t<path>": every field before the path has a fixed width.
        tag, mode, blob, path = record[0], record[2:8], record[9:49], record[52:]
        if mode in _REASON_BY_MODE:
            found.skipped[path] = _REASON_BY_MODE[mode]
        elif path.startswith(("/", "../")) or "/../" in path:
            found.skipped[path] = "name that git would not check out"
        elif tag in "Mm":
            unwatched.append(path)
        else:
            found.blobs[path] = blob
            if tag in "Ss":
                sparse.append(path)
            elif tag == "h":
                unwatched.append(path)
    raw = ("\0".join([*paths, ""]).encode(errors="surrogateescape") for paths in (unwatched, sparse))
    return _Index(stamp, Listing.of(found), *raw)
