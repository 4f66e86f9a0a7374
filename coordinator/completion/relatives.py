"""Relatives: the files that are tied to the changed ones. They become candidates, and their ties features."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.completion.anchors import Anchor, anchors_of
from coordinator.completion.changes import Changes
from coordinator.completion.co_change import history_ties
from coordinator.completion.likeness import lookalikes, path_ties
from coordinator.completion.shared_names import SharedNames, confirmed, find_shared_names
from coordinator.retrieval.code_graph import CodeGraph
from coordinator.retrieval.features import FeatureTable
from coordinator.retrieval.inspection import Inspection
from domain_workers.arrays import Floats, best, share_of_best
from domain_workers.channels.history import PastCommits
from domain_workers.languages.outline import last_name
from domain_workers.query import Query
from domain_workers.reasons import channel_of
from domain_workers.text.tokens import key_of

_RELATIVES = 60  # by names, and as many by history, shared among the anchors; a query has 110 besides
_FEWEST_PER_ANCHOR = 4
_MAX_NEIGHBOURS = 300  # of a folder's files, whose commits speak for a new one


class _Tied(NamedTuple):
    """One anchor's ties to all the files that one source of evidence knows."""

    paths: Sequence[str]
    places: Mapping[str, int]
    ties: dict[str, Floats]

    def leaders(self, limit: int, is_wanted: Callable[[str], bool], anchor: str) -> list[str]:
        """Return the most closely tied files. Each kind of tie votes for its strongest."""
        votes, place = np.zeros(len(self.paths)), self.places.get(anchor, len(self.paths))
        for values in self.ties.values():
            others = values.copy()
            others[place : place + 1] = 0
            votes += share_of_best(others) ** 2
        strongest = (self.paths[file] for file in best(votes, 4 * limit).tolist())
        return list(islice(filter(is_wanted, strongest), limit))

    def at(self, paths: Sequence[str]) -> dict[str, Floats]:
        rows = np.array([self.places.get(path, -1) for path in paths])
        return {name: values[rows] * (rows >= 0) for name, values in self.ties.items() if len(values)}


class Relatives(NamedTuple):
    paths: set[str]
    anchors: list[Anchor]
    names: SharedNames  # as the word index suggests them
    by_history: list[_Tied]  # for each anchor


def find_relatives(
    index: Index,
    query: Query,
    changes: Changes,
    inspection: Inspection,
    past: PastCommits | None,
    is_eligible: Callable[[str], bool],
) -> Relatives:
    """Choose the files to add to the pool. `inspection` has the changed files that the snapshot holds."""

    def is_wanted(path: str) -> bool:
        return path not in changes.patches and is_eligible(path)

    anchors = anchors_of(index, inspection, {path: changes.patches[path] for path in changes.anchored()})
    names = find_shared_names(index.pool, anchors)
    limit = max(_RELATIVES // (len(anchors) + 1), _FEWEST_PER_ANCHOR)
    by_history = [_by_history(index, past, anchor) for anchor in anchors]
    paths: set[str] = set()
    for place, anchor in enumerate(anchors):
        paths.update(filter(is_wanted, lookalikes(anchor.path, index.plan.table, limit // 3)))
        for tied in (_by_names(names, place, query), by_history[place]):
            paths.update(tied.leaders(limit, is_wanted, anchor.path))
    return Relatives(paths, anchors, names, by_history)


def with_ties(
    features: FeatureTable, relatives: Relatives, index: Index, query: Query, code: CodeGraph
) -> tuple[FeatureTable, SharedNames]:
    """Return the table with each candidate's ties to each anchor, and the names behind those."""
    paths, anchors = features.paths, relatives.anchors
    names = confirmed(relatives.names, index.pool, paths)
    imported = {path: set(code.imports.get(path, ())) for path in (*paths, *(one.path for one in anchors))}
    ties: dict[str, Floats] = defaultdict(lambda: np.zeros((len(anchors), len(paths))))
    for place, anchor in enumerate(anchors):
        by_path = path_ties(anchor.path, paths, imported, index.plan.table)
        by_names, by_history = _by_names(names, place, query).at(paths), relatives.by_history[place].at(paths)
        for name, values in (by_path | by_names | by_history).items():
            ties[name][place] = values
    facts = {
        "added": float(sum(len(anchor.added) for anchor in anchors)),
        "unknown": float(len(names.unknown)),
    }
    tied = structs.replace(features, anchors=[anchor.path for anchor in anchors], ties=dict(ties), diff=facts)
    return tied.without(query.without), names


def _by_names(names: SharedNames, anchor: int, query: Query) -> _Tied:
    ties = {tie: values for tie, values in names.ties(anchor).items() if channel_of(tie) not in query.without}
    return _Tied(names.paths, names.places, ties)


def _by_history(index: Index, past: PastCommits | None, anchor: Anchor) -> _Tied:
    if past is None:
        return _Tied([], {}, {})
    functions = [key_of(last_name(entity.name)) for entity in anchor.focus]
    neighbours = index.plan.table.files_in(anchor.path.rpartition("/")[0])[:_MAX_NEIGHBOURS]
    ties = history_ties(past, anchor.path, functions, neighbours)
    return _Tied(past.index.paths, past.index.path_numbers, ties)
