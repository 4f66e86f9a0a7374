"""The history channel: similar past commits, churn, recency and co-change, for files and functions.

Commits cross domains, so this channel reads one index for the whole repository.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from domain_workers.arrays import Floats, Ints, Mask, best, find, share_of_best, spans, total_by
from domain_workers.channels.channel import Activity, Channel, Status
from domain_workers.channels.lexical import MAIN, TITLE
from domain_workers.history.index import ID_LENGTH, SHORT_ID_LENGTH, HistoryIndex
from domain_workers.query import QueryKeys
from domain_workers.reasons import Reason
from domain_workers.text.bm25 import idf
from domain_workers.text.tokens import term_keys

THIN_BELOW = 20  # commits; with fewer, counts are noise, so every score is flat
SIMILAR = "history.similar_100"
CHURN = "history.churn"
# How many candidates each feature brings in. Recent activity comes last, since it only adds to others.
RETRIEVED = {SIMILAR: 15, "history.similar_both": 12, "history.similar_title": 8, "history.year": 8}
_REPAIR_WORDS = "fix bug crash regression error exception"
_DAY = 86_400
_ANY_SUSPECT = 0.01  # so that a short range brings in its files, whatever its words


class Matches(NamedTuple):
    """Each commit's BM25 score."""

    message: Floats
    title: Floats  # its message's, for the title alone
    added: Floats  # its new code's


