"""The groups of features that follow from a frozen case and its candidates' blobs alone."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from msgspec import structs

from benchmarks.fit.examples import Columns, EditedEntity, Example, Frozen
from benchmarks.fit.folders import LINES
from domain_workers.channels import CHANNELS
from domain_workers.channels.lines import own_lines, score_lines
from domain_workers.channels.phrases import PHRASES, PhraseFinder
from domain_workers.index.analysis import Analysis, analyse, owner_of
from domain_workers.index.scope import OutlinedScope, Part
from domain_workers.index.shard import build_index
from domain_workers.index.words import FileWords, read_words
from domain_workers.protocol import File
from domain_workers.query import Query
from domain_workers.worker.analyses import Analyses
from domain_workers.worker.reading import Reader
from io_bounded.reads import lines_in
from io_bounded.snapshot.repository import Repository
from partitions.roles import Role


class Scorer:
    """Computes the columns of one repository's frozen cases. Neighbouring cases share many files."""

    def __init__(self, path: Path) -> None:
        self._repository = Repository(path)
        self._reader, self._analyses = Reader(self._repository), Analyses()
        self._words: dict[tuple[str, str], FileWords] = {}

    def columns(self, frozen: Frozen) -> dict[str, Columns]:
        files = frozen.files
        self._analyses.prepare(files, self._repository.cache, self._reader)
        words, analyses = list(map(self._words_of, files)), self._analyses.of(files)
        return _score(frozen.query, frozen.features.paths, words, analyses) | {LINES: self.lines(frozen)}

    def lines(self, frozen: Frozen) -> Columns:
        """Return the features of the lines of each entity that the fix edited."""
        files = [file for file in frozen.files if file.path in frozen.edits]
        self._analyses.prepare(files, self._repository.cache, self._reader)
        edited: list[EditedEntity] = []
        for file, analysis in zip(files, self._analyses.of(files), strict=True):
            edited += _edited_entities(frozen, file.path, lines_in(self._reader.read(file)), analysis)
        return Columns(lines=edited)

    def _words_of(self, file: File) -> FileWords:
        if (key := (file.path, file.blob)) not in self._words:
            self._words[key] = read_words(file.path, self._reader.read(file), file.role, file.hand_written)
        return self._words[key]


def _score(
    query: Query, paths: list[str], words: Sequence[FileWords], analyses: Sequence[Analysis]
) -> dict[str, Columns]:
    shard = build_index(paths, range(len(paths)), words)
    part = Part(shard, PhraseFinder(query.keys[PHRASES].keys).occurrences(shard), np.arange(len(paths)))
    scope = OutlinedScope([part], analyses)
    scores = {channel.name: channel.score(scope, query) for channel in CHANNELS if channel.score}
    return {
        group: Columns(files, {name: values.astype(np.float32) for name, values in entities.items()})
        for group, (files, entities, _) in scores.items()
    }


def split(frozen: Frozen) -> tuple[Frozen, dict[str, Columns]]:
    """Take the workers' features out of a case that was just searched, group by group."""
    files, entities = dict(frozen.features.file_features), dict(frozen.features.entity_features)
    # Scoring an empty file tells which features each channel has.
    names = _score(frozen.query, ["empty"], [read_words("empty", b"", Role.SOURCE)], [analyse("empty", b"")])
    groups = {
        group: Columns(
            {name: files.pop(name) for name in named.files},
            {name: entities.pop(name) for name in named.entities},
        )
        for group, named in names.items()
    }
    rest = structs.replace(frozen.features, file_features=files, entity_features=entities)
    return structs.replace(frozen, features=rest), groups


def joined(frozen: Frozen, groups: Sequence[Columns]) -> Example:
    files, entities = dict(frozen.features.file_features), dict(frozen.features.entity_features)
    for group in groups:
        files |= group.files
        entities |= group.entities
    features = structs.replace(frozen.features, file_features=files, entity_features=entities)
    return Example(frozen, features, [edited for group in groups for edited in group.lines])


def _edited_entities(
    frozen: Frozen, path: str, source: list[str], analysis: Analysis
) -> Iterator[EditedEntity]:
    rows, edits = analysis.structure.rows, frozen.edits[path]
    for entity in sorted({owner_of(rows, line) for line in edits}):
        if numbers := own_lines(source, rows, entity):
            inputs = score_lines(path, source, analysis, numbers, frozen.query).features
            yield EditedEntity(inputs, np.isin(numbers, edits).astype(float), path, entity, numbers)
