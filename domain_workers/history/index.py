"""The index of a revision's history, as flat arrays. Commits are numbered from the newest."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct, structs

from domain_workers.arrays import Floats, Ints, offsets, total_by
from domain_workers.history.commits import CommitRecord
from domain_workers.languages import conventions
from domain_workers.text.bm25 import idf, saturation
from domain_workers.text.postings import count_postings, lookup_postings
from partitions.roles import Role

ID_LENGTH, SHORT_ID_LENGTH = 40, 10
DEPTH = 8000  # commits; reading the log is a large part of a cold index
PATCH_DEPTH = 2000  # the newest of them, whose patches a query may read; a patch costs ten times as much


class Corpus(Struct):
    """One short text for each commit, inverted."""

    postings: Ints  # sorted, and packed like a shard's, with a commit in place of an entity
    lengths: Ints  # [commit]

    @classmethod
    def of(cls, texts: Sequence[bytes]) -> "Corpus":
        """Build a corpus from each commit's term keys."""
        lengths = np.array([len(text) // 4 for text in texts], np.int32)
        keys = np.frombuffer(b"".join(texts), np.uint32)
        return cls(count_postings(keys, np.arange(len(texts)).repeat(lengths)), lengths)

    def lookup(self, keys: Ints) -> tuple[Ints, Ints, Ints]:
        """The place in `keys`, the commit and the count of each posting."""
        return lookup_postings(self.postings, keys)

    def bm25(self, keys: Ints, views: Sequence[Floats]) -> list[Floats]:
        """Every commit's score for each weighting of `keys`."""
        key_ids, commits, counts = self.lookup(keys)
        size = len(self.lengths)
        rare = idf(np.bincount(key_ids, minlength=len(keys)), size)
        earned = saturation(counts, commits, self.lengths, self.lengths.sum() / max(size, 1))
        return [total_by(commits, earned * (view * rare)[key_ids], size) for view in views]


class HistoryIndex(Struct, dict=True):
    ids: str  # one after another
    subjects: list[str]
    times: Ints  # [commit]
    pull_requests: Ints  # [commit]: its own number or its merge's, or 0
    has_tests: Ints  # [commit]: 1 if it changed a test
    messages: Corpus
    paths: list[str]  # under their latest names
    changes: Ints  # [change, 2]: commit and path, by commit
    change_starts: Ints  # [commit + 1]
    treeless: int  # how many commits have only a message, because the clone lacks their trees

    def id_of(self, commit: int) -> str:
        return self.ids[ID_LENGTH * commit : ID_LENGTH * (commit + 1)]

    def paths_of(self, commit: int) -> list[str]:
        changes = self.changes[self.change_starts[commit] : self.change_starts[commit + 1]]
        return [self.paths[path] for path in changes[:, 1].tolist()]

    @cached_property
    def path_numbers(self) -> dict[str, int]:
        return {path: number for number, path in enumerate(self.paths)}

    def numbers_of(self, paths: Sequence[str]) -> Ints:
        """Return each path's number. One without history gets the number after the last."""
        numbers, unknown = self.path_numbers, len(self.paths)
        return np.array([numbers.get(path, unknown) for path in paths], np.int64)


def build_history(
    ids: Sequence[str], records: Mapping[str, CommitRecord], merges: Mapping[str, str] = {}
) -> HistoryIndex:
    """`merges` gives, for some commits, the merge whose title speaks for them."""
    commits = [
        _titled(records[commit], records[merges[commit]]) if commit in merges else records[commit]
        for commit in ids
    ]
    paths: list[str] = []
    numbers: dict[str, int] = {}  # by the name that a file had at the commit being read

    def number(path: str) -> int:
        if path not in numbers:
            numbers[path] = len(paths)
            paths.append(path)
        return numbers[path]

    changed: list[int] = []
    for commit in commits:
        changed += map(number, commit.paths)
        for old, new in commit.moves:
            numbers[old] = number(new)

    sizes = [len(commit.paths) for commit in commits]
    changes = np.stack([np.arange(len(ids)).repeat(sizes), np.array(changed, np.int64)], 1).astype(np.int32)
    is_test = np.array([conventions().role_of(path) is Role.TEST for path in paths], bool)
    return HistoryIndex(
        ids="".join(ids),
        subjects=[commit.subject for commit in commits],
        times=np.array([commit.time for commit in commits], np.int64),
        pull_requests=np.array([commit.pull_request for commit in commits], np.int32),
        has_tests=np.isin(np.arange(len(ids)), changes[is_test[changes[:, 1]], 0]).astype(np.uint8),
        messages=Corpus.of([commit.terms for commit in commits]),
        paths=paths,
        changes=changes,
        change_starts=offsets(sizes),
        treeless=sum(not commit.has_trees for commit in commits),
    )


def _titled(commit: CommitRecord, merge: CommitRecord) -> CommitRecord:
    """A title often repeats the commit's own subject, and those terms must not count twice."""
    commit = structs.replace(commit, pull_request=commit.pull_request or merge.pull_request)
    own = set(memoryview(commit.terms).cast("I"))
    if not (new := [key for key in memoryview(merge.terms).cast("I") if key not in own]):
        return commit
    terms = commit.terms + np.array(new, np.uint32).tobytes()
    return structs.replace(commit, subject=f"{merge.subject} / {commit.subject}", terms=terms)
