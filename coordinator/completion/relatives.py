"""Relatives: the files that are tied to the anchors. They become candidates, and their ties features."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.completion.anchors import Anchor, anchors_of
from coordinator.completion.changes import Changes
from coordinator.completion.likeness import lookalikes, path_ties
from coordinator.completion.shared_names import SharedNames
from coordinator.retrieval.candidates import Candidates
from coordinator.retrieval.features import FeatureTable, feature_table, own_features
from coordinator.retrieval.search import eligibility
from coordinator.settings import Question
from domain_workers.arrays import Floats, best, share_of_best
from domain_workers.languages.outline import last_name
from domain_workers.query import Query
from domain_workers.reasons import channel_of
from domain_workers.text.clues import Clues
from domain_workers.text.tokens import key_of

LEADERS = 3  # the anchors of an issue; each costs a few milliseconds
_DRAWN_FOR_LEADERS, _DRAWN_FOR_CHANGES = 24, 60  # by names, and as many by history; a query has 110 besides
_MAX_NEIGHBOURS = 300  # of a folder's files, whose commits speak for a new one


class _Tied(NamedTuple):
    """One anchor's ties to all the files that one source of evidence knows."""

    paths: Sequence[str]
    places: Mapping[str, int]
    ties: dict[str, Floats]

    def leaders(self, limit: int, is_wanted: Callable[[str], bool], own: int) -> list[str]:
        """Each kind of tie votes for its strongest."""
        votes = np.zeros(len(self.paths))
        for values in self.ties.values():
            others = values.copy()
            others[own : own + 1] = 0
            votes += share_of_best(others) ** 2
        return list(
            islice(filter(is_wanted, (self.paths[n] for n in best(votes, 4 * limit).tolist())), limit)
        )

    def at(self, paths: Sequence[str]) -> dict[str, Floats]:
        rows = np.array([self.places.get(path, -1) for path in paths])
        return {name: values[rows] * (rows >= 0) for name, values in self.ties.items() if len(values)}


class Searched(NamedTuple):
    """A query after its search."""

    indexed: Index
    query: Query
    clues: Clues
    question: Question
    candidates: Candidates


class Completed(NamedTuple):
    candidates: Candidates
    features: FeatureTable  # with the ties
    names: SharedNames


def around_leaders(found: Searched, lead: Callable[[FeatureTable], Floats]) -> Completed | None:
    """`lead` scores the candidates so far. None if there is none."""
    index, query, clues, question, candidates = found
    if not candidates.paths:
        return None
    features = own_features(index, query, clues, candidates)
    leaders = [features.paths[file] for file in np.argsort(-lead(features), kind="stable")[:LEADERS]]
    anchors = anchors_of(index, candidates.code, features, dict.fromkeys(leaders))
    limits = [_DRAWN_FOR_LEADERS >> (1 + (place > 0)) for place in range(len(anchors))]
    return _completed(found, anchors, limits, eligibility(index, question))


def around_changes(found: Searched, changes: Changes) -> Completed | None:
    """The changed files are no candidates. None if no other file is."""
    index, query, clues, question, candidates = found
    changed, anchored, own = changes.patches, changes.anchored(), None
    if known := sorted(filter(index.pool.has, anchored)):
        own = own_features(index, query, clues, candidates._replace(paths=known, unasked_tests=[]))
    anchors = anchors_of(index, candidates.code, own, {path: changed[path] for path in anchored})
    is_eligible = eligibility(index, question)
    others = candidates._replace(
        paths=[path for path in candidates.paths if path not in changed],
        unasked_tests=[path for path in candidates.unasked_tests if path not in changed],
    )
    limits = [max(_DRAWN_FOR_CHANGES // (len(anchors) + 1), 4)] * len(anchors)
    return _completed(
        found._replace(candidates=others), anchors, limits, lambda p: p not in changed and is_eligible(p)
    )


def _completed(
    found: Searched, anchors: list[Anchor], limits: list[int], is_wanted: Callable[[str], bool]
) -> Completed | None:
    index, query, clues, _, candidates = found
    table, names = index.plan.table, SharedNames(index.pool, anchors)
    sources = [
        _sources(index, query, candidates, names, place, anchor) for place, anchor in enumerate(anchors)
    ]
    paths = set(candidates.paths)
    for anchor, limit, own in zip(anchors, limits, sources, strict=True):
        paths.update(filter(is_wanted, lookalikes(anchor.path, table, limit // 3)))
        for tied in own:
            paths.update(tied.leaders(limit, is_wanted, tied.places.get(anchor.path, len(tied.paths))))
    if not paths:
        return None
    candidates = candidates._replace(paths=sorted(paths))
    features = feature_table(index, query, clues, candidates)

    ties: dict[str, Floats] = defaultdict(lambda: np.zeros((len(anchors), len(paths))))
    imported = {
        path: set(candidates.code.imported(path) if index.pool.has(path) else ())
        for path in (*paths, *(anchor.path for anchor in anchors))
    }
    for place, (anchor, own) in enumerate(zip(anchors, sources, strict=True)):
        is_other = np.array([path != anchor.path for path in features.paths])
        by_path = path_ties(anchor.path, features.paths, imported, table)
        for columns in (by_path, *(tied.at(features.paths) for tied in own)):
            for name, values in columns.items():
                ties[name][place] = values * is_other
    facts = {"added": sum(len(anchor.added) for anchor in anchors), "unknown": len(names.unknown)}
    features = structs.replace(
        features,
        anchors=[anchor.path for anchor in anchors],
        ties=dict(ties),
        diff={n: float(v) for n, v in facts.items()},
    )
    return Completed(candidates, features.without(query.without), names)


def _sources(
    index: Index, query: Query, candidates: Candidates, names: SharedNames, place: int, anchor: Anchor
) -> list[_Tied]:
    ties = {name: own for name, own in names.ties(place).items() if channel_of(name) not in query.without}
    sources = [_Tied(names.paths, names.places, ties)]
    if (past := candidates.past) is not None:
        functions = [key_of(last_name(entity.name)) for entity in anchor.focus]
        neighbours = index.plan.table.files_in(anchor.path.rpartition("/")[0])[:_MAX_NEIGHBOURS]
        sources.append(
            _Tied(past.index.paths, past.index.path_numbers, past.ties(anchor.path, functions, neighbours))
        )
    return sources
