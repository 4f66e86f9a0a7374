"""A repository is where snapshots come from: a working tree, a bare repository or a plain folder.

It is untrusted data. Nothing is written into it, no link is followed out of it, and nothing that its
configuration names is run.
"""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

import pygit2

from io_bounded.cache.store import Cache, cache_root, folder_name
from io_bounded.errors import WherefixError
from io_bounded.git.command import GIT_MISSING
from io_bounded.snapshot import reftable
from io_bounded.snapshot.content import searchable_text
from io_bounded.snapshot.disk import Disk, blob_id
from io_bounded.snapshot.inventory import (
    FILTERED,
    MAX_FILE_BYTES,
    SUBMODULE,
    TOO_LARGE,
    Inventory,
    TooManyFiles,
    Unreadable,
    printable,
)
from io_bounded.snapshot.listings import Blobs, Listing, is_complete, listed
from io_bounded.snapshot.log import Log
from io_bounded.snapshot.opening import (
    GIT_ERRORS,
    common_dir_of,
    existing_folder,
    explain,
    has_reftable,
    open_git,
)
from io_bounded.snapshot.preferences import HARMLESS_FILTERS
from io_bounded.snapshot.submodules import Joined, inner_folders, joined
from io_bounded.snapshot.trees import Trees
from io_bounded.snapshot.work_tree import WorkTree

