"""A batch: some commits as the log lists them, and which of their blobs can be compared."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct

from domain_workers.history.renames import blobs_to_compare
from domain_workers.languages import diff_drivers
from io_bounded.git.blobs import blob_sizes
from io_bounded.git.history import Change, Commit, NoHistory, packs_key, read_commits
from io_bounded.snapshot.repository import Repository

BULK_FILES = 40  # a commit that touches more says nothing about any one of them
# Hardly any larger file is written by hand, and comparing a bundle costs as much as a hundred commits.
MAX_COMPARED_BYTES = 400 * 1024


class Batch(Struct):
    commits: list[Commit]
    with_patches: bool
    treeless: set[str]  # the commits whose changes are unknown
    sizes: dict[str, int]  # of the blobs that may be compared, and that the repository has
    packs: str  # its `packs_key`

    def readable(self) -> list[str]:
        return [blob for blob, size in self.sizes.items() if size <= MAX_COMPARED_BYTES]


def read_batch(repository: Repository, ids: Sequence[str], with_patches: bool) -> Batch:
    packs, treeless = packs_key(repository), set()
    try:
        commits = list(read_commits(repository, ids))
    except NoHistory:  # one missing tree ends the whole log
        bare = list(read_commits(repository, ids, with_changes=False))
        unknown = [one for one in bare if not (one.is_merge or repository.has_trees(one.id))]
        treeless = {commit.id for commit in unknown}
        commits = [*read_commits(repository, [one for one in ids if one not in treeless]), *unknown]
    extensions = compared_extensions() if with_patches else set()
    blobs = (blob for commit in commits for blob in _blobs(commit, extensions) if blob)
    return Batch(commits, with_patches, treeless, blob_sizes(repository, blobs), packs)


def compared_extensions() -> set[str]:
    return {extension for driver in diff_drivers() for extension in driver.extensions.split()}


def edited(commit: Commit, limit: int = BULK_FILES) -> list[Change]:
    """Without the files that only moved, and none for a bulk commit."""
    changes = [c for c in commit.changes if c.old_blob != c.new_blob or not is_move(c)]
    return changes if len(changes) <= limit else []


def is_move(change: Change) -> bool:
    return "" != change.old_path != change.new_path != ""


def _blobs(commit: Commit, extensions: Collection[str]) -> Iterator[str]:
    yield from (compared := blobs_to_compare(commit))
    # A rename is still two changes here, and will count as one.
    for change in edited(commit, BULK_FILES + len(compared) // 2) if extensions else ():
        if change.new_path.rpartition(".")[2] in extensions:
            yield from (change.old_blob, change.new_blob)
