"""The history channel: similar past commits, churn, recency and co-change, for files and functions.

Commits cross domains, so this channel reads one index for the whole repository.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from domain_workers.arrays import Floats, Ints, Mask, best, overlaps, share_of_best, spans, total_by
from domain_workers.channels.channel import Activity, Channel, Feature, Status
from domain_workers.channels.lexical import MAIN, TITLE
from domain_workers.history.commits import MAX_SUBJECT, PatchRecord
from domain_workers.history.edits import Edits, Function, function_keys
from domain_workers.history.index import ID_LENGTH, SHORT_ID_LENGTH, Corpus, HistoryIndex
from domain_workers.query import QueryKeys
from domain_workers.reasons import Reason
from domain_workers.text.bm25 import idf
from domain_workers.text.tokens import term_keys

THIN_BELOW = 20  # commits; with fewer, counts are noise, so every score is flat
CLOSEST, SIMILAR = "history.similar_10", "history.similar_100"
_SIMILAR_TITLE, SIMILAR_RECENT = "history.similar_title", "history.similar_recent"
CHURN, RECENT, MONTH, LATEST = "history.churn", "history.year", "history.month", "history.latest"
CITED = "history.cited"
_IN_RANGE = "range.changed"  # after the last good revision; an answer tells its weight apart
# How many candidates each feature brings in. Recent activity comes last, since it only adds to others.
RETRIEVED = {SIMILAR: 15, SIMILAR_RECENT: 12, _SIMILAR_TITLE: 8, CITED: 6, RECENT: 8}
_OF_ENTITIES = (CLOSEST, SIMILAR, _SIMILAR_TITLE, SIMILAR_RECENT, LATEST, CITED)
_REPAIR_WORDS = "fix bug crash regression error exception"
_DAY = 86_400
_ANY_SUSPECT = 0.01  # so that a short range brings in its files, whatever its words


class Matches(NamedTuple):
    """The BM25 score of each commit's message."""

    message: Floats
    title: Floats  # for the title alone


