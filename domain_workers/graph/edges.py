"""A shard's side of the code graph. Edges are not stored: each end is a name, looked up when needed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from domain_workers.arrays import Floats, Ints
from domain_workers.index.analysis import MODULE_NAME, Column
from domain_workers.index.shard import ShardIndex
from domain_workers.languages.outline import Entity, Import
from domain_workers.protocol import EntityId

End = tuple[int, float]  # an entity of the same file, with its relevance


class Node(NamedTuple):
    """An entity, with the ends of its edges that its own file knows."""

    id: EntityId
    entity: Entity
    foreign_calls: list[int]  # the name keys of callees that its file does not define
    parent: End | None
    members: list[End]
    callees: list[End]


class FileGraph:
    def __init__(self, index: ShardIndex, file: int, relevance: Floats | None) -> None:
        """`relevance` holds a score for every entity of the index."""
        self._index, self._file, self._relevance = index, file, relevance
        self.rows, self.role = index.rows_of(file), int(index.roles[file])

    @cached_property
    def scores(self) -> list[float]:
        first, count = self._index.entity_starts[self._file], len(self.rows)
        return [0.0] * count if self._relevance is None else self._relevance[first : first + count].tolist()

    @cached_property
    def imports(self) -> list[Import]:
        return self._index.imports_of(self._file)

    @cached_property
    def entities(self) -> list[Entity]:
        """The module first."""
        module = Entity(MODULE_NAME, "module", 1, int(self.rows[0, Column.END]))
        return [module, *self._index.entities_of(self._file)]

    @cached_property
    def calls(self) -> tuple[Ints, Ints]:
        """For each call: the calling entity, and the key of the callee's name."""
        return self._index.calls_of(self._file)[:2]

    def call_lines(self, caller: int, name: int) -> list[int]:
        callers, names, lines = self._index.calls_of(self._file)
        return sorted(set(lines[(callers == caller) & (names == name)].tolist()))

    @cached_property
    def _named(self) -> dict[int, list[int]]:
        named = defaultdict(list)
        for number, name in enumerate(self.rows[:, Column.NAME].tolist()):
            named[name].append(number)
        return dict(named)

    def node(self, number: int) -> Node:
        scores, parents, (callers, names) = self.scores, self.rows[:, Column.PARENT], self.calls
        parent, called = int(parents[number]), set(names[callers == number].tolist())
        local = sorted(self._named[name] for name in called if name in self._named)
        # Of several definitions of a name, those in the caller's own class are meant.
        callees = [
            (callee, scores[callee])
            for namesakes in local
            for callee in [other for other in namesakes if parents[other] == parent] or namesakes
            if callee != number
        ]
        return Node(
            id=EntityId(self._index.paths[self._file], number),
            entity=self.entities[number],
            foreign_calls=sorted(name for name in called if name not in self._named),
            parent=(parent, scores[parent]) if number else None,
            members=[(other, scores[other]) for other in (parents == number).nonzero()[0].tolist() if other],
            callees=callees,
        )


class Postings(NamedTuple):
    """One shard's postings of some keys, by key and then by entity."""

    shard: int
    key_ids: Ints
    entities: Ints
    files: Ints


def count_files(shards: Sequence[ShardIndex], keys: Ints) -> Ints:
    """[key, 2]: how many files hold it, and how many of those are source."""
    return _totals([index.count_files(keys) for index in shards], len(keys))


def rare_postings(
    shards: Sequence[ShardIndex], keys: Ints, limit: int, in_source: bool
) -> tuple[Ints, Iterator[Postings]]:
    """How many source files hold each key, and the postings of those that at most `limit` do.

    With `in_source`, a shard is passed over for a key that none of its source files holds.
    """
    counted = [index.count_files(keys) for index in shards]
    counts = _totals(counted, len(keys))[:, 1]
    is_rare = counts <= limit

    def postings() -> Iterator[Postings]:
        for shard, (index, (present, places, files)) in enumerate(zip(shards, counted, strict=True)):
            if not len(present):
                continue
            wanted = (is_rare[present] & (files[:, int(in_source)] > 0)).nonzero()[0]
            if len(wanted):
                rows, sizes = index.postings_at(places[wanted])
                entities = index.posting_entities.take(rows)
                owners = index.entity_starts.searchsorted(entities, side="right") - 1
                yield Postings(shard, present[wanted].repeat(sizes), entities, owners)

    return counts, postings()


def _totals(counted: list[tuple[Ints, Ints, Ints]], size: int) -> Ints:
    if not counted:
        return np.zeros((size, 2), np.int64)
    present, files = (np.concatenate([own[column] for own in counted]) for column in (0, 2))
    return np.stack([np.bincount(present, own, size) for own in files.T], axis=1).astype(np.int64)
