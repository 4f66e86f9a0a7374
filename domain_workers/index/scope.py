"""A scope: some files of some shards, numbered as one list, so that channels score them in one pass.

Retrieval scores whole shards by the word index, where a file is one entity. The pool is scored outlined.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

import numpy as np

from domain_workers.arrays import Floats, Ints, Mask, find, offsets, run_lengths, run_starts, total_by
from domain_workers.index.analysis import Analysis, Column
from domain_workers.index.shard import ShardIndex
from domain_workers.query import QueryKeys
from domain_workers.text.postings import COUNT_BITS, lookup_postings
from partitions.roles import Role


class Hits(NamedTuple):
    """Parallel arrays. One key's hits in one file are adjacent, and an entity's are in key order."""

    key_ids: Ints
    places: Ints  # entities, or files
    counts: Ints

    def total(self, weights: Floats, size: int) -> Floats:
        """Return, for each place, the summed weight of the keys that hit it."""
        return total_by(self.places, weights.take(self.key_ids), size)

    def inside(self, span: slice) -> Mask:
        inside: Mask = (self.places >= span.start) & (self.places < span.stop)
        return inside


class Occurrences(NamedTuple):
    """Where the query's phrases stand in one shard, as parallel arrays."""

    keys: Ints
    files: Ints
    words: Ints  # counted within the file


class Part(NamedTuple):
    shard: ShardIndex
    phrases: Occurrences
    files: Ints  # those of the shard that are in the scope, in order


class Scope:
    """Files as the word index knows them. Only the features that are `wanted` need to be computed."""

    is_outlined = False

    def __init__(self, parts: Sequence[Part], wanted: Set[str] | None = None) -> None:
        self._parts, self._wanted = parts, wanted
        self._file_starts = offsets([len(part.files) for part in parts]).tolist()
        self._renumbered = [np.full(len(part.shard.roles), -1) for part in parts]  # by file of the shard
        for part, numbers, first in zip(parts, self._renumbered, self._file_starts, strict=False):
            numbers[part.files] = np.arange(first, first + len(part.files))
        self.roles: Ints = np.concatenate([part.shard.roles.take(part.files) for part in parts])
        self.size = len(self.roles)  # in files
        sizes = np.concatenate([part.shard.sizes.take(part.files, axis=0) for part in parts])
        self.path_lengths: Ints = sizes[:, 2]
        self.entity_starts: Ints = np.arange(self.size + 1)
        self.entity_files: Ints = np.arange(self.size)
        self.entity_rows: Ints = np.zeros((self.size, len(Column)), np.int32)
        self.entity_rows[:, [Column.LENGTH, Column.NAME_LENGTH]] = sizes[:, :2]
        self.analyses: Sequence[Analysis] = ()

    @property
    def wants_only_reasons(self) -> bool:
        return self._wanted is not None and not self._wanted

    def wants(self, feature: str, of_entities: bool) -> bool:
        return (self._wanted is None or feature in self._wanted) and (self.is_outlined or not of_entities)

    def path_of(self, file: int) -> str:
        place = bisect_right(self._file_starts, file) - 1
        shard, _, files = self._parts[place]
        return shard.paths[int(files[file - self._file_starts[place]])]

    def number_of(self, path: str) -> int | None:
        for part, numbers in zip(self._parts, self._renumbered, strict=True):
            if (file := part.shard.number_of(path)) is not None:
                return int(numbers[file]) if numbers[file] >= 0 else None
        return None

    def span(self, file: int) -> slice:
        """Return the entities of one file."""
        return slice(int(self.entity_starts[file]), int(self.entity_starts[file + 1]))

    def file_sums(self, column: Column) -> Ints:
        return np.diff(offsets(self.entity_rows[:, column]).take(self.entity_starts))

    def lookup_files(self, keys: Ints) -> Hits:
        """Return the files that hold the keys in the word index."""
        if not len(keys):
            return Hits(*[np.zeros(0, np.int64)] * 3)
        return Hits(*self._joined([part.shard.lookup(keys) for part in self._parts]))

    def lookup(self, keys: Ints) -> Hits:
        """Return the entities that hold the keys."""
        return self.lookup_files(keys)

    def lookup_names(self, names: QueryKeys) -> Hits:
        """Return the entities that hold the keys or, in files that are not outlined, their hints."""
        return self.lookup(names.keys if self.is_outlined else names.word_keys)

    def phrase_hits(self, keys: Ints) -> Hits:
        """Return the entities in which these phrases, which are sorted, start."""
        found, files, words = self._joined([part.phrases for part in self._parts])
        asked, key_ids = find(keys, found)
        pairs = np.sort(key_ids << 32 | self._entities_at(files[asked], words[asked]))
        firsts = run_starts(pairs)
        return Hits(pairs[firsts] >> 32, pairs[firsts] & 0xFFFFFFFF, run_lengths(firsts, len(pairs)))

    def by_file(self, hits: Hits) -> Hits:
        return hits

    def totals(
        self, hits: Hits, weights: Mapping[str, Floats]
    ) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """Return the features of files and of entities that sum each weighting of the keys."""
        file_hits, files, entities = self.by_file(hits), self.size, len(self.entity_rows)
        return (
            {name: file_hits.total(view, files) for name, view in weights.items() if self.wants(name, False)},
            {name: hits.total(view, entities) for name, view in weights.items() if self.wants(name, True)},
        )

    def _entities_at(self, files: Ints, words: Ints) -> Ints:
        return files

    def _joined(self, tables: Sequence[tuple[Ints, Ints, Ints]]) -> tuple[Ints, Ints, Ints]:
        """Join a table of each part, whose middle column holds files, and drop the rows outside the scope."""
        renumbered = zip(self._renumbered, tables, strict=True)
        files = np.concatenate([numbers.take(table[1]) for numbers, table in renumbered])
        inside = (files >= 0).nonzero()[0]
        first, last = (np.concatenate([table[column] for table in tables]) for column in (0, 2))
        return first.take(inside), files.take(inside), last.take(inside)