class PastCommits:
    """The history as one query sees it. Commits in `hidden` count for nothing."""

    def __init__(
        self,
        index: HistoryIndex,
        terms: QueryKeys,
        hidden: Sequence[str] = (),
        suspected: Mask | None = None,
        cited: Mask | None = None,
    ) -> None:
        """`suspected` marks the commits after the last good revision, if known, and `cited` the report's."""
        self.index = index
        self._terms = terms
        count = len(index.times)
        self.known = np.ones(count, bool)
        places = (index.ids.find(commit) for commit in hidden)
        self.known[[place // ID_LENGTH for place in places if place >= 0]] = False
        self.suspected = None if suspected is None else suspected & self.known
        self.cited = np.zeros(count, bool) if cited is None else cited & self.known
        self._visible = self.known * float(count >= THIN_BELOW)
        # Indexing by a strided column of narrow integers would convert it every time.
        self._commits, self._paths = np.ascontiguousarray(index.changes.T, np.intp)
        self.patches: dict[int, PatchRecord] = {}  # those that the query has read, by commit
        self._edits = Edits.of(index, {})
        self._changes: dict[tuple[str, ...], tuple[Ints, Ints]] = {}
        self._sizes = np.diff(index.change_starts)
        # A commit's evidence is shared among its files.
        self._focus = self._visible / np.sqrt(np.maximum(self._sizes, 1))

    def knowing(self, patches: Mapping[int, PatchRecord]) -> "PastCommits":
        """Return the same history, with the functions that these further commits changed."""
        past = copy(self)
        past.patches = dict(sorted({**self.patches, **patches}.items()))
        past._edits = Edits.of(self.index, past.patches)
        return past

    @cached_property
    def matches(self) -> Matches:
        views = self._terms.views
        return Matches(*self.index.messages.bm25(self._terms.keys, [views[MAIN], views[TITLE]]))

    def added_matches(self, patches: Sequence[PatchRecord]) -> Floats:
        """Return the BM25 score of the code that each of some patches adds, among those patches."""
        return Corpus.of([patch.terms for patch in patches]).bm25(
            self._terms.keys, [self._terms.views[MAIN]]
        )[0]

    def title_overlap(self) -> tuple[Floats, Floats]:
        """Return the share of the issue's title that each commit's message has, by idf, and that idf."""
        keys = self._terms.keys[self._terms.views[TITLE] > 0]
        key_ids, commits, _ = self.index.messages.lookup(keys)
        rare = idf(np.bincount(key_ids, minlength=len(keys)), len(self.known))
        shared = total_by(commits, rare[key_ids], len(self.known))
        return shared / max(float(rare.sum()), 1e-9), shared

    def days_old(self) -> Floats:
        days: Floats = (self.index.times[:1] - self.index.times).clip(0) / _DAY
        return days

    @cached_property
    def commit_weights(self) -> dict[str, Floats]:
        """What each commit adds to its files' features."""
        index, (message, title), days = self.index, self.matches, self.days_old()
        repairs = np.zeros(len(days))
        repairs[index.messages.lookup(np.array(term_keys(_REPAIR_WORDS), np.uint32))[1]] = 1

        def nearest(scores: Floats, limit: int) -> Floats:
            scores = share_of_best(scores * (self._focus > 0) * (self._sizes > 0))
            weights = np.zeros(len(scores))
            rows = best(scores, limit)
            weights[rows] = scores[rows] ** 2 * self._focus[rows]
            return weights

        return {
            CLOSEST: nearest(message, 10),
            SIMILAR: nearest(message, 100),
            _SIMILAR_TITLE: nearest(title, 30),
            CHURN: self._focus,
            "history.fixes": self._focus * index.has_tests,
            SIMILAR_RECENT: nearest(message * (1 + days / 90) ** -0.25, 20),
            "history.repairs": self._focus * repairs * 0.5 ** (days / 180),
            LATEST: self._focus * 0.5 ** (np.arange(len(days)) / 15),
            MONTH: self._focus * 0.5 ** (days / 30),
            RECENT: self._focus * 0.5 ** (days / 365),
            CITED: 1.0 * self.cited,
        }

    def leaders(self, feature: str, limit: int) -> list[str]:
        scores = self.by_path(self.commit_weights[feature])
        return [self.index.paths[path] for path in best(scores, limit).tolist()]

    def by_path(self, weights: Floats) -> Floats:
        """Return, for every path of the history, the sum of its commits' weights."""
        commits = weights.nonzero()[0]
        sizes = self._sizes[commits]
        paths = self._paths[spans(self.index.change_starts[commits], sizes)]
        return total_by(paths, weights[commits].repeat(sizes), len(self.index.paths))

    def suspicion(self) -> Floats:
        """Return how like the issue each suspected commit is. Any other commit gets 0."""
        assert self.suspected is not None
        return self.suspected * (share_of_best(self.matches.message) + _ANY_SUSPECT)

    def suspected_files(self, limit: int) -> list[str]:
        """Return the files of the suspected commits, those most like the issue first."""
        if self.suspected is None:
            return []
        scores = np.zeros(len(self.index.paths))
        np.maximum.at(scores, self._paths, self.suspicion()[self._commits])
        return [self.index.paths[path] for path in best(scores, limit).tolist()]

    def file_features(self, paths: Sequence[str]) -> dict[str, Floats]:
        commits, places = self.changes_to(paths)
        features = {
            name: total_by(places, weights[commits], len(paths))
            for name, weights in self.commit_weights.items()
        }
        features[CITED] = np.minimum(features[CITED], 1)
        if self.suspected is not None:
            features[_IN_RANGE] = np.minimum(total_by(places, 1.0 * self.suspected[commits], len(paths)), 1)
        return features | self._vocabulary(commits, places, len(paths))

    def changes_to(self, paths: Sequence[str]) -> tuple[Ints, Ints]:
        """Return each change to one of these distinct paths: its commit, and the path's place among them."""
        if (key := tuple(paths)) not in self._changes:
            places = np.full(len(self.index.paths) + 1, -1)
            places[self.index.numbers_of(paths)] = np.arange(len(paths))
            rows = (places >= 0).take(self._paths).nonzero()[0]
            self._changes[key] = self._commits[rows], places[self._paths[rows]]
        return self._changes[key]

    def _vocabulary(self, changed: Ints, places: Ints, size: int) -> dict[str, Floats]:
        """Return how much more often the issue's words appear in a file's commits than in all commits."""
        terms, count = self._terms, len(self.index.times)
        key_ids, commits, _ = self.index.messages.lookup(terms.keys)
        together = overlaps(
            (commits, key_ids), (changed, places), self._visible[commits], (len(terms.keys), size)
        )
        frequencies = np.bincount(key_ids, minlength=len(terms.keys))
        expected = np.outer(frequencies / max(count, 1), total_by(places, self._visible[changed], size))
        surprise = np.log((together + 0.5) / (expected + 0.5)).clip(0) * idf(frequencies, count)[:, None]
        return {
            "history.words": (surprise * terms.views[MAIN][:, None]).sum(axis=0),
            "history.title_words": (surprise * terms.views[TITLE][:, None]).sum(axis=0),
        }

    def entity_features(self, paths: Sequence[str], entity_files: Ints, names: Ints) -> dict[str, Floats]:
        """Score entities, given by their file's place and their name's key, by the patches that were read."""
        entities, commits = self._edits.to(self.index.numbers_of(paths)[entity_files] << 32 | names)
        features = {
            name: total_by(entities, self.commit_weights[name][commits], len(names)) for name in _OF_ENTITIES
        }
        if self.suspected is not None:
            features[_IN_RANGE] = np.minimum(total_by(entities, 1.0 * self.suspected[commits], len(names)), 1)
        return features

    def editing(self, functions: Mapping[Function, float]) -> Floats:
        """Return, for each commit with a known patch, how much of these weighted functions it edited."""
        keys, weights = function_keys(self.index, list(functions)), np.array(list(functions.values()))
        return self._edits.by_commit(keys, weights, len(self.known)) * self._focus

    def co_change(self, given: Sequence[str], paths: Sequence[str], weights: Floats | None = None) -> Floats:
        """Return [given, path]: the share of one file's commits that also changed the other."""
        commits, rows = self.changes_to(given)
        shares = (self._focus if weights is None else weights)[commits]
        counted = shares.nonzero()[0]
        side = commits[counted], rows[counted]
        together = overlaps(side, self.changes_to(paths), shares[counted], (len(given), len(paths)))
        return together / (total_by(rows, shares, len(given))[:, None] + (1 if weights is None else 0.3))

    def co_changes(self, paths: Sequence[str]) -> dict[str, Floats]:
        """Return how these files changed with each other: ever, in commits like the issue, and lately."""
        return {
            "history.co_change": self.co_change(paths, paths),
            "history.co_change_alike": self.co_change(paths, paths, self.commit_weights[SIMILAR]),
            "history.co_change_lately": self.co_change(paths, paths, self.commit_weights[MONTH]),
        }

    def companions(self, given: Sequence[str]) -> dict[str, float]:
        """Return the files that changed with any of `given`, each with its share of their commits."""
        weights = np.zeros(len(self._focus))
        commits = self.changes_to(given)[0]
        weights[commits] = self._focus[commits]
        shares = self.by_path(weights) / (weights.sum() + 1)
        return {self.index.paths[path]: float(shares[path]) for path in best(shares, 200).tolist()}

    def recent_fixes(self, limit: int) -> list[list[str]]:
        """Return the paths of the latest commits that changed tests."""
        commits = np.flatnonzero(self.index.has_tests * self._visible)[:limit]
        return list(map(self.index.paths_of, commits.tolist()))

    def reasons(self, path: str, name: int | None = None) -> list[Reason]:
        """Return the reasons for a file, or for the function in it whose name has this key."""
        if name is None:
            commits = self._commits[self._paths == self.index.numbers_of([path])[0]]
        else:
            commits = self._edits.to(function_keys(self.index, [(path, name)]))[1]
        if len(cited := commits[self.cited[commits]]):
            return [Reason(CITED, self._label(int(cited[0])))]
        if self.suspected is not None and self.suspected[commits].any():
            return [Reason("history.suspected")]  # the suspect commits say by which
        commits = commits[self._visible[commits] > 0]
        weights = self.commit_weights
        similarity = weights[CLOSEST][commits] + weights[SIMILAR][commits]
        if similarity.max(initial=0) > 0:
            return [Reason("history.similar", self._label(int(commits[similarity.argmax()])))]
        # Only some patches were read, so a function's commits cannot be counted.
        if name is not None or len(commits) < 2:
            return []
        return [Reason(CHURN, (len(commits), len(self.index.times)))]

    def _label(self, commit: int) -> tuple[str, str]:
        subject = self.index.subjects[commit]
        if len(subject) >= MAX_SUBJECT:  # the index may have cut it within a word
            kept = subject[:MAX_SUBJECT]
            subject = f"{kept.rpartition(' ')[0] or kept}…"
        return self.index.id_of(commit)[:SHORT_ID_LENGTH], subject


def _status(activity: Activity) -> Status:
    if isinstance(history := activity.history, str):
        return "idle", f"no history: {history}"
    cure = "; `git fetch --unshallow` brings more" * activity.is_shallow
    if history.treeless:
        cure += (
            f"; the files of {history.treeless} are unknown until `git fetch --refetch --filter=blob:none`"
        )
    if activity.partial_patches:
        cure += f"; the clone lacks objects for {activity.partial_patches} of the patches that were read"
    if len(history.times) < THIN_BELOW:
        return "thin", f"fewer than {THIN_BELOW} commits are too few to learn from{cure}"
    return "active", f"{len(history.times)} commits{cure}"


CHANNEL = Channel(
    "history",
    _status,
    wording={
        "history.similar": 'a commit with similar words edited this code: {} "{}"'.format,
        CITED: 'commit {}, "{}", edited this code, and the issue cites its id or number'.format,
        "history.suspected": "this code changed after the last good revision".format,
        CHURN: "changed in {} of the last {} commits".format,
    },
    predicate="has changed before",
    specificity=0.7,
    support=(SIMILAR, SIMILAR_RECENT),
    features=(
        Feature(SIMILAR, forms=("rank", "file")),
        Feature(RECENT, forms=("rank",)),
        Feature(CITED, "raw", file_prior=1.1),
        # Few cases have a range, and a report's versions may be wrong.
        Feature(_IN_RANGE, "raw", file_prior=1.0, entity_prior=0.7),
    ),
)
