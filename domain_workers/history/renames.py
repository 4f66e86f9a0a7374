"""Renames with edits: a deleted and an added file of one commit that are the same file.

Their contents decide. Where those cannot be compared, as in a blobless clone, their names do.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from posixpath import splitext

from io_bounded.git.blobs import similar_blobs
from io_bounded.git.command import GitFolders
from io_bounded.git.history import Change, Commit

# Git compares every deleted file with every added one. A larger commit moves folders, and keeps the names.
_MAX_COMPARISONS = 100 * 100
# Parts at the end of a path, the surest first: all of them, then enough to tell one `index.js` from another.
_NAME_DEPTHS = (0, 3, 2, 1)

_Sides = tuple[list[Change], list[Change]]  # deleted and added


def blobs_to_compare(commit: Commit) -> list[str]:
    deleted, added = _sides(commit)
    if not 0 < len(deleted) * len(added) <= _MAX_COMPARISONS:
        return []
    return [change.old_blob for change in deleted] + [change.new_blob for change in added]


def with_renames(
    repository: GitFolders, commits: Sequence[Commit], readable: Collection[str]
) -> list[Commit]:
    """The commits, with one change for each renamed file. Only blobs in `readable` are opened."""
    compared: dict[str, _Sides] = {}
    for commit in filter(blobs_to_compare, commits):
        deleted, added = _sides(commit)
        sides = [c for c in deleted if c.old_blob in readable], [c for c in added if c.new_blob in readable]
        if all(sides):
            compared[commit.id] = sides
    groups = [([c.old_blob for c in old], [c.new_blob for c in new]) for old, new in compared.values()]
    similar = dict(zip(compared, similar_blobs(repository, groups), strict=True))
    return [
        _joined(commit, compared.get(commit.id, ([], [])), similar.get(commit.id, [])) for commit in commits
    ]


def _sides(commit: Commit) -> _Sides:
    deleted = [change for change in commit.changes if change.old_blob and not change.new_path]
    if not deleted:  # as in most commits, and then no added file is a rename
        return [], []
    return deleted, [change for change in commit.changes if change.new_blob and not change.old_path]


def _joined(commit: Commit, compared: _Sides, similar: list[tuple[int, int]]) -> Commit:
    deleted, added = _sides(commit)
    if not (deleted and added):
        return commit
    sources = {compared[1][new]: compared[0][old] for old, new in similar}
    judged = {*compared[0], *compared[1]}
    for depth in _NAME_DEPTHS:
        taken = {*sources, *sources.values()}
        for old, new in _namesakes([c for c in deleted + added if c not in taken], depth):
            if not (old in judged and new in judged):
                sources[new] = old
    gone = set(sources.values())
    changes = [
        change._replace(old_path=source.old_path, old_blob=source.old_blob)
        if (source := sources.get(change))
        else change
        for change in commit.changes
        if change not in gone
    ]
    return commit._replace(changes=changes)


def _namesakes(changes: list[Change], depth: int) -> Iterator[tuple[Change, Change]]:
    """Each deleted and added file that alone share the end of their path, apart from the extension."""
    by_name: defaultdict[tuple[str, ...], list[Change]] = defaultdict(list)
    for change in changes:
        by_name[tuple(splitext(change.old_path or change.new_path)[0].split("/")[-depth:])].append(change)
    for first, *others in by_name.values():
        if len(others) == 1 and first.old_path and others[0].new_path:
            yield first, others[0]
