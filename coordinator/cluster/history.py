"""Getting a revision's history index: from the cache, or from the commits that the cache lacks."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from domain_workers.history.commits import (
    HISTORY_VERSION,
    CommitRecords,
    PatchRecord,
    cached_records,
    read_commit_records,
)
from domain_workers.history.index import HistoryIndex, build_history
from domain_workers.history.merges import merged_by
from domain_workers.protocol import ReadCommits, Source
from io_bounded.cache.store import Cache, digest
from io_bounded.git.history import NoHistory, ancestors, ancestry_key, packs_key
from io_bounded.snapshot.repository import Snapshot

DEPTH = 8000  # commits; reading the log is a large part of a cold index
PATCH_DEPTH = 2000  # the newest of them, whose patches are read too; a patch costs ten times as much
_COMMITS_PER_JOB = {False: 3000, True: 400}  # without and with patches


def history_key(snapshot: Snapshot) -> str:
    if snapshot.commit is None:
        raise NoHistory("there are no commits" if snapshot.repository.git_dir else "this is a plain folder")
    ancestry = ancestry_key(snapshot.repository, snapshot.commit)
    return digest(f"history {HISTORY_VERSION} {DEPTH} {PATCH_DEPTH}", ancestry)


def patches_of(snapshot: Snapshot, history: HistoryIndex, commits: Sequence[int]) -> list[PatchRecord]:
    """With each file under its latest name. Those that the index did not need are read now, and kept."""
    repository, ids = snapshot.repository, list(map(history.id_of, commits))
    cache = repository.cache
    known = cached_records(cache, ids, ids)
    if any(record.packs for record in known.patches.values()):
        known = known.current(packs_key(repository))
    if missing := [commit for commit in ids if commit not in known.commits or commit not in known.patches]:
        read = read_commit_records(repository, cache, missing, with_patches=True)
        known.commits |= read.commits
        known.patches |= read.patches
    return [
        _renamed(
            known.patches[own], dict(zip(known.commits[own].paths, history.paths_of(commit), strict=False))
        )
        if own in known.patches and own in known.commits
        else PatchRecord(b"", [], {}, [])
        for own, commit in zip(ids, commits, strict=True)
    ]


def _renamed(patch: PatchRecord, latest: dict[str, str]) -> PatchRecord:
    return PatchRecord(
        patch.terms,
        [(latest.get(path, path), name) for path, name in patch.functions],
        {latest.get(path, path): keys for path, keys in patch.written.items()},
        [latest.get(path, path) for path in patch.reformatted],
    )


class HistoryBuild:
    """`jobs` read what is missing, on any workers; `finish` takes their replies."""

    def __init__(self, snapshot: Snapshot, cache: Cache, source: Source, earlier: CommitRecords) -> None:
        """`earlier` holds the records of another revision, which usually shares most of its commits."""
        assert snapshot.commit is not None
        # Merges take up to half of a history.
        self._parents = ancestors(snapshot.repository, snapshot.commit, 2 * DEPTH)
        # Merges repeat other commits' changes, and roots add everything.
        self._ids = [commit for commit, parents in self._parents.items() if len(parents) == 1][:DEPTH]
        newer = takewhile(lambda commit: [commit] != self._ids[-1:], self._parents)
        self._merges = [commit for commit in newer if len(self._parents[commit]) > 1]
        recent, others = self._ids[:PATCH_DEPTH], self._ids[PATCH_DEPTH:] + self._merges
        packs = packs_key(snapshot.repository)
        earlier = earlier.current(packs)
        commits = {commit: earlier.commits[commit] for commit in recent + others if commit in earlier.commits}
        patches = {commit: earlier.patches[commit] for commit in recent if commit in earlier.patches}
        known = self.records = cached_records(
            cache, [c for c in recent + others if c not in commits], [c for c in recent if c not in patches]
        ).current(packs)
        known.commits |= commits
        known.patches |= patches
        missing = {
            True: [commit for commit in recent if commit not in known.patches or commit not in known.commits],
            False: [commit for commit in others if commit not in known.commits],
        }
        self.jobs = [
            ReadCommits(source, ids[start : start + _COMMITS_PER_JOB[with_patches]], with_patches)
            for with_patches, ids in missing.items()
            for start in range(0, len(ids), _COMMITS_PER_JOB[with_patches])
        ]

    def finish(self, replies: Iterable[CommitRecords]) -> HistoryIndex:
        records = self.records
        for reply in replies:
            if reply.error:
                raise NoHistory(reply.error)
            records.commits |= reply.commits
            records.patches |= reply.patches
        if not records.commits.keys() >= {*self._ids, *self._merges}:
            raise NoHistory("the workers that read it were lost")
        titled = {merge for merge in self._merges if records.commits[merge].subject}
        return build_history(self._ids, self._ids[:PATCH_DEPTH], records, merged_by(self._parents, titled))
