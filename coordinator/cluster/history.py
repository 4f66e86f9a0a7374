"""Getting a revision's history index: from the cache, or from the commits that the cache lacks."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import takewhile

from domain_workers.channels.history import PastCommits
from domain_workers.history.commits import (
    HISTORY_VERSION,
    CommitRecords,
    PatchRecord,
    cached_records,
    read_commit_records,
)
from domain_workers.history.index import DEPTH, PATCH_DEPTH, HistoryIndex, build_history
from domain_workers.history.merges import merged_by
from domain_workers.protocol import ReadCommits, Source
from io_bounded.cache.store import Cache, digest
from io_bounded.git.history import NoHistory, ancestors, ancestry_key, packs_key
from io_bounded.snapshot.repository import Snapshot

_COMMITS_PER_JOB = {False: 3000, True: 400}  # without and with patches


def history_key(snapshot: Snapshot) -> str:
    if snapshot.commit is None:
        raise NoHistory("there are no commits" if snapshot.repository.git_dir else "this is a plain folder")
    ancestry = ancestry_key(snapshot.repository, snapshot.commit)
    return digest(f"history {HISTORY_VERSION} {DEPTH}", ancestry)


def patches_of(snapshot: Snapshot, history: HistoryIndex, commits: Sequence[int]) -> list[PatchRecord]:
    """Return the patches, with each file under its latest name. Those that the cache lacks are read now."""
    if not commits:
        return []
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
        patch.packs,
    )


def with_patches(snapshot: Snapshot, past: PastCommits, commits: Iterable[int]) -> PastCommits:
    """Return the history with the patches of these commits too."""
    unread = sorted(set(commits) - past.patches.keys())
    return past.knowing(dict(zip(unread, patches_of(snapshot, past.index, unread), strict=True)))


def patch_jobs(snapshot: Snapshot, history: HistoryIndex, source: Source) -> list[ReadCommits]:
    """Return the jobs that read ahead of time all the patches that a query without a range may want."""
    ids = [history.id_of(commit) for commit in range(min(len(history.times), PATCH_DEPTH))]
    known = cached_records(snapshot.repository.cache, [], ids).current(packs_key(snapshot.repository))
    return _jobs(source, [commit for commit in ids if commit not in known.patches], with_patches=True)


def _jobs(source: Source, ids: list[str], with_patches: bool) -> list[ReadCommits]:
    size = _COMMITS_PER_JOB[with_patches]
    return [
        ReadCommits(source, ids[start : start + size], with_patches) for start in range(0, len(ids), size)
    ]


class HistoryBuild:
    """`jobs` read the missing messages and file lists, on any workers; `finish` takes their replies."""

    def __init__(self, snapshot: Snapshot, cache: Cache, source: Source, earlier: CommitRecords) -> None:
        """`earlier` holds the records of another revision, which usually shares most of its commits."""
        self._snapshot, self._cache, self._source = snapshot, cache, source
        self.records, self._error = earlier, ""

    @cached_property
    def jobs(self) -> list[ReadCommits]:
        """Listing them waits for git, so it is left to the thread that will run them."""
        repository = self._snapshot.repository
        assert self._snapshot.commit is not None
        try:
            # Merges take up to half of a history.
            self._parents = ancestors(repository, self._snapshot.commit, 2 * DEPTH)
        except NoHistory as error:
            self._error = str(error)
            return []
        # Merges repeat other commits' changes, and roots add everything.
        self._ids = [commit for commit, parents in self._parents.items() if len(parents) == 1][:DEPTH]
        newer = takewhile(lambda commit: [commit] != self._ids[-1:], self._parents)
        self._merges = [commit for commit in newer if len(self._parents[commit]) > 1]
        wanted, packs = self._ids + self._merges, packs_key(repository)
        held = self.records.current(packs).commits
        unheld = [commit for commit in wanted if commit not in held]
        self.records = cached_records(self._cache, unheld, []).current(packs)
        self.records.commits |= {commit: held[commit] for commit in wanted if commit in held}
        return _jobs(self._source, [commit for commit in wanted if commit not in self.records.commits], False)

    def finish(self, replies: Iterable[CommitRecords]) -> HistoryIndex:
        if self._error:
            raise NoHistory(self._error)
        commits = self.records.commits
        for reply in replies:
            if reply.error:
                raise NoHistory(reply.error)
            commits |= reply.commits
        if not commits.keys() >= {*self._ids, *self._merges}:
            raise NoHistory("the workers that read it were lost")
        titled = {merge for merge in self._merges if commits[merge].subject}
        return build_history(self._ids, commits, merged_by(self._parents, titled))
