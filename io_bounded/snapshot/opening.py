"""Finding the repository around a folder, and opening it wherever git would."""

import os
import threading
from pathlib import Path

import pygit2
from pygit2.enums import RepositoryOpenFlag

from io_bounded.errors import WherefixError
from io_bounded.git.command import git_accepts

# pygit2 spreads libgit2's failures over these.
GIT_ERRORS = (pygit2.GitError, KeyError, ValueError, OSError)

_MIB = 1024 * 1024
_NOT_OWNED = "not owned by current user"
# libgit2 refuses these, though none changes how files are read. Every read expects missing objects, and
# the storage of refs is checked after opening.
_HARMLESS_EXTENSIONS = ["partialclone", "refstorage", "noop-v1", "compatobjectformat", "submodulepathconfig"]
_OWNER_CHECK = threading.Lock()  # libgit2 has one switch for the whole process


def existing_folder(path: Path) -> Path:
    try:
        folder = Path(os.path.realpath(path, strict=True))
    except (OSError, ValueError) as error:
        cause = "permission denied for" if isinstance(error, PermissionError) else "no such"
        raise WherefixError(
            f"{cause} repository {str(path)!r}: give the path of a folder to search"
        ) from error
    if not folder.is_dir():
        raise WherefixError(f"{str(path)!r} is a file: give the folder of the repository instead")
    return folder


def open_git(folder: Path) -> tuple[Path, pygit2.Repository | None]:
    """The root of the repository around `folder`, and its git data unless it is a plain folder."""
    discovered = pygit2.discover_repository(folder)
    if discovered is None:
        return folder, None
    _configure_libgit2()
    git_dir = Path(discovered).resolve()
    # The root is where the search stopped. `core.worktree` is not believed: it could name any folder.
    root = next(
        place
        for place in (folder, *folder.parents)
        if (place == git_dir and place.name != ".git")
        or (os.path.lexists(place / ".git") and _same_git_dir(place, git_dir))
    )
    # Without a config file, libgit2 would take a bare repository's parent for its working tree.
    bare = RepositoryOpenFlag.BARE if root == git_dir else RepositoryOpenFlag(0)
    git = _open_if_trusted(root, RepositoryOpenFlag.NO_SEARCH | bare)
    return git_dir if git.is_bare else root, git


def has_reftable(git: pygit2.Repository) -> bool:
    """Tell whether the refs are in a reftable instead of files. Any other storage is refused."""
    storage = setting(git.config, "extensions.refStorage")
    if storage not in (None, "files", "reftable"):
        raise ValueError(f"its refs are stored as {storage!r}, which is not supported")
    return storage == "reftable"


def setting(config: pygit2.Config, name: str) -> str | None:
    """The last value, which need not be UTF-8. A name without a value means "true"."""
    try:
        value = config[name]
    except KeyError:
        return None
    except UnicodeDecodeError as error:
        return os.fsdecode(error.object)
    return "true" if value is None else value


def _open_if_trusted(root: Path, flags: RepositoryOpenFlag) -> pygit2.Repository:
    """libgit2 knows only some ways to name a `safe.directory`, so git has the last word."""
    with _OWNER_CHECK:
        try:
            return pygit2.Repository(root, flags)
        except GIT_ERRORS as error:
            if _NOT_OWNED not in str(error) or not git_accepts(root):
                raise
        pygit2.settings.owner_validation = False
        try:
            return pygit2.Repository(root, flags)
        finally:
            pygit2.settings.owner_validation = True


def _same_git_dir(place: Path, git_dir: Path) -> bool:
    """False for a folder whose `.git` is something that the search passed over, such as an empty folder."""
    return (place / ".git").is_file() or (place / ".git").resolve() == git_dir


def common_dir_of(git_dir: Path) -> Path:
    pointer = git_dir / "commondir"
    if not pointer.is_file():
        return git_dir
    return (git_dir / os.fsdecode(pointer.read_bytes().rstrip(b"\r\n"))).resolve()


def _configure_libgit2() -> None:
    # By default libgit2 keeps 256 MiB of objects and maps whole packs, which then count as resident.
    pygit2.settings.cache_max_size(16 * _MIB)
    pygit2.settings.mwindow_size = 4 * _MIB
    pygit2.settings.mwindow_mapped_limit = 32 * _MIB
    pygit2.settings.set_extensions(_HARMLESS_EXTENSIONS)


def explain(error: Exception) -> str:
    message = " ".join(str(error).split())
    if "sha256" in message.rpartition(": ")[2] or "extensions.objectformat" in message:
        return "SHA-256 repositories are not supported; export the files with `git archive` and search those"
    if _NOT_OWNED in message:
        return "another user owns it; if you trust it, run `git config --global --add safe.directory PATH`"
    return f"{message}; check it with `git status`"
