"""One file's side of the code graph. Edges are not stored: each end is a name, resolved when needed."""

from typing import NamedTuple

from domain_workers.index.analysis import Column, Structure, Use
from domain_workers.index.fields import Field
from domain_workers.languages.outline import Entity
from domain_workers.protocol import EntityId

_CALLS = Field.CALLS.value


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

    @property
    def entities(self) -> list[Entity]:
        return self.structure.entities

    def call_lines(self, caller: int, name: int) -> list[int]:
        entities, names, fields, lines = self.structure.uses.T
        return sorted(set(lines[(entities == caller) & (names == name) & (fields == Field.CALLS)].tolist()))

    def node(self, number: int) -> Node:
        named, uses, parents = self.structure.named, self.structure.uses, self.rows[:, Column.PARENT]
        used, parent = uses[uses[:, Use.ENTITY] == number].tolist(), int(parents[number])
        called = {name for _, name, field, _ in used if field == _CALLS}
        # Of several definitions of a name, those in the caller's own class are meant.
        callees = [
            callee
            for namesakes in sorted(named[name] for name in called if name in named)
            for callee in [other for other in namesakes if parents[other] == parent] or namesakes
            if callee != number
        ]
        return Node(
            id=EntityId(self.path, number),
            entity=self.entities[number],
            foreign_calls=sorted(name for name in called if name not in named),
            parent=parent if number else None,
            members=[member for member in (parents == number).nonzero()[0].tolist() if member],
            callees=callees,
        )
