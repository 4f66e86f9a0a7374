"""Bridges: the tests and docs that match the issue best point at the source that they are about.

They do so by the functions they call or name, by what they import, by file name and by co-change.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from coordinator.retrieval.code_graph import Names
from coordinator.retrieval.inspection import Inspection
from coordinator.retrieval.search import Tops
from domain_workers.arrays import Floats, Ints, find, total_by
from domain_workers.channels import graph
from domain_workers.channels.history import PastCommits
from domain_workers.channels.lexical import MAIN
from domain_workers.graph.edges import FileGraph, Node
from domain_workers.languages import conventions
from domain_workers.languages.outline import last_name
from domain_workers.languages.paths import PathTable
from domain_workers.protocol import EntityId
from domain_workers.text.tokens import key_of, words_of
from partitions.roles import Role

# Chosen on `dev`: the entities that are bridges, and the candidates that each kind of bridge adds.
_TEST_ENTITIES, _SECTIONS = 12, 8
_LEADERS, _TESTS_FOR_COMPANIONS = 8, 3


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

    def entity_features(self, entity_names: Ints, names: Names) -> dict[str, Floats]:
        called, titled = (_weights_at(weights, entity_names) for weights in (self.called, self.titled))
        # What most tests call, or many files define, points nowhere.
        rows, places = find(names.keys, entity_names)
        called[rows] /= np.sqrt(np.maximum(names.mentions, 1) * names.definers)[places]
        return {"graph.test_calls": called, "graph.test_title": titled}


def _weights_at(weights: Mapping[int, float], names: Ints) -> Floats:
    keys = sorted(weights)
    present, places = find(np.array(keys, names.dtype), names)
    return total_by(present, np.array([weights[key] for key in keys])[places], len(names))


def find_bridges(tops: Tops, inspection: Inspection, table: PathTable) -> Bridges:
    structures = inspection.structures(inspection.paths)

    def node(entity: EntityId) -> Node:
        return FileGraph(entity.path, structures[entity.path]).node(entity.number)

    cases = _relative(inspection.leading(MAIN, _TEST_ENTITIES, [Role.TEST]))
    sections = _relative(inspection.leading(MAIN, _SECTIONS, [Role.DOCS]))
    by_words, by_path = (
        _relative({EntityId(path, 0): score for score, path in tops[retrieval]})
        for retrieval in (graph.TEST_FILES, graph.TEST_PATHS)
    )
    tests = _by_path(cases, by_words, by_path)
    bridges = Bridges(cases, tests, _by_path(sections), *(defaultdict(float) for _ in range(4)))
    for case in map(node, cases):
        for name in case.foreign_calls:
            bridges.called[name] += cases[case.id]
        for part in case.entity.name.split("."):
            bridges.titled[key_of(part.removeprefix("test_").removeprefix("Test"))] += cases[case.id]
    for (path, number), weight in sections.items():
        for word in words_of(last_name(structures[path].entities[number].name)):
            bridges.titled[key_of(word)] += weight
    for test in tests:
        for path in (imported := table.imported(test, structures[test].imports)):
            bridges.imported[path] += tests[test] / len(imported) ** 0.5
        for path, share in _namesakes(test, table).items():
            bridges.namesakes[path] += tests[test] * share
    return bridges


def _relative(top: dict[EntityId, float]) -> dict[EntityId, float]:
    highest = max(top.values(), default=1.0)
    return {found: (score / highest) ** 3 for found, score in top.items()}


def _by_path(*tops: dict[EntityId, float]) -> dict[str, float]:
    """Return the files, strongest first. Each top gives a file the weight of its best entity."""
    weights: dict[str, float] = defaultdict(float)
    for top in tops:
        for path, weight in {found.path: weight for found, weight in reversed(top.items())}.items():
            weights[path] += weight
    return dict(sorted(weights.items(), key=lambda item: (-item[1], item[0])))


def _namesakes(test: str, table: PathTable) -> dict[str, float]:
    """Return the files that a test is named after, shared out by how many of its folders they have too."""
    folders, stem = set(test.lower().split("/")[:-1]), conventions().tested_stem(test)
    if stem in ("", "test", "tests", "main", "index") and "/" in test:
        stem = conventions().tested_stem(test.rpartition("/")[0] + ".py")
    affinity = {path: 3.0 ** len(folders & set(path.lower().split("/"))) for path in table.with_stem(stem)}
    total = sum(affinity.values())
    return {path: value / total for path, value in affinity.items() if path != test}
