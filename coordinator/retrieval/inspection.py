"""Inspection: the workers outline some files, and compute the features of those and of their entities."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from coordinator.cluster.pool import WorkerPool
from domain_workers.arrays import Floats, Ints, best, offsets, share_of_best, spans
from domain_workers.channels.lexical import MAIN
from domain_workers.index.analysis import Column, Structure
from domain_workers.index.scope import among
from domain_workers.protocol import EntityId, Features, Inspect
from domain_workers.query import Query
from partitions.roles import Role


class Inspection(Struct, dict=True):
    """The paths are sorted, which makes all later steps blind to the executor."""

    paths: list[str]
    features: Features

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {path: file for file, path in enumerate(self.paths)}

    @cached_property
    def entity_starts(self) -> Ints:
        return offsets([len(structure.rows) for structure in self.features.structures])

    @cached_property
    def entity_files(self) -> Ints:
        return np.arange(len(self.paths)).repeat(np.diff(self.entity_starts))

    @cached_property
    def entity_rows(self) -> Ints:
        rows = [structure.rows for structure in self.features.structures]
        return np.concatenate(rows) if rows else np.zeros((0, len(Column)), np.int32)

    def structures(self, paths: Iterable[str]) -> dict[str, Structure]:
        return {path: self.features.structures[self.numbers[path]] for path in paths}

    def entity_scores(self, feature: str) -> Floats:
        names = self.features.entity_names
        return self.features.entities[names.index(feature)] if feature in names else np.zeros(0)

    def scores_in(self, path: str, feature: str) -> Floats:
        """Return one feature of the entities of one file."""
        file = self.numbers[path]
        return self.entity_scores(feature)[self.entity_starts[file] : self.entity_starts[file + 1]]

    def leading(self, feature: str, limit: int, roles: Sequence[Role]) -> dict[EntityId, float]:
        """Return the best entities by one feature, in files with these roles, with their scores."""
        scores = self.entity_scores(feature) * among(roles)[self.features.roles][self.entity_files]
        rows = best(scores, limit)
        files = self.entity_files[rows]
        ids = map(EntityId, map(self.paths.__getitem__, files), (rows - self.entity_starts[files]).tolist())
        return dict(zip(ids, scores[rows].tolist(), strict=True))

    def relevance_of(self, entity: EntityId) -> float:
        """Return how well an entity or its best member matches the issue's words, from 0 to 1."""
        first_rows, relevance = self._relevance
        return relevance[first_rows[entity.path] + entity.number]

    @cached_property
    def _relevance(self) -> tuple[dict[str, int], list[float]]:
        scores = self.entity_scores(MAIN).astype(float)
        in_source = scores[self.features.roles[self.entity_files] == Role.SOURCE]
        scores = np.minimum(scores / in_source.max(), 1) if in_source.any() else share_of_best(scores)
        lifted, modules = scores.copy(), self.entity_starts[self.entity_files]
        np.maximum.at(lifted, modules + self.entity_rows[:, Column.PARENT], scores)
        np.maximum.at(lifted, modules, scores)
        return dict(zip(self.paths, self.entity_starts.tolist(), strict=False)), lifted.tolist()

    def of(self, paths: list[str]) -> "Inspection":
        """Return the part that is about these paths, in their order."""
        files, whole = np.array([self.numbers[path] for path in paths], np.intp), self.features
        rows = spans(self.entity_starts[files], np.diff(self.entity_starts)[files])
        structures = [whole.structures[file] for file in files]
        tables = (
            whole.file_names,
            whole.files.take(files, 1),
            whole.entity_names,
            whole.entities.take(rows, 1),
        )
        return Inspection(paths, Features(structures, whole.roles[files], *tables))


NOTHING = Inspection([], Features([], np.zeros(0, np.uint8), [], np.zeros((0, 0)), [], np.zeros((0, 0))))


def inspect(pool: WorkerPool, query: Query, paths: Iterable[str], known: Inspection = NOTHING) -> Inspection:
    """Return what is `known` already, together with these files."""
    unknown, lean = set(paths).difference(known.paths), query.without_labels()
    parts = [
        Inspection(*asked) for asked in pool.ask_files(unknown, lambda files: Inspect(lean, files=files))
    ]
    if not parts:
        return known
    parts += [known] if known.paths else []
    replies = [part.features for part in parts]
    joined = Inspection(
        [path for part in parts for path in part.paths],
        Features(
            [structure for reply in replies for structure in reply.structures],
            np.concatenate([reply.roles for reply in replies]),
            replies[0].file_names,
            np.concatenate([reply.files for reply in replies], axis=1),
            replies[0].entity_names,
            np.concatenate([reply.entities for reply in replies], axis=1),
        ),
    )
    return joined.of(sorted(joined.paths))
