"""The code graph among some outlined files.

A name resolves to the definition in the same file, else in a file or package that is imported, else in
the same folder, else to the only one in the repository.
`receivers.py` tells which of the calls are more than guesses.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from coordinator.cluster.pool import WorkerPool
from coordinator.retrieval.imports import package_of
from domain_workers.arrays import Ints, find, offsets, run_lengths, run_starts
from domain_workers.channels.graph import MAX_USES
from domain_workers.graph import links
from domain_workers.graph.edges import FileGraph, Node
from domain_workers.graph.links import USES, Edge
from domain_workers.index.analysis import ENTITY_KINDS, Column, Structure, Use
from domain_workers.index.fields import Field
from domain_workers.languages import language_of
from domain_workers.languages.outline import last_name
from domain_workers.languages.paths import PathTable
from domain_workers.protocol import EntityId
from domain_workers.text.tokens import key_of
from partitions.roles import Role

_MAX_TARGETS = 3  # equally near definitions, beyond which a name is too ambiguous to follow
_IS_DEFINITION = np.array([kind not in ("module", "section") for kind in ENTITY_KINDS])


class Names(NamedTuple):
    """The names that some files define and use, with entities numbered through all the files."""

    defined: Ints  # [definition, 2]: the key of a name and an entity of a source file, sorted
    used: Ints  # [use, 2]: a name's key with its `Field` mixed in, and an entity; sorted and distinct
    keys: Ints  # [name]: each that is defined, and used or defined again; sorted
    definers: Ints  # [name]: how many source files of the whole repository define it
    outside: Ints  # [name]: how many of those are not among these files
    mentions: Ints  # [name]: how many files of any role spell it


def names_of(pool: WorkerPool, paths: list[str], structures: Sequence[Structure], roles: Ints) -> Names:
    """Collect the names, and ask the word index how common each is."""
    sizes = [len(structure.rows) for structure in structures]
    rows, files = np.concatenate([one.rows for one in structures]), np.arange(len(paths)).repeat(sizes)
    entities = np.flatnonzero(_IS_DEFINITION[rows[:, Column.KIND]] & (roles[files] == Role.SOURCE))
    defined = _sorted_pairs(rows[entities, Column.NAME], entities)
    uses = np.concatenate([structure.uses for structure in structures])
    users = uses[:, Use.ENTITY] + offsets(sizes)[:-1].repeat([len(one.uses) for one in structures])
    used = _sorted_pairs(uses[:, Use.NAME] ^ uses[:, Use.FIELD], users)

    by_file = defined[run_starts(defined[:, 0], files[defined[:, 1]])]  # each name once for each file
    firsts = run_starts(by_file[:, 0])
    here = run_lengths(firsts, len(by_file))
    # A name that only one of these files has, and that none uses, is at no end of an edge.
    is_linking = here > 1
    is_linking[find(np.sort(uses[:, Use.NAME]), by_file[firsts, 0].astype(np.int32))[0]] = True
    (keys, first_entities), here = by_file[firsts[is_linking]].T, here[is_linking]

    holders = pool.holders(keys ^ Field.DEFINES, MAX_USES, also_count=rows[first_entities, Column.MENTION])
    is_inside = np.zeros(len(pool.plan.table.paths), bool)
    is_inside[list(map(pool.plan.number_of, paths))] = True
    hinted_here = holders.key_ids[holders.in_source & is_inside[holders.files]]
    outside = holders.counts[: len(keys), 1] - np.bincount(hinted_here, minlength=len(keys))
    return Names(defined, used, keys, here + outside, outside, holders.counts[len(keys) :, 0])


def _sorted_pairs(keys: Ints, entities: Ints) -> Ints:
    pairs = np.sort(keys.astype(np.int64) << 32 | entities)
    pairs = pairs[run_starts(pairs)]
    return np.stack([pairs >> 32, pairs & 0xFFFFFFFF]).T  # so that each column is contiguous


class CodeGraph:
    def __init__(
        self,
        paths: list[str],
        structures: Sequence[Structure],
        roles: Ints,
        imports: Mapping[str, list[str]],
        names: Names,
        table: PathTable,
    ) -> None:
        """The paths are sorted. `imports` has the files that each imports, in the graph or not."""
        self.paths, self.imports, self.names, self.table = paths, imports, names, table
        self._files = dict(zip(paths, map(FileGraph, paths, structures), strict=True))
        self._entity_starts = offsets([len(structure.rows) for structure in structures]).tolist()
        self._is_source = (roles == Role.SOURCE).tolist()
        self._definitions: dict[int, list[EntityId]] = {}
        self._surroundings: dict[str, Surroundings] = {}

    def file(self, path: str) -> FileGraph:
        return self._files[path]

    def nodes(self, ids: Iterable[EntityId]) -> list[Node]:
        return [self._files[path].node(number) for path, number in ids]

    def edges(self, ids: Iterable[EntityId]) -> list[Edge]:
        """Return every edge at these entities, in both directions."""
        nodes = self.nodes(ids)
        edges = [edge for node in nodes for edge in self._named_edges(node)]
        return edges + [edge for node in nodes if node.id.number == 0 for edge in self._import_edges(node.id)]

    def users(self, key: int) -> list[EntityId]:
        """Return the entities of source files that use a name in the way that the key's field says."""
        return self._holding(self.names.used, key)

    def definitions(self, name: int) -> list[EntityId]:
        """Return the entities of source files that have the name with this key."""
        return self._holding(self.names.defined, name)

    def _holding(self, pairs: Ints, key: int) -> list[EntityId]:
        keys, entities, starts = pairs[:, 0].data, pairs[:, 1].data, self._entity_starts
        first = bisect_left(keys, key)  # for one key, this is several times faster than numpy
        found = entities[first : bisect_right(keys, key, first)].tolist()
        files = [bisect_right(starts, entity) - 1 for entity in found]
        return [
            EntityId(self.paths[file], entity - starts[file])
            for file, entity in zip(files, found, strict=True)
            if self._is_source[file]
        ]

    @cached_property
    def _outside(self) -> dict[int, int]:
        """How many files beyond the graph define each name, for those that are rare enough to follow."""
        is_rare = self.names.definers <= MAX_USES
        return dict(zip(self.names.keys[is_rare].tolist(), self.names.outside[is_rare].tolist(), strict=True))

    def _defining(self, name: int) -> list[EntityId]:
        if name not in self._definitions:
            self._definitions[name] = self.definitions(name) if name in self._outside else []
        return self._definitions[name]

    def _meant(self, name: int, user: EntityId) -> list[EntityId]:
        definitions = [found for found in self._defining(name) if found != user]
        if not definitions or len(definitions) + self._outside[name] == 1:
            return definitions
        if user.path not in self._surroundings:
            self._surroundings[user.path] = Surroundings.of(user.path, self.imports[user.path], self.table)
        paths = self._surroundings[user.path].nearest([found.path for found in definitions])
        return [found for found in definitions if found.path in paths]

    def _named_edges(self, node: Node) -> Iterator[Edge]:
        source, path = node.id, node.id.path
        parents = [] if node.parent is None else [node.parent]
        for link, ends in (
            (links.HAS_MEMBER, node.members),
            (links.MEMBER_OF, parents),
            (links.CALLS, node.callees),
        ):
            yield from (Edge(source, link, EntityId(path, number)) for number in ends)
        for link, names in (
            (links.CALLS, node.foreign_calls),
            (links.EXTENDS, map(key_of, node.entity.extends)),
            (links.IMPLEMENTS, map(key_of, node.entity.implements)),
        ):
            for known in filter(self._outside.__contains__, names):
                yield from (Edge(source, link, target) for target in self._meant(known, source))

        if name := used_name(node):
            # Seen from here, a user in another file is certain only if nothing else has this name.
            key = key_of(name)
            is_unique = {found.path for found in self._defining(key)} == {path} and not self._outside[key]
            for link, field in USES.items():
                users = self.users(field.key(name))
                for user in users if len(users) <= MAX_USES else ():
                    if user != source and (is_unique or user.path == path):
                        yield Edge(source, link, user)

    def _import_edges(self, module: EntityId) -> Iterator[Edge]:
        for path in self.imports[module.path]:
            if path in self._files:
                yield Edge(module, links.IMPORTS, EntityId(path, 0))
        for path, is_source in zip(self.paths, self._is_source, strict=True):
            if is_source and module.path in self.imports[path]:
                yield Edge(module, links.IMPORTED_BY, EntityId(path, 0))


