"""Bridges: the tests and docs that match the issue best point at the source that they are about.

They do so by the functions they call or name, by what they import, by file name and by co-change.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from coordinator.code_graph import CodeGraph
from coordinator.crew import Crew
from coordinator.search import DOC_UNITS, TEST_FILES, TEST_PATHS, TEST_UNITS, Rankings
from coordinator.survey import count_files
from domain_workers.analysis import Field, last_name
from domain_workers.arrays import Floats, Ints
from domain_workers.channels.history import PastCommits
from domain_workers.messages import Nominee, Site
from domain_workers.paths import PathTable, stem_of
from domain_workers.tokens import key_of, words_of
from partitions.roles import tested_stem


class Bridges:
    def __init__(self, rankings: Rankings, crew: Crew, code: CodeGraph, table: PathTable) -> None:
        merged = rankings.merged
        test_units, doc_units = _relative(merged[TEST_UNITS]), _relative(merged[DOC_UNITS])
        self.test_units = test_units
        self.tests = _by_path(test_units, _relative(merged[TEST_FILES]), _relative(merged[TEST_PATHS]))
        self.docs = _by_path(doc_units)

        called: dict[int, float] = defaultdict(float)
        self._titled: dict[int, float] = defaultdict(float)  # names in tests' own names, and in headings
        for node, weight in zip(code.nodes(test_units), test_units.values(), strict=True):
            for name in node.foreign_calls:
                called[name] += weight
            for part in node.name.split("."):
                self._titled[key_of(part.removeprefix("test_").removeprefix("Test"))] += weight
        for node, weight in zip(code.nodes(doc_units), doc_units.values(), strict=True):
            for word in words_of(last_name(node.name)):
                self._titled[key_of(word)] += weight
        names = np.array(sorted(called), np.uint32)
        counts = count_files(
            crew, np.concatenate([names ^ np.uint32(f) for f in (Field.CALLS, Field.DEFINES)])
        )
        # What most tests call, or many files define, points nowhere.
        spread = np.sqrt(np.maximum(counts[: len(names), 0], 1) * np.maximum(counts[len(names) :, 1], 1))
        self._called = {
            name: called[name] / share for name, share in zip(names.tolist(), spread, strict=True)
        }

        self._imported: dict[str, float] = defaultdict(float)
        self._namesakes: dict[str, float] = defaultdict(float)
        modules = code.nodes(Site(path, 0) for path in self.tests)
        for node, (test, weight) in zip(modules, self.tests.items(), strict=True):
            imported = table.imported(test, node.imports)
            for path in imported:
                self._imported[path] += weight / len(imported) ** 0.5
            for path, share in _namesakes(test, table).items():
                self._namesakes[path] += weight * share

    def leaders(self, past: PastCommits | None) -> list[str]:
        found = [self._imported, self._namesakes, past.companions(list(self.tests)[:3]) if past else {}]
        return [path for scores in found for path in sorted(scores, key=lambda p: (-scores[p], p))[:8]]

    def file_features(self, paths: Sequence[str], past: PastCommits | None) -> dict[str, Floats]:
        doc_stems: dict[str, float] = defaultdict(float)
        for path, weight in self.docs.items():
            doc_stems[stem_of(path).lower().replace("-", "_")] += weight
        features: dict[str, Floats] = {
            "graph.test_imports": np.array([self._imported.get(path, 0.0) for path in paths]),
            "graph.test_namesake": np.array([self._namesakes.get(path, 0.0) for path in paths]),
            "graph.doc_namesake": np.array(
                [doc_stems.get(stem_of(p).lower().lstrip("_"), 0.0) for p in paths]
            ),
        }
        for name, given in (("history.with_tests", self.tests), ("history.with_docs", self.docs)):
            if past is not None:
                weights = np.array(list(given.values()))
                features[name] = (weights[:, None] * past.co_change(list(given), paths)).sum(axis=0)
        return features

    def unit_features(self, names: Ints) -> dict[str, Floats]:
        keys = names.tolist()
        return {
            "graph.test_calls": np.array([self._called.get(key, 0.0) for key in keys]),
            "graph.test_title": np.array([self._titled.get(key, 0.0) for key in keys]),
        }


def _relative(nominees: list[Nominee]) -> dict[Site, float]:
    return {site: (score / nominees[0].score) ** 3 for score, site in nominees}


def _by_path(*rankings: dict[Site, float]) -> dict[str, float]:
    """Strongest first. Each ranking gives a file the weight of its best site."""
    weights: dict[str, float] = defaultdict(float)
    for ranking in rankings:
        for path, weight in {site.path: weight for site, weight in reversed(ranking.items())}.items():
            weights[path] += weight
    return dict(sorted(weights.items(), key=lambda item: (-item[1], item[0])))


def _namesakes(test: str, table: PathTable) -> dict[str, float]:
    """The files that a test is named after, shared out by how many of its folders they have too."""
    folders, stem = set(test.lower().split("/")[:-1]), tested_stem(test)
    if stem in ("", "test", "tests", "main", "index") and "/" in test:
        stem = tested_stem(test.rpartition("/")[0] + ".py")
    affinity = {path: 3.0 ** len(folders & set(path.lower().split("/"))) for path in table.with_stem(stem)}
    total = sum(affinity.values())
    return {path: value / total for path, value in affinity.items() if path != test}
