"""The code graph, resolved lazily from the shards' graphs, so that a walk across domains takes no request.

A name resolves to the definition in the same file, else in a file or package that is imported, else in
the same folder, else to the only one in the repository. Types are not inferred.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from coordinator.cluster.pool import WorkerPool
from domain_workers.arrays import Floats
from domain_workers.graph import links
from domain_workers.graph.edges import FileGraph, Node, rare_postings
from domain_workers.graph.links import USES, Edge
from domain_workers.index.analysis import Field
from domain_workers.languages import language_of
from domain_workers.languages.barrels import behind_barrels
from domain_workers.languages.outline import Import, last_name
from domain_workers.languages.paths import PathTable
from domain_workers.protocol import EntityId
from domain_workers.text.tokens import key_of

MAX_USES = 40  # a name with more definitions, callers or subclasses than this links to none of them
_MAX_TARGETS = 3  # equally near definitions, beyond which a name is too ambiguous to follow


_Hit = tuple[EntityId, float]  # with its relevance


class CodeGraph:
    def __init__(
        self,
        pool: WorkerPool,
        shards: Iterable[str],
        relevance: Mapping[str, Floats] = {},
        limit: int = MAX_USES,
    ) -> None:
        """Names are looked up in `shards` only. One that more than `limit` entities hold links to none."""
        self._pool, self._table, self._relevance, self._limit = pool, pool.plan.table, relevance, limit
        self._shards = [name for name in shards if pool.graphs[name].has_source]
        self._files: dict[str, FileGraph] = {}
        self._nodes: dict[EntityId, Node] = {}
        self._hits: dict[int, list[_Hit]] = {}  # by key
        self._imported: dict[str, list[str]] = {}
        self._imports: dict[str, list[str]] = {}  # the searched files among those, and behind barrels

    def file(self, path: str) -> FileGraph:
        if path not in self._files:
            name = self._pool.shard_of(path)
            graph = self._pool.graphs[name]
            self._files[path] = FileGraph(graph, graph.number_of(path), self._relevance.get(name))
        return self._files[path]

    def imported(self, path: str) -> list[str]:
        """The files that its own statements name, searched or not."""
        if path not in self._imported:
            self._imported[path] = self._table.imported(path, self.file(path).imports)
        return self._imported[path]

    def nodes(self, ids: Iterable[EntityId]) -> list[Node]:
        ids = list(ids)
        for one in ids:
            if one not in self._nodes:
                self._nodes[one] = self.file(one.path).node(one.number)
        return [self._nodes[one] for one in ids]

    def edges(self, ids: Iterable[EntityId]) -> list[Edge]:
        """Every edge at these entities, in both directions."""
        nodes = self.nodes(ids)
        self._follow({key for node in nodes for key in self._keys_to_follow(node)})
        self._resolve_imports(node.id.path for node in nodes)
        edges = [edge for node in nodes for edge in self._named_edges(node)]
        return edges + self._import_edges([node.id for node in nodes if node.id.number == 0])

    def holding(self, keys: Sequence[int]) -> list[list[EntityId]]:
        """For each key, the source entities that hold it. A common key has none."""
        self._follow(set(keys))
        return [[found for found, _ in self._hits[key]] for key in keys]

    def _keys_to_follow(self, node: Node) -> Iterator[int]:
        yield from (name ^ Field.DEFINES for name in node.foreign_calls)
        yield from map(Field.DEFINES.key, node.entity.extends + node.entity.implements)
        if name := used_name(node):
            yield from (field.key(name) for field in (Field.DEFINES, *USES.values()))
        if node.id.number == 0:
            yield import_key(node.id.path, self._table)

    def _follow(self, keys: set[int]) -> None:
        wanted = sorted(keys - self._hits.keys())
        if not wanted:
            return
        graphs = [self._pool.graphs[name] for name in self._shards]
        hits: list[list[_Hit]] = [[] for _ in wanted]
        for shard, *columns in rare_postings(graphs, np.array(wanted, np.uint32), self._limit, True)[1]:
            graph, relevance = graphs[shard], self._relevance.get(self._shards[shard])
            in_source = graph.is_source[columns[2]]
            key_ids, entities, files = (column[in_source] for column in columns)
            numbers, paths = (entities - graph.entity_starts[files]).tolist(), graph.paths
            scores = [0.0] * len(entities) if relevance is None else relevance[entities].tolist()
            for key, file, number, score in zip(
                key_ids.tolist(), files.tolist(), numbers, scores, strict=True
            ):
                hits[key].append((EntityId(paths[file], number), score))
        for key, own in zip(wanted, hits, strict=True):
            self._hits[key] = sorted(own) if len(own) <= self._limit else []

    def _resolve_imports(self, paths: Iterable[str]) -> None:
        if not (importers := {path: self.file(path).imports for path in paths if path not in self._imports}):
            return
        behind = behind_barrels(self._table, importers, self._statements, self._definers)
        for path in importers:
            resolved = dict.fromkeys(self.imported(path) + behind[path])
            self._imports[path] = list(filter(self._pool.has, resolved))

    def _statements(self, paths: list[str]) -> dict[str, list[Import]]:
        return {path: self.file(path).imports for path in paths if self._pool.has(path)}

    def _definers(self, names: list[str]) -> dict[str, set[str]]:
        defining = self.holding(list(map(Field.DEFINES.key, names)))
        return {name: {one.path for one in found} for name, found in zip(names, defining, strict=True)}

    def _named_edges(self, node: Node) -> Iterator[Edge]:
        source, path, imported = node.id, node.id.path, set(self._imports[node.id.path])
        local = (
            (links.HAS_MEMBER, node.members),
            (links.MEMBER_OF, filter(None, [node.parent])),
            (links.CALLS, node.callees),
        )
        for link, ends in local:
            yield from (Edge(source, link, EntityId(path, number), relevance) for number, relevance in ends)

        packages = tuple({f"{_package_of(found, self._table)}/" for found in imported})
        for link, keys in (
            (links.CALLS, node.foreign_calls),
            (links.EXTENDS, map(key_of, node.entity.extends)),
            (links.IMPLEMENTS, map(key_of, node.entity.implements)),
        ):
            for key in keys:
                definitions = [hit for hit in self._hits[key ^ Field.DEFINES] if hit[0] != source]
                yield from (Edge(source, link, *hit) for hit in _meant(definitions, path, imported, packages))

        if name := used_name(node):
            # Seen from here, a user in another file is certain only if nothing else has this name.
            is_unique = {found.path for found, _ in self._hits[Field.DEFINES.key(name)]} == {path}
            for link, field in USES.items():
                for user, relevance in self._hits[field.key(name)]:
                    if user != source and (is_unique or user.path == path):
                        yield Edge(source, link, user, relevance)

    def _import_edges(self, modules: list[EntityId]) -> list[Edge]:
        users = [(one, hit) for one in modules for hit in self._hits[import_key(one.path, self._table)]]
        self._resolve_imports(user.path for _, (user, _) in users)
        return [
            Edge(module, links.IMPORTS, EntityId(path, 0), self.file(path).scores[0])
            for module in modules
            for path in self._imports[module.path]
        ] + [
            Edge(module, links.IMPORTED_BY, *hit)
            for module, hit in users
            if module.path in self._imports[hit[0].path]
        ]


def used_name(node: Node) -> str:
    """The name by which other code uses this entity: a constructor goes by its class's."""
    if node.entity.kind in ("module", "section"):
        return ""
    owner, name = node.entity.name.rpartition(".")[0], last_name(node.entity.name)
    return last_name(owner) if owner and name in language_of(node.id.path).constructors.split() else name


def import_key(path: str, table: PathTable) -> int:
    """The key that the importers of a file hold."""
    return Field.IMPORTS.key(_package_of(path, table).rpartition("/")[2])


def _package_of(path: str, table: PathTable) -> str:
    """What an import of this file names."""
    return path.rpartition("/")[0] if table.system_of(path).imports_folders else table.module_of(path)


def _meant(definitions: list[_Hit], user: str, imported: set[str], packages: tuple[str, ...]) -> list[_Hit]:
    if len(definitions) < 2:
        return definitions
    folder = user.rpartition("/")[0]
    nearest = (
        [found for found in definitions if found[0].path == user]
        or [found for found in definitions if found[0].path in imported]
        or [found for found in definitions if found[0].path.startswith(packages)]
        or [found for found in definitions if found[0].path.rpartition("/")[0] == folder]
    )
    return nearest if len(nearest) <= _MAX_TARGETS else []
