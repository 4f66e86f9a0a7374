"""One file's side of the code graph. Edges are not stored: each end is a name, resolved when needed."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from domain_workers.index.analysis import Column, Structure, Use
from domain_workers.index.fields import Field
from domain_workers.languages.outline import Entity
from domain_workers.protocol import EntityId


class Node(NamedTuple):
    """An entity, with the ends of its edges that its own file knows."""

    id: EntityId
    entity: Entity
    foreign_calls: list[int]  # the name keys of callees that its file does not define
    parent: int | None
    members: list[int]
    callees: list[int]


class FileGraph:
    def __init__(self, path: str, structure: Structure) -> None:
        self.path, self.structure, self.rows = path, structure, structure.rows
        self._nodes: dict[int, Node] = {}

    @property
    def entities(self) -> list[Entity]:
        return self.structure.entities

    def call_lines(self, caller: int, name: int) -> list[int]:
        entities, names, fields, lines = self.structure.uses.T
        return sorted(set(lines[(entities == caller) & (names == name) & (fields == Field.CALLS)].tolist()))

    def node(self, number: int) -> Node:
        if number not in self._nodes:
            self._nodes[number] = self._node(number)
        return self._nodes[number]

    @cached_property
    def _parents(self) -> list[int]:
        parents: list[int] = self.rows[:, Column.PARENT].tolist()
        return parents

    @cached_property
    def _named(self) -> dict[int, list[int]]:
        named = defaultdict(list)
        for number, name in enumerate(self.rows[:, Column.NAME].tolist()):
            named[name].append(number)
        return dict(named)

    def _node(self, number: int) -> Node:
        parents, uses = self._parents, self.structure.uses
        used = uses[uses[:, Use.ENTITY] == number].tolist()
        called = {name for _, name, field, _ in used if field == Field.CALLS}
        local = sorted(self._named[name] for name in called if name in self._named)
        # Of several definitions of a name, those in the caller's own class are meant.
        callees = [
            callee
            for namesakes in local
            for callee in [other for other in namesakes if parents[other] == parents[number]] or namesakes
            if callee != number
        ]
        return Node(
            id=EntityId(self.path, number),
            entity=self.entities[number],
            foreign_calls=sorted(name for name in called if name not in self._named),
            parent=parents[number] if number else None,
            members=[other for other, parent in enumerate(parents) if parent == number and other],
            callees=callees,
        )