def _changes_in(commits: Ints, changed: Ints) -> tuple[Ints, Ints]:
    """How many changes each commit has, and their rows. `changed` holds each change's commit, in order."""
    starts = changed.searchsorted(commits)
    sizes = changed.searchsorted(commits, side="right") - starts
    return sizes, spans(starts, sizes)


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
        self.known[[place // ID_LENGTH for commit in hidden if (place := index.ids.find(commit)) >= 0]] = (
            False
        )
        self.suspected = None if suspected is None else suspected & self.known
        self.cited = np.zeros(count, bool) if cited is None else cited & self.known
        self._visible = self.known * float(count >= THIN_BELOW)
        # Indexing by a strided column of narrow integers would convert it every time.
        self._commits, self._paths = np.ascontiguousarray(index.changes.T, np.intp)
        self._edit_commits = index.edits[:, 0].astype(np.intp)
        self._sizes = np.diff(index.change_starts)
        # A commit's evidence is shared among its files.
        self._focus = self._visible / np.sqrt(np.maximum(self._sizes, 1))

    def _numbers(self, paths: Sequence[str]) -> Ints:
        """A path without history gets the number after the last."""
        numbers, unknown = self.index.path_numbers, len(self.index.paths)
        return np.array([numbers.get(path, unknown) for path in paths], np.int64)

    @cached_property
    def matches(self) -> Matches:
        index, views = self.index, self._terms.views
        message, title = index.messages.bm25(self._terms.keys, [views[MAIN], views[TITLE]])
        added = np.zeros(len(index.times))
        added[: len(index.additions.lengths)] = index.additions.bm25(self._terms.keys, [views[MAIN]])[0]
        return Matches(message, title, added)

    def title_overlap(self) -> tuple[Floats, Floats]:
        """For each commit's message: the share of the issue's title that it has, by idf, and that idf."""
        keys = self._terms.keys[self._terms.views[TITLE] > 0]
        key_ids, commits, _ = self.index.messages.lookup(keys)
        rare = idf(np.bincount(key_ids, minlength=len(keys)), len(self.known))
        shared = total_by(commits, rare[key_ids], len(self.known))
        return shared / max(float(rare.sum()), 1e-9), shared

    def days_old(self) -> Floats:
        days: Floats = (self.index.times[:1] - self.index.times).clip(0) / _DAY
        return days

    @cached_property
    def _commit_weights(self) -> dict[str, Floats]:
        index, (message, title, added), days = self.index, self.matches, self.days_old()
        both = share_of_best(message * self._visible) + share_of_best(added * self._visible)
        repairs = np.zeros(len(days))
        repairs[index.messages.lookup(np.array(term_keys(_REPAIR_WORDS), np.uint32))[1]] = 1

        def nearest(scores: Floats, limit: int) -> Floats:
            scores = share_of_best(scores * (self._focus > 0) * (self._sizes > 0))
            weights = np.zeros(len(scores))
            rows = best(scores, limit)
            weights[rows] = scores[rows] ** 2 * self._focus[rows]
            return weights

        return {
            "history.similar_10": nearest(message, 10),
            SIMILAR: nearest(message, 100),
            "history.similar_title": nearest(title, 30),
            "history.similar_code": nearest(added, 20),
            "history.similar_both": nearest(both, 20),
            CHURN: self._focus,
            "history.fixes": self._focus * index.has_tests,
            "history.similar_recent": nearest(message * (1 + days / 90) ** -0.25, 20),
            "history.repairs": self._focus * repairs * 0.5 ** (days / 180),
            "history.latest": self._focus * 0.5 ** (np.arange(len(days)) / 15),
            "history.month": self._focus * 0.5 ** (days / 30),
            "history.year": self._focus * 0.5 ** (days / 365),
        }

    def leaders(self, feature: str, limit: int) -> list[str]:
        scores = self._by_path(self._commit_weights[feature])
        return [self.index.paths[path] for path in best(scores, limit).tolist()]

    def _by_path(self, weights: Floats) -> Floats:
        """For every path of the history, the sum of its commits' weights."""
        commits = weights.nonzero()[0]
        sizes = self._sizes[commits]
        paths = self._paths[spans(self.index.change_starts[commits], sizes)]
        return total_by(paths, weights[commits].repeat(sizes), len(self.index.paths))

    def suspected_files(self, limit: int) -> list[str]:
        """Those of the suspected commits, the likest to the issue first."""
        if self.suspected is None:
            return []
        likeness = share_of_best(self.matches.message) + share_of_best(self.matches.added) + _ANY_SUSPECT
        scores = np.zeros(len(self.index.paths))
        np.maximum.at(scores, self._paths, (likeness * self.suspected)[self._commits])
        return [self.index.paths[path] for path in best(scores, limit).tolist()]

    def edited(self, commits: Mask, paths: Sequence[str], entity_files: Ints, names: Ints) -> Mask:
        """Whether any of these commits edited each entity, given as for `entity_features`."""
        functions, groups = self.index.functions
        keys = self._numbers(paths)[entity_files] << 32 | names
        return np.isin(keys, functions[groups[commits[self._edit_commits]]])

    def file_features(self, paths: Sequence[str]) -> dict[str, Floats]:
        commits, places = self.changes_to(paths)
        features = {
            name: total_by(places, weights[commits], len(paths))
            for name, weights in self._commit_weights.items()
        }
        return features | self._vocabulary(commits, places, len(paths))

    def changes_to(self, paths: Sequence[str]) -> tuple[Ints, Ints]:
        """Each change to one of these distinct paths: its commit, and the path's place among them."""
        places = np.full(len(self.index.paths) + 1, -1)
        places[self._numbers(paths)] = np.arange(len(paths))
        rows = (places >= 0).take(self._paths).nonzero()[0]
        return self._commits[rows], places[self._paths[rows]]

    def _vocabulary(self, changed: Ints, places: Ints, size: int) -> dict[str, Floats]:
        """How much more often the issue's words appear in a file's commits than in all commits."""
        terms, count = self._terms, len(self.index.times)
        key_ids, commits, _ = self.index.messages.lookup(terms.keys)
        sizes, paired = _changes_in(commits, changed)
        visible = self._visible[changed]
        cells = places[paired] * len(terms.keys) + key_ids.repeat(sizes)
        together = total_by(cells, visible[paired], size * len(terms.keys)).reshape(size, len(terms.keys))
        frequencies = np.bincount(key_ids, minlength=len(terms.keys))
        expected = np.outer(total_by(places, visible, size), frequencies / max(count, 1))
        surprise = np.log((together + 0.5) / (expected + 0.5)).clip(0) * idf(frequencies, count)
        return {
            "history.words": (surprise * terms.views[MAIN]).sum(axis=1),
            "history.title_words": (surprise * terms.views[TITLE]).sum(axis=1),
        }

    def entity_features(self, paths: Sequence[str], entity_files: Ints, names: Ints) -> dict[str, Floats]:
        """For entities given by their file's place in `paths` and the key of their name."""
        functions, groups = self.index.functions
        present, places = find(functions, self._numbers(paths)[entity_files] << 32 | names)
        asked, places = np.unique(places, return_inverse=True)
        numbers = np.full(len(functions), -1)
        numbers[asked] = np.arange(len(asked))
        edits = np.flatnonzero(numbers[groups] >= 0)
        groups, commits = numbers[groups[edits]], self._edit_commits[edits]
        features: dict[str, Floats] = {}
        for name, weights in self._commit_weights.items():
            features[name] = np.zeros(len(names))
            features[name][present] = total_by(groups, weights[commits], len(asked))[places]
        return features

    def follow_functions(self, feature: str, anchors: Mapping[tuple[str, int], float]) -> None:
        """Add a feature: what changed together with these functions, given by path and name key."""
        self._commit_weights[feature] = self.editing(anchors)

    def editing(self, anchors: Mapping[tuple[str, int], float]) -> Floats:
        """For each commit: how much of these functions it edited."""
        functions, groups = self.index.functions
        keys = self._numbers([path for path, _ in anchors]) << 32 | np.array(
            [n for _, n in anchors], np.int64
        )
        present, places = find(functions, keys)
        strengths = total_by(places, np.array(list(anchors.values()))[present], len(functions))
        shares = (strengths / np.sqrt(np.bincount(groups, minlength=len(functions))))[groups]
        weights: Floats = total_by(self._edit_commits, shares, len(self._focus)) * self._focus
        return weights

    def co_change(self, given: Sequence[str], paths: Sequence[str]) -> Floats:
        """[given, path]: the share of one file's commits that also changed the other."""
        commits, rows = self.changes_to(given)
        other_commits, columns = self.changes_to(paths)
        sizes, paired = _changes_in(commits, other_commits)
        cells = rows.repeat(sizes) * len(paths) + columns[paired]
        together = total_by(cells, self._focus[commits].repeat(sizes), len(given) * len(paths))
        own = total_by(rows, self._focus[commits], len(given))
        return together.reshape(len(given), len(paths)) / (own[:, None] + 1)

    def ties(self, path: str, functions: Sequence[int], neighbours: Sequence[str]) -> dict[str, Floats]:
        """For every path of the history: how it changed with this file, its functions or its neighbours."""
        weights = self._commit_weights

        def touching(paths: Sequence[str]) -> Floats:
            touched = np.zeros(len(self._focus))
            touched[self.changes_to(paths)[0]] = 1
            return touched

        def share(commits: Floats, doubt: float = 1.0) -> Floats:
            return self._by_path(commits) / float(commits.sum() + doubt)

        own = touching([path])
        together = self._by_path(own * self._focus)
        return {
            "history.with_it": share(own * self._focus),
            "history.only_with_it": together / (self._churn + 1),
            "history.often_with_it": together,
            "history.lately_with_it": share(own * weights["history.year"], 0.5),
            "history.just_with_it": share(own * weights["history.month"], 0.5),
            "history.alike_with_it": share(own * (weights[SIMILAR] + weights["history.similar_both"]), 0.3),
            "history.with_its_functions": share(self.editing({(path, name): 1.0 for name in functions}), 0.5),
            "history.with_its_folder": share(touching(neighbours) * weights["history.year"]),
        }

    @cached_property
    def _churn(self) -> Floats:
        return self._by_path(self._focus)

    def companions(self, given: Sequence[str]) -> dict[str, float]:
        """Every file that changed with any of `given`, and the share of their commits in which it did."""
        weights = np.zeros(len(self._focus))
        commits = self.changes_to(given)[0]
        weights[commits] = self._focus[commits]
        shares = self._by_path(weights) / (weights.sum() + 1)
        return {self.index.paths[path]: float(shares[path]) for path in best(shares, 200).tolist()}

    def recent_fixes(self, limit: int) -> list[list[str]]:
        """The paths of the latest commits that changed tests."""
        commits = np.flatnonzero(self.index.has_tests * self._visible)[:limit]
        return list(map(self.index.paths_of, commits.tolist()))

    def reasons(self, path: str, name: int | None = None) -> list[Reason]:
        """For a file, or for the function in it whose name has this key."""
        number, edits = self._numbers([path])[0], self.index.edits
        if name is None:
            commits = self._commits[self._paths == number]
        else:
            commits = edits[(edits[:, 1] == number) & (edits[:, 2] == name), 0]
        if len(cited := commits[self.cited[commits]]):
            return [Reason("history.cited", self._label(int(cited[0])))]
        if self.suspected is not None and self.suspected[commits].any():
            return [Reason("history.suspected")]  # the suspect commits say by which
        commits = commits[self._visible[commits] > 0]
        weights = self._commit_weights
        similarity = weights["history.similar_both"][commits] + weights[SIMILAR][commits]
        if similarity.max(initial=0) > 0:
            return [Reason("history.similar", self._label(int(commits[similarity.argmax()])))]
        depth = len(self.index.times) if name is None else self.index.patched
        return [Reason(CHURN, (len(commits), depth))] if len(commits) > 1 else []

    def _label(self, commit: int) -> tuple[str, str]:
        return self.index.id_of(commit)[:SHORT_ID_LENGTH], self.index.subjects[commit]


def _status(activity: Activity) -> Status:
    if isinstance(history := activity.history, str):
        return "idle", f"no history: {history}"
    cure = "; `git fetch --unshallow` brings more" * activity.is_shallow
    if history.treeless:
        cure += (
            f"; the files of {history.treeless} are unknown until `git fetch --refetch --filter=blob:none`"
        )
    if len(history.times) < THIN_BELOW:
        return "thin", f"fewer than {THIN_BELOW} commits are too few to learn from{cure}"
    return "active", f"{len(history.times)} commits, {history.patched} with their patches{cure}"


CHANNEL = Channel(
    "history",
    _status,
    wording={
        "history.similar": 'changed by a similar commit, {} "{}"'.format,
        "history.cited": 'changed by a commit that the issue cites, {} "{}"'.format,
        "history.suspected": "changed after the last good revision".format,
        CHURN: "changed in {} of the last {} commits".format,
    },
    predicate="has changed before",
    specificity=0.7,
    support=(SIMILAR, "history.similar_both"),
)
