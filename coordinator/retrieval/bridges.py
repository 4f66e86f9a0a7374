"""Bridges: the tests and docs that match the issue best point at the source that they are about.

They do so by the functions they call or name, by what they import, by file name and by co-change.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from coordinator.cluster.indexer import Index
from coordinator.retrieval.code_graph import CodeGraph
from coordinator.retrieval.search import Tops
from domain_workers.arrays import Floats, Ints, find, total_by
from domain_workers.channels import graph
from domain_workers.channels.history import PastCommits
from domain_workers.graph.edges import count_files
from domain_workers.index.analysis import Field
from domain_workers.languages import conventions
from domain_workers.languages.outline import last_name
from domain_workers.languages.paths import PathTable
from domain_workers.protocol import Candidate, EntityId
from domain_workers.text.tokens import key_of, words_of

_LEADERS, _TESTS_FOR_COMPANIONS = 8, 3  # candidates from each kind of bridge; chosen on `dev`


class Bridges(NamedTuple):
    """Each maps to a weight."""

    test_entities: dict[EntityId, float]
    tests: dict[str, float]  # strongest first
    docs: dict[str, float]
    called: dict[int, float]  # by the key of a name
    titled: dict[int, float]  # names in tests' own names, and in headings
    imported: dict[str, float]
    namesakes: dict[str, float]

    def leaders(self, past: PastCommits | None) -> list[str]:
        companions = past.companions(list(self.tests)[:_TESTS_FOR_COMPANIONS]) if past else {}
        found = (self.imported, self.namesakes, companions)
        return [path for scores in found for path in sorted(scores, key=lambda p: (-scores[p], p))[:_LEADERS]]

    def file_features(
        self, paths: list[str], table: PathTable, past: PastCommits | None
    ) -> dict[str, Floats]:
        doc_stems: dict[str, float] = defaultdict(float)
        for path, weight in self.docs.items():
            doc_stems[table.stem_of(path).lower().replace("-", "_")] += weight
        stems = (table.stem_of(path).lower().lstrip("_") for path in paths)
        features: dict[str, Floats] = {
            "graph.test_imports": np.array([self.imported.get(path, 0.0) for path in paths]),
            "graph.test_namesake": np.array([self.namesakes.get(path, 0.0) for path in paths]),
            "graph.doc_namesake": np.array([doc_stems.get(stem, 0.0) for stem in stems]),
        }
        for name, given in (("history.with_tests", self.tests), ("history.with_docs", self.docs)):
            if past is not None:
                weights = np.array(list(given.values()))
                features[name] = (weights[:, None] * past.co_change(list(given), paths)).sum(axis=0)
        return features

    def entity_features(self, names: Ints) -> dict[str, Floats]:
        features = {}
        for feature, weights in (("graph.test_calls", self.called), ("graph.test_title", self.titled)):
            keys = sorted(weights)
            present, places = find(np.array(keys, names.dtype), names)
            features[feature] = total_by(
                present, np.array([weights[key] for key in keys])[places], len(names)
            )
        return features


def find_bridges(tops: Tops, index: Index, code: CodeGraph) -> Bridges:
    cases, sections = _relative(tops[graph.TEST_ENTITIES]), _relative(tops[graph.DOC_ENTITIES])
    tests = _by_path(cases, _relative(tops[graph.TEST_FILES]), _relative(tops[graph.TEST_PATHS]))
    bridges = Bridges(cases, tests, _by_path(sections), *(defaultdict(float) for _ in range(4)))
    for node in code.nodes(cases):
        for name in node.foreign_calls:
            bridges.called[name] += cases[node.id]
        for part in node.entity.name.split("."):
            bridges.titled[key_of(part.removeprefix("test_").removeprefix("Test"))] += cases[node.id]
    for node in code.nodes(sections):
        for word in words_of(last_name(node.entity.name)):
            bridges.titled[key_of(word)] += sections[node.id]
    # What most tests call, or many files define, points nowhere.
    names = np.array(sorted(bridges.called), np.uint32)
    keys = np.concatenate([names ^ np.uint32(field) for field in (Field.CALLS, Field.DEFINES)])
    callers, definers = np.split(np.maximum(count_files(list(index.pool.graphs.values()), keys), 1), 2)
    for name, spread in zip(names.tolist(), np.sqrt(callers[:, 0] * definers[:, 1]), strict=True):
        bridges.called[name] /= spread
    table = index.plan.table
    for test in tests:
        for path in (imported := code.imported(test)):
            bridges.imported[path] += tests[test] / len(imported) ** 0.5
        for path, share in _namesakes(test, table).items():
            bridges.namesakes[path] += tests[test] * share
    return bridges


def _relative(top: list[Candidate]) -> dict[EntityId, float]:
    return {found: (score / top[0].score) ** 3 for score, found in top}


def _by_path(*tops: dict[EntityId, float]) -> dict[str, float]:
    """Strongest first. Each top gives a file the weight of its best entity."""
    weights: dict[str, float] = defaultdict(float)
    for top in tops:
        for path, weight in {found.path: weight for found, weight in reversed(top.items())}.items():
            weights[path] += weight
    return dict(sorted(weights.items(), key=lambda item: (-item[1], item[0])))


def _namesakes(test: str, table: PathTable) -> dict[str, float]:
    """The files that a test is named after, shared out by how many of its folders they have too."""
    folders, stem = set(test.lower().split("/")[:-1]), conventions().tested_stem(test)
    if stem in ("", "test", "tests", "main", "index") and "/" in test:
        stem = conventions().tested_stem(test.rpartition("/")[0] + ".py")
    affinity = {path: 3.0 ** len(folders & set(path.lower().split("/"))) for path in table.with_stem(stem)}
    total = sum(affinity.values())
    return {path: value / total for path, value in affinity.items() if path != test}