class OutlinedScope(Scope):
    """Files with their entities. There are at most `MAX_SHARD_FILES`, so that a posting can number them."""

    is_outlined = True

    def __init__(
        self, parts: Sequence[Part], analyses: Sequence[Analysis], wanted: Set[str] | None = None
    ) -> None:
        super().__init__(parts, wanted)
        self.analyses = analyses
        sizes = [len(analysis.structure.rows) for analysis in analyses]
        self.entity_starts = offsets(sizes)
        self.entity_files = np.arange(self.size).repeat(sizes)
        self.entity_rows = np.concatenate([analysis.structure.rows for analysis in analyses])
        first_entities = (self.entity_starts[:-1] << COUNT_BITS).astype(np.uint64)
        self._postings = np.concatenate([analysis.postings for analysis in analyses])
        self._postings += first_entities.repeat([len(analysis.postings) for analysis in analyses])
        self._postings.sort()

    def lookup(self, keys: Ints) -> Hits:
        return Hits(*lookup_postings(self._postings, keys))

    def by_file(self, hits: Hits) -> Hits:
        files = self.entity_files.take(hits.places)
        firsts = run_starts(hits.key_ids, files)
        counts = np.add.reduceat(hits.counts, firsts, dtype=np.int64)
        return Hits(hits.key_ids.take(firsts), files.take(firsts), counts)

    def _entities_at(self, files: Ints, words: Ints) -> Ints:
        stretches = np.concatenate([analysis.stretches for analysis in self.analyses])
        stretch_files = np.arange(self.size).repeat([len(analysis.stretches) for analysis in self.analyses])
        rows = (stretch_files << 32 | stretches[:, 1]).searchsorted(files << 32 | words, side="right") - 1
        entities: Ints = self.entity_starts[files] + stretches[rows, 2]
        return entities


def among(roles: Sequence[Role]) -> Mask:
    """Return a table that tells of each role whether it is one of these."""
    return np.array([role in roles for role in Role])
