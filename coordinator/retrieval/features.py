"""The feature table: the candidates of one query, with every raw feature. Fusion needs nothing else.

It does not depend on any fitted weight, so the fit can cache it.
"""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from msgspec import Struct, structs

from coordinator.retrieval.bridges import Bridges
from coordinator.retrieval.code_graph import CodeGraph
from coordinator.retrieval.facades import Facade, facade_features
from coordinator.retrieval.inspection import Inspection
from coordinator.retrieval.links import links_between
from coordinator.retrieval.path_features import path_features
from domain_workers.arrays import Floats, Ints
from domain_workers.channels import CHANNELS, graph
from domain_workers.channels.history import PastCommits
from domain_workers.channels.lexical import TERMS, vocabulary
from domain_workers.index.analysis import Column
from domain_workers.languages.paths import PathTable
from domain_workers.protocol import EntityId
from domain_workers.query import Query
from domain_workers.reasons import channel_of
from domain_workers.text.clues import Clues


class FeatureTable(Struct, dict=True):
    paths: list[str]  # [file], sorted
    roles: Ints  # [file]
    entity_starts: Ints  # [file + 1]
    entity_rows: Ints  # [entity, Column]
    file_features: dict[str, Floats]  # each [file]
    entity_features: dict[str, Floats]  # each [entity]
    links: dict[str, Floats]  # each [file, file]: how strongly the first leads to the second
    issue: dict[str, float]  # facts about the issue as a whole
    vocabulary: dict[str, float] = {}  # how well the repository knows the issue's words
    unasked_tests: list[str] = []
    anchors: list[str] = []  # the files that the user has changed
    ties: dict[str, Floats] = {}  # each [anchor, file]
    diff: dict[str, float] = {}  # facts about the user's diff as a whole
    known_terms: int = 0  # how many of the issue's terms the repository holds

    @cached_property
    def file_columns(self) -> dict[str, Floats]:
        """The raw features of files, and those that the channels derive from them."""
        return _with_derived(self.file_features)

    @cached_property
    def entity_columns(self) -> dict[str, Floats]:
        return _with_derived(self.entity_features)

    @cached_property
    def best_entities(self) -> dict[str, Floats]:
        """For each feature of entities, the best score in each file."""
        starts = self.entity_starts[:-1]
        return {name: np.maximum.reduceat(scores, starts) for name, scores in self.entity_features.items()}

    @cached_property
    def entity_files(self) -> Ints:
        return np.arange(len(self.paths)).repeat(np.diff(self.entity_starts))

    @cached_property
    def parents(self) -> Ints:
        parents: Ints = self.entity_starts[self.entity_files] + self.entity_rows[:, Column.PARENT]
        return parents

    def rows_of(self, path: str) -> Ints:
        file = self.paths.index(path)
        return self.entity_rows[self.entity_starts[file] : self.entity_starts[file + 1]]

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


def _with_derived(features: dict[str, Floats]) -> dict[str, Floats]:
    present, columns = set(map(channel_of, features)), dict(features)
    for channel in CHANNELS:
        if channel.derive and channel.name in present:
            columns |= channel.derive(features)
    return columns


def feature_table(
    query: Query,
    clues: Clues,
    inspection: Inspection,
    unasked_tests: list[str],
    code: CodeGraph,
    expansion: graph.Expansion,
    bridges: Bridges,
    facades: list[Facade],
    past: PastCommits | None,
    table: PathTable,
) -> FeatureTable:
    """Join the workers' features of the candidates with those that span domains."""
    paths, scored, starts = inspection.paths, inspection.features, inspection.entity_starts
    names = inspection.entity_rows[:, Column.NAME]
    files = dict(zip(scored.file_names, scored.files, strict=True))
    files |= path_features(paths, query, clues, table) | bridges.file_features(paths, table, past)
    entities = dict(zip(scored.entity_names, scored.entities, strict=True))
    entities |= bridges.entity_features(names, code.names)
    first_rows = dict(zip(paths, starts.tolist(), strict=False))
    for feature in graph.FEATURES:
        entities[feature] = np.zeros(len(names))
        for (path, number), score in expansion.scores[feature].items():
            if path in first_rows:
                entities[feature][first_rows[path] + number] = score
    if past is not None:
        files |= past.file_features(paths)
        entities |= past.entity_features(paths, inspection.entity_files, names)
    links = links_between(paths, code, table, past)
    links[graph.FACADE], entities[graph.FACADE] = facade_features(facades, inspection)
    counted = ("prose", "code", "sub_issues", "mentions", "frames")
    return FeatureTable(
        paths,
        scored.roles,
        starts,
        inspection.entity_rows,
        files,
        entities,
        links,
        issue={name: float(len(getattr(clues, name))) for name in counted}
        | {"files": float(query.totals.files)},
        vocabulary=vocabulary(query, clues),
        unasked_tests=unasked_tests,
        known_terms=len(query.keys[TERMS].keys),
    ).without(query.without)
