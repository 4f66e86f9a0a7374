"""An example keeps no text, so the encoder reads its entities from the repository, as a query does."""

from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.fit.examples import Example
from benchmarks.semantic.taught import taught_file
from coordinator.executors.cores import usable_cores
from coordinator.findings import Findings
from coordinator.fusion import Fused
from coordinator.fusion.fitted import fuse_fitted
from coordinator.fusion.model import Weights
from coordinator.fusion.rrf import fuse_by_rank
from coordinator.intake import read_clues
from coordinator.semantic import passage_of, shortlist, weigh_meaning
from domain_workers.analysis import MODULE_NAME, Analysis, analyse, analysis_key
from domain_workers.arrays import Floats
from domain_workers.channels.semantic import similarities
from domain_workers.channels.semantic.encoder import identify, open_encoder
from domain_workers.channels.semantic.texts import Passage
from domain_workers.parsing.outline import Definition
from io_bounded.cache import Cache, cache_root, folder_name
from io_bounded.reads import lines_in
from io_bounded.repository import Repository
from wherefix.evaluation.cases import repository_of

_repository_at = cache(Repository)


def passages_of(example: Example, units: Iterable[int], repos: Path) -> list[Passage]:
    findings, passages = example.findings, []
    repository = _repository_at(repository_of(example.case, repos))
    for site in map(findings.site, units):
        source, names = _read(repository, site.path, example.blobs[findings.paths.index(site.path)])
        passages.append(passage_of(findings, site, names[site.unit], source))
    return passages


@lru_cache(maxsize=256)
def _read(repository: Repository, path: str, blob: str) -> tuple[list[str], list[str]]:
    """A file's lines, and the names of its units."""
    content, key = repository.read_blob(path, blob, False), analysis_key(path, blob)
    analysis = _cache_of(repository).load_records([key], Analysis).get(key) or analyse(path, content)
    definitions = msgspec.msgpack.decode(analysis.entities, type=list[Definition])
    return lines_in(content), [MODULE_NAME, *(found.name for found in definitions)]


def _cache_of(repository: Repository) -> Cache:
    return Cache(cache_root() / folder_name(repository.common_dir))


class Reader:
    """Ranks examples with an encoder, the shipped one unless `model` names another."""

    def __init__(self, repos: Path, model: str | None = None) -> None:
        self._repos, self._encoder = repos, open_encoder(identify(model))
        self._issues: dict[str, Floats] = {}
        self._cosines: dict[tuple[str, int], float] = {}  # by case and unit, since shortlists overlap
        listed = taught_file(Path(self._encoder.identity.folder))
        self.taught = frozenset(listed.read_text().split() if listed.is_file() else ())

    def cosines(self, example: Example, fused: Fused) -> Floats:
        """Of the shortlist."""
        case, units = example.case.instance_id, fused.units[shortlist(fused)].tolist()
        if case not in self._issues:
            self._issues[case] = self._encoder.issue_vector(read_clues(example.case.problem_statement))
        if unread := [unit for unit in units if (case, unit) not in self._cosines]:
            passages = passages_of(example, unread, self._repos)
            store = _cache_of(_repository_at(repository_of(example.case, self._repos)))
            found = similarities(self._encoder, self._issues[case], passages, store, usable_cores())
            self._cosines |= {(case, unit): cosine for unit, cosine in zip(unread, found, strict=True)}
        return np.array([self._cosines[case, unit] for unit in units])

    def rank(self, example: Example, weights: Weights | None) -> tuple[Findings, Fused]:
        """Without weights, by reciprocal ranks."""
        fused = fuse_fitted(example.findings, weights) if weights else fuse_by_rank(example.findings)
        return weigh_meaning(example.findings, fused, self.cosines(example, fused))
