"""What changed from one snapshot to another. Either may be a working tree, so no git command can tell."""

import pygit2

from io_bounded.errors import WherefixError
from io_bounded.git.patches import MAX_PATCH_FILES, FilePatch, parse_patch
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Snapshot


def patches_between(old: Snapshot, new: Snapshot) -> list[FilePatch]:
    """A file that either snapshot skips is not known to differ. A moved file is deleted and created.

    The files of submodules are left out, as `git diff` leaves them out.
    """
    paths = sorted(
        path
        for path in {path for path, _ in old.blobs.items() ^ new.blobs.items()}
        if path not in old.skipped and path not in new.skipped
        if not (old.submodule_of(path) or new.submodule_of(path))
    )
    if len(paths) > MAX_PATCH_FILES:
        raise WherefixError(
            f"{len(paths):,} files have changed, and the limit is {MAX_PATCH_FILES:,}: name a later revision"
        )
    patches = []
    for path in paths:
        before, after = _text(old, path), _text(new, path)
        text = pygit2.Patch.create_from(before, after, context_lines=1).text if before != after else ""
        runs = tuple(run for file in (parse_patch(text) if text else ()) for run in file.runs)
        patches.append(FilePatch(path * (path in old.blobs), path * (path in new.blobs), runs))
    return patches


def _text(snapshot: Snapshot, path: str) -> bytes:
    try:
        return snapshot.read(path)
    except Unreadable:  # absent or binary
        return b""