STAGED = ":0"  # in place of a revision, the files of git's index; no ref has a colon
_DEEPEN = "deepen this shallow clone with `git fetch --unshallow --tags`"


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The files that one query sees: each path with the git id of its content.

    The id is the same whether the content sits in the object store or only on disk, so work that is
    keyed by it is shared between branches, worktrees and commits.
    """

    repository: "Repository"
    commit: str | None
    """The revision, or HEAD for a working tree. None before the first commit and in a plain folder."""
    listing: Listing = field(repr=False)
    on_disk: frozenset[str] = field(repr=False)
    """The paths whose content is read from disk, because the object store may not have it."""
    is_working_tree: bool = False
    submodules: tuple[str, ...] = ()
    """The folders of those whose files are among the blobs. The others are skipped."""

    @property
    def blobs(self) -> Mapping[str, str]:
        """Path to blob id, sorted by path."""
        return Blobs(self.listing)

    @property
    def skipped(self) -> dict[str, str]:
        """Path to the reason why it is not among the blobs, sorted by path."""
        return self.listing.skipped

    def submodule_of(self, path: str) -> str | None:
        return next((folder for folder in self.submodules if path.startswith(f"{folder}/")), None)

    def read(self, path: str) -> bytes:
        if path not in self.blobs:
            raise Unreadable(path, self.skipped.get(path, "no such file in the snapshot"))
        return self.repository.read_blob(path, self.blobs[path], path in self.on_disk)


class Repository:
    """The repository that holds `path`. Keep it between queries: later snapshots reuse earlier work."""

    root: Path
    """The working tree, the bare directory or the plain folder. `Repository(root)` opens it again."""
    git_dir: Path | None
    common_dir: Path
    """What linked worktrees share. The root, for a plain folder."""
    warnings: list[str]
    """Where the files are not those that the user may expect."""

    def __init__(self, path: Path, keeps_listings: bool = False) -> None:
        self._keeps_listings = keeps_listings
        self._last_tree: tuple[str, Listing] | None = None
        self._last_joined: Joined | None = None
        self._inner: dict[tuple[Path, Path], Repository] = {}
        folder = existing_folder(path)
        try:
            self.root, self._git = open_git(folder)
            self._has_reftable = self._git is not None and has_reftable(self._git)
        except GIT_ERRORS as error:
            raise WherefixError(f"cannot open the repository at {str(path)!r}: {explain(error)}") from error
        self._disk = Disk(self.root)
        self.git_dir, self.warnings = None, []
        self.common_dir = self.root
        if self._git is not None:
            self.git_dir = Path(self._git.path).resolve()
            self.common_dir = common_dir_of(self.git_dir)
            self._objects = self._git.odb
            self._trees = Trees(self._objects)
            self._work_tree = WorkTree(self, self._disk)
            if self._is_left_out(folder):
                self.warnings.append(
                    f"the repository at {str(self.root)!r} ignores {str(folder)!r}, which is read "
                    "as a plain folder; name the repository with --repo to search it instead"
                )
                self.root = self.common_dir = folder
                self._git, self.git_dir, self._disk = None, None, Disk(folder)

    @property
    def is_outdated(self) -> bool:
        """A plain folder has become a git repository since it was opened."""
        return self._git is None and (self.root / ".git" / "HEAD").is_file()

    @property
    def cache(self) -> Cache:
        return Cache(cache_root() / folder_name(self.common_dir))

    @property
    def work_tree(self) -> Path | None:
        return None if self.root == self.git_dir else self.root

    @property
    def log(self) -> Log:
        return reftable.ReftableLog(self._git, self) if self._git and self._has_reftable else Log(self._git)

    @property
    def is_shallow(self) -> bool:
        return self._git is not None and self._git.is_shallow

    def snapshot(self, rev: str | None = None) -> Snapshot:
        """The files of `rev`. Without one: the working tree as git sees it, or a bare repository's HEAD."""
        snapshot = self._own_snapshot(rev)
        folders = [path for path, reason in snapshot.skipped.items() if reason == SUBMODULE]
        inner = {folder: found for folder in folders if (found := self._submodule_at(folder, snapshot))}
        if not inner:
            return snapshot
        listings = {folder: found.listing for folder, found in inner.items()}
        cache = self.cache if self._keeps_listings else None
        try:
            last = self._last_joined = joined(snapshot.listing, listings, self._last_joined, cache)
        except TooManyFiles:  # The repository's own files can still be searched.
            return snapshot
        edited = (f"{folder}/{path}" for folder, found in inner.items() for path in found.on_disk)
        on_disk = snapshot.on_disk.union(filter(Blobs(last.listing).__contains__, edited))
        return replace(snapshot, listing=last.listing, on_disk=on_disk, submodules=tuple(inner))

    def _submodule_at(self, folder: str, outer: Snapshot) -> Snapshot | None:
        """Return a submodule as it is checked out, or as a revision records it, if that is at hand."""
        inner = self._inner_repository(folder)
        with suppress(WherefixError):
            if inner and outer.is_working_tree:
                return inner.snapshot() if inner.work_tree else None
            if inner and outer.commit:
                return inner.snapshot(self.log.blob_at(outer.commit, folder))
        return None

    def _inner_repository(self, folder: str) -> "Repository | None":
        if (found := inner_folders(self, folder)) is None:
            return None
        if found not in self._inner:
            try:
                self._inner[found] = Repository(found[0], self._keeps_listings)
            except WherefixError:
                return None
        # The search for a repository passes over a damaged one, and finds the one around it.
        inner = self._inner[found]
        return inner if (inner.root, inner.git_dir) == found else None

    def _own_snapshot(self, rev: str | None) -> Snapshot:
        if rev == STAGED:
            return self._staged()
        if rev is not None:
            return self._snapshot_of(self._commit(rev))
        if self._git is None:
            return self._uncommitted(self._walk())
        head = self._head()
        if self.root == self.git_dir:
            return self._snapshot_of(head) if head is not None else self._uncommitted(Inventory())
        commit = None if head is None else str(head.id)
        if shutil.which("git"):
            listing, on_disk = self._work_tree.files(self.cache if self._keeps_listings else None)
        else:
            found = self._walk_without_git()
            listing, on_disk = Listing.of(found), frozenset(found.on_disk)
        if head is not None and self.git_dir is not None and not (self.git_dir / "index").exists():
            # A clone with no checkout: HEAD's files were never there, and nobody deleted them.
            found = Inventory(dict(Blobs(listing).items()), set(), listing.skipped)
            listing = self._snapshot_of(head).listing.edited([*found.blobs, *found.skipped], found)
        return Snapshot(self, commit, listing, on_disk, True)

    def _staged(self) -> Snapshot:
        if self._git is None or self.work_tree is None:
            raise WherefixError(f"nothing can be staged in {str(self.root)!r}: name a git working tree")
        head = self._head()
        return Snapshot(self, None if head is None else str(head.id), self._work_tree.staged(), frozenset())

    def base_of(self, snapshot: Snapshot, rev: str) -> Snapshot:
        """Return the files as they were when the snapshot's branch left `rev`. A first commit has none."""
        if self._git is not None and snapshot.commit is None and rev == "HEAD":
            return Snapshot(self, None, Listing.of(Inventory()), frozenset())
        return self.snapshot(self.merge_base(rev, snapshot.commit or "HEAD"))

    def paths_in(self, folder: str) -> list[str]:
        """Return the paths of a submodule or a nested repository at its HEAD, if that is at hand."""
        inner = self._inner_repository(folder)
        try:
            return [f"{folder}/{path}" for path in inner.snapshot("HEAD").blobs] if inner else []
        except WherefixError:
            return []

    def commit_id(self, rev: str) -> str:
        return str(self._commit(rev).id)

    def commit_time(self, rev: str) -> int:
        """Seconds since the epoch."""
        return self._commit(rev).commit_time

    def has_commit(self, rev: str) -> bool:
        try:
            self._commit(rev)
        except WherefixError:
            return False
        return True

    def merge_base(self, one: str, other: str) -> str:
        """The commit at which two revisions parted."""
        commits = self._commit(one).id, self._commit(other).id
        assert self._git is not None
        try:
            base = self._git.merge_base(*commits)
        except GIT_ERRORS as error:
            raise WherefixError(f"cannot compare {one!r} with {other!r}: {explain(error)}") from error
        if base is None:
            cure = _DEEPEN if self.is_shallow else "name an ancestor"
            raise WherefixError(f"{one!r} and {other!r} have no commit in common: {cure}")
        return str(base)

    def has_trees(self, commit: str) -> bool:
        """Whether git can tell which files `commit` changed. A treeless clone lacks most trees."""
        found = self._commit(commit)
        parents = [self._commit(str(parent)) for parent in found.parent_ids]
        return all(self._trees.can_compare(str(parent.tree_id), str(found.tree_id)) for parent in parents)

    def read_blob(self, path: str, blob: str, on_disk: bool) -> bytes:
        """Return the text whose git id is `blob` as UTF-8, or raise Unreadable with the reason.

        Every index, excerpt and prompt gets its text from here, so this is where credentials are masked.
        """
        content = self._disk.read(path) if on_disk else self._read_object(path, blob)
        if on_disk and blob_id(content) != blob:
            raise Unreadable(path, "changed since the snapshot was taken")
        return searchable_text(path, content)

    def _is_left_out(self, folder: Path) -> bool:
        """Whether `folder` is in the working tree and ignored whole, as under a repository of dotfiles."""
        assert self._git is not None and self.git_dir is not None
        if folder == self.root or folder.is_relative_to(self.git_dir) or not folder.is_relative_to(self.root):
            return False
        name = folder.relative_to(self.root).as_posix()
        # libgit2 answers without starting a process, but knows nothing of files that were added by force.
        if not (shutil.which("git") and self._git.path_is_ignored(f"{name}/")):
            return False
        return not self._work_tree.has_files_in(name)

    def _read_object(self, path: str, blob: str) -> bytes:
        missing = "missing from the object store"
        if self._git is None:
            raise Unreadable(path, missing)
        try:
            # The header gives the size without inflating the content.
            if self._objects.read_header(blob)[1] > MAX_FILE_BYTES:
                raise Unreadable(path, TOO_LARGE, permanent=True)
            return self._objects.read(blob)[1]
        except KeyError as error:
            for folder in map(str, reversed(PurePosixPath(path).parents[:-1])):
                if inner := self._inner_repository(folder):
                    try:
                        return inner._read_object(path.removeprefix(f"{folder}/"), blob)
                    except Unreadable as cause:
                        raise Unreadable(path, cause.reason, cause.permanent) from cause
            raise Unreadable(path, missing) from error
        except GIT_ERRORS as error:
            raise Unreadable(path, "damaged in the object store") from error

    def _snapshot_of(self, commit: pygit2.Commit) -> Snapshot:
        tree, last = str(commit.tree_id), self._last_tree
        if last is None or last[0] != tree or not is_complete(last[1]):
            last = tree, listed(self._trees, tree, self.cache if self._keeps_listings else None)
        self._last_tree = last
        return Snapshot(self, str(commit.id), last[1], frozenset())

    def _uncommitted(self, found: Inventory) -> Snapshot:
        return Snapshot(self, None, Listing.of(found), frozenset(found.on_disk), True)

    def _walk(self) -> Inventory:
        from io_bounded.snapshot.plain_folder import (
            folder_inventory,  # Only a plain folder pays for pathspec.
        )

        return folder_inventory(self._disk)

    def _walk_without_git(self) -> Inventory:
        """libgit2 adds the other ignore files and the filters, as far as it knows the configuration."""
        assert self._git is not None
        found = self._walk()
        for path in [path for path in found.blobs if printable(path) == path]:
            if self._git.path_is_ignored(path):
                del found.blobs[path]
                found.on_disk.remove(path)
            elif self._git.get_attr(path, "filter") not in (None, False, *HARMLESS_FILTERS):
                found.skip(path, FILTERED)
        found.skipped[".git/index"] = f"{GIT_MISSING}, so ignore files alone chose the files"
        return found

    def _head(self) -> pygit2.Commit | None:
        assert self._git is not None
        try:
            head = self._resolved("HEAD")
            is_born = bool(head) if self._has_reftable else not self._git.head_is_unborn
            if is_born:
                return self._commit(head)
            refs = reftable.refs(self) if self._has_reftable else self._git.references
        except GIT_ERRORS as error:
            raise WherefixError(f"cannot read HEAD: {explain(error)}") from error
        if self.root == self.git_dir and any(refs):
            raise WherefixError("HEAD names a branch that does not exist: name a revision with --rev")
        return None

    def _resolved(self, rev: str) -> str:
        """Return `rev` in a form that libgit2 can look up."""
        # A reader would stop at a NUL. No revision has a backslash.
        rev = rev.replace("\0", "\\")
        return reftable.resolve(self, rev) if self._has_reftable else rev

    def _commit(self, rev: str) -> pygit2.Commit:
        if self._git is None:
            cause = f"{str(self.root)!r} is not a git repository, so it has no revision {rev!r}"
            raise WherefixError(": ".join([cause, *self.warnings]))
        try:
            return self._git.revparse_single(self._resolved(rev)).peel(pygit2.Commit)
        except GIT_ERRORS as error:
            cure = _DEEPEN if self.is_shallow else "fetch it"
            raise WherefixError(
                f"no such revision {rev!r} in {str(self.root)!r}: name one commit, branch or tag, or {cure}"
            ) from error
