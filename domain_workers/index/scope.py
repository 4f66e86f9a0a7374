"""A scope: some files of some shards, numbered as one list, so that channels score them in one pass."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence, Set
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from domain_workers.arrays import Floats, Ints, Mask, offsets, run_starts, spans, total_by
from domain_workers.index.analysis import Column
from domain_workers.index.shard import ShardIndex
from partitions.roles import Role


class Hits(NamedTuple):
    """Parallel arrays. One key's hits in one file are adjacent, and an entity's are in key order."""

    key_ids: Ints
    places: Ints  # entities, or files
    counts: Ints

    def total(self, weights: Floats, size: int) -> Floats:
        """For each place, the summed weight of the keys that hit it."""
        return total_by(self.places, weights.take(self.key_ids), size)

    def inside(self, span: slice) -> Mask:
        inside: Mask = (self.places >= span.start) & (self.places < span.stop)
        return inside


class Part(NamedTuple):
    shard: ShardIndex
    phrases: Hits  # of the whole index
    files: Ints  # in the index
    renumber: Ints  # [entity of the index] -> entity of the scope, or -1


class Scope:
    def __init__(
        self, selections: Sequence[tuple[ShardIndex, Hits, Ints]], wanted: Set[tuple[str, bool]] | None = None
    ) -> None:
        """A channel may leave out the features that are not `wanted`: by name, and whether of entities."""
        self._wanted = wanted
        self.parts: list[Part] = []
        sizes = [i.entity_starts.take(files + 1) - i.entity_starts.take(files) for i, _, files in selections]
        self.entity_starts = offsets(np.concatenate(sizes))  # [file + 1]
        self.entity_rows: Ints = np.empty((self.entity_starts[-1], len(Column)), np.int32)
        first = 0
        for (index, phrases, files), own in zip(selections, sizes, strict=True):
            rows = spans(index.entity_starts.take(files), own)
            renumber = np.full(len(index.entity_rows), -1, np.int64)
            renumber[rows] = np.arange(first, end := first + len(rows))
            index.entity_rows.take(rows, 0, self.entity_rows[first:end], "clip")  # "raise" would copy twice
            self.parts.append(Part(index, phrases, files, renumber))
            first = end
        self.roles: Ints = np.concatenate([part.shard.roles.take(part.files) for part in self.parts])
        self.path_lengths: Ints = np.concatenate([p.shard.path_lengths.take(p.files) for p in self.parts])
        self.size = len(self.roles)  # in files
        self.entity_files: Ints = np.arange(self.size).repeat(np.concatenate(sizes))
        self._file_starts = offsets([len(part.files) for part in self.parts]).tolist()
        self.number_of = cache(partial(_number_of, self.parts, self._file_starts))

    def wants(self, feature: str, of_entities: bool) -> bool:
        return self._wanted is None or (feature, of_entities) in self._wanted

    def path_of(self, file: int) -> str:
        index, number = self.origin(file)
        return index.paths[number]

    def origin(self, file: int) -> tuple[ShardIndex, int]:
        """Its index, and its number there."""
        place = bisect_right(self._file_starts, file) - 1
        return self.parts[place].shard, int(self.parts[place].files[file - self._file_starts[place]])

    def span(self, file: int) -> slice:
        """The entities of one file."""
        return slice(int(self.entity_starts[file]), int(self.entity_starts[file + 1]))

    def file_sums(self, column: Column) -> Ints:
        return np.diff(offsets(self.entity_rows[:, column]).take(self.entity_starts))

    def lookup(self, keys: Ints) -> Hits:
        if not len(keys):
            return Hits(*[np.zeros(0, np.int64)] * 3)
        return self.join([part.shard.lookup(keys) for part in self.parts])

    def join(self, hits: Sequence[tuple[Ints, Ints, Ints]]) -> Hits:
        """Each part's keys, entities and counts as one set of hits, without those outside the scope."""
        entities = np.concatenate([p.renumber.take(own[1]) for p, own in zip(self.parts, hits, strict=True)])
        inside = (entities >= 0).nonzero()[0]
        key_ids, counts = (np.concatenate([found[column] for found in hits]) for column in (0, 2))
        return Hits(key_ids.take(inside), entities.take(inside), counts.take(inside))

    def totals(
        self, hits: Hits, weights: Mapping[str, Floats]
    ) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """The features of files and of entities that sum each weighting of the keys."""
        file_hits, files, entities = self.by_file(hits), self.size, len(self.entity_rows)
        return (
            {name: file_hits.total(own, files) for name, own in weights.items() if self.wants(name, False)},
            {name: hits.total(own, entities) for name, own in weights.items() if self.wants(name, True)},
        )

    def by_file(self, hits: Hits) -> Hits:
        files = self.entity_files.take(hits.places)
        firsts = run_starts(hits.key_ids, files)
        counts = np.add.reduceat(hits.counts, firsts, dtype=np.int64)
        return Hits(hits.key_ids.take(firsts), files.take(firsts), counts)


def _number_of(parts: list[Part], starts: list[int], path: str) -> int | None:
    for (index, _, files, _), start in zip(parts, starts, strict=False):
        if index.holds(path):
            place = int(files.searchsorted(file := index.number_of(path)))
            return start + place if place < len(files) and files[place] == file else None
    return None


def among(roles: Sequence[Role]) -> Mask:
    """By role."""
    return np.array([role in roles for role in Role])