class Surroundings(NamedTuple):
    """What lies near a file, and so decides which of several namesakes it means."""

    path: str
    imported: Collection[str]
    packages: tuple[str, ...]

    @classmethod
    def of(cls, path: str, imported: list[str], table: PathTable) -> "Surroundings":
        return cls(path, set(imported), tuple({f"{package_of(found, table)}/" for found in imported}))

    def nearest(self, definers: list[str]) -> list[str]:
        """Return the nearest of some definitions' paths, or none if they are too many."""
        folder = self.path.rpartition("/")[0]
        nearest = (
            [path for path in definers if path == self.path]
            or [path for path in definers if path in self.imported]
            or [path for path in definers if path.startswith(self.packages)]
            or [path for path in definers if path.rpartition("/")[0] == folder]
        )
        return nearest if len(nearest) <= _MAX_TARGETS else []


def graph_of(
    pool: WorkerPool, structures: Mapping[str, Structure], roles: Ints, resolved: Mapping[str, list[str]]
) -> CodeGraph:
    """Return the graph of some files, sorted by path. Some have their imports `resolved` through barrels."""
    table, paths, outlines = pool.plan.table, list(structures), list(structures.values())
    imports = {
        path: resolved[path] if path in resolved else table.imported(path, found.imports)
        for path, found in structures.items()
    }
    return CodeGraph(paths, outlines, roles, imports, names_of(pool, paths, outlines, roles), table)


def used_name(node: Node) -> str:
    """Return the name by which other code uses this entity: a constructor goes by its class's."""
    if node.entity.kind in ("module", "section"):
        return ""
    owner, name = node.entity.name.rpartition(".")[0], last_name(node.entity.name)
    return last_name(owner) if owner and name in language_of(node.id.path).constructors.split() else name
