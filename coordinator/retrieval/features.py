"""The feature table: the candidates of one query, with every raw feature. Fusion needs nothing else.

It does not depend on any fitted weight, so the fit can cache it.
"""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from msgspec import Struct, structs

from coordinator.cluster.indexer import Index
from coordinator.retrieval.candidates import Candidates
from coordinator.retrieval.path_features import columns, import_links, path_links
from domain_workers.arrays import Floats, Ints, run_starts
from domain_workers.channels import graph
from domain_workers.channels.lexical import TERMS, vocabulary
from domain_workers.graph.edges import FileGraph
from domain_workers.index.analysis import Column
from domain_workers.protocol import EntityId
from domain_workers.query import Query
from domain_workers.reasons import channel_of
from domain_workers.text.clues import Clues


class FeatureTable(Struct, dict=True):
    paths: list[str]  # [file], sorted
    roles: Ints  # [file]
    entity_starts: Ints  # [file + 1]
    entity_rows: Ints  # [entity, Column]
    calls: Ints  # [call, 2]: an entity and the key of a name that it calls; distinct
    file_features: dict[str, Floats]  # each [file]
    entity_features: dict[str, Floats]  # each [entity]
    links: dict[str, Floats]  # each [file, file]: how strongly the first leads to the second
    issue: dict[str, float]  # facts about the issue as a whole
    vocabulary: dict[str, float] = {}  # how well the repository knows the issue's words
    unasked_tests: list[str] = []
    anchors: list[str] = []  # the leaders, or the files that the user has changed
    ties: dict[str, Floats] = {}  # each [anchor, file]
    diff: dict[str, float] = {}  # facts about the user's diff as a whole
    known_terms: int = 0  # how many of the issue's terms the repository holds

    @cached_property
    def best_entities(self) -> dict[str, Floats]:
        """For each feature of entities, the best score in each file."""
        starts = self.entity_starts[:-1]
        return {name: np.maximum.reduceat(own, starts) for name, own in self.entity_features.items()}

    def entity_files(self) -> Ints:
        return np.arange(len(self.paths)).repeat(np.diff(self.entity_starts))

    def rows_of(self, path: str) -> Ints:
        file = self.paths.index(path)
        return self.entity_rows[self.entity_starts[file] : self.entity_starts[file + 1]]

    def parents(self) -> Ints:
        parents: Ints = self.entity_starts[self.entity_files()] + self.entity_rows[:, Column.PARENT]
        return parents

    def id_of(self, entity: int) -> EntityId:
        file = int(self.entity_starts.searchsorted(entity, side="right")) - 1
        return EntityId(self.paths[file], int(entity - self.entity_starts[file]))

    def row_of(self, entity: EntityId) -> int:
        return int(self.entity_starts[self.paths.index(entity.path)]) + entity.number

    def without(self, channels: Collection[str]) -> "FeatureTable":
        """A missing feature counts as 0 everywhere."""

        def kept(features: dict[str, Floats]) -> dict[str, Floats]:
            return {name: values for name, values in features.items() if channel_of(name) not in channels}

        return structs.replace(
            self,
            file_features=kept(self.file_features),
            entity_features=kept(self.entity_features),
            links=kept(self.links),
            ties=kept(self.ties),
        )


def feature_table(index: Index, query: Query, clues: Clues, candidates: Candidates) -> FeatureTable:
    features, past = own_features(index, query, clues, candidates), candidates.past
    paths, graphs = features.paths, list(map(candidates.code.file, features.paths))
    links = features.links | path_links(paths, index.plan.table)
    if past is not None:
        links["history.co_change"] = past.co_change(paths, paths)
    calls = _calls(graphs, features.entity_starts)
    facts, known = vocabulary(query, clues), len(query.keys[TERMS].keys)
    whole = structs.replace(features, calls=calls, links=links, vocabulary=facts, known_terms=known)
    return whole.without(query.without)


def own_features(index: Index, query: Query, clues: Clues, candidates: Candidates) -> FeatureTable:
    """Enough to score each file on its own: no calls, and of the links only imports."""
    paths, table, bridges, past = candidates.paths, index.plan.table, candidates.bridges, candidates.past
    own = candidates.inspector.features(paths)
    starts, rows, names = own.entity_starts, own.entity_rows, own.entity_rows[:, Column.NAME]
    files = own.file_features | columns(list(map(candidates.path_row, paths)))
    files |= bridges.file_features(paths, table, past)
    entities = own.entity_features | bridges.entity_features(names)
    first_rows = dict(zip(paths, starts.tolist(), strict=False))
    for feature in graph.FEATURES:
        entities[feature] = np.zeros(len(names))
        for (path, number), score in candidates.expansion.scores[feature].items():
            if path in first_rows:
                entities[feature][first_rows[path] + number] = score
    links = {"graph.imports": import_links(paths, list(map(candidates.code.imported, paths)))}
    if past is not None:
        files |= past.file_features(paths)
        entities |= past.entity_features(paths, np.arange(len(paths)).repeat(np.diff(starts)), names)
    counted = ("prose", "code", "sub_issues", "mentions", "frames")
    issue = {name: float(len(getattr(clues, name))) for name in counted}
    issue["files"] = float(query.totals.files)
    no_calls, tests = np.zeros((0, 2), np.int32), candidates.unasked_tests
    features = FeatureTable(
        paths, own.roles, starts, rows, no_calls, files, entities, links, issue, {}, tests
    )
    return features.without(query.without)


def _calls(graphs: list[FileGraph], entity_starts: Ints) -> Ints:
    callers, names = (np.concatenate(column) for column in zip(*(file.calls for file in graphs), strict=True))
    entities = callers + entity_starts[:-1].repeat([len(file.calls[0]) for file in graphs])
    pairs = np.sort(entities << 32 | names)
    pairs = pairs[run_starts(pairs)]
    return np.stack([pairs >> 32, pairs & 0xFFFFFFFF], axis=1).astype(np.int32)
