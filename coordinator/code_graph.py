"""The code graph, resolved lazily. Workers know names; the coordinator joins them across domains.

A name resolves to the definition in the same file, else in a file or package that is imported, else in
the same folder, else to the only one in the repository. Types are not inferred.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from coordinator.crew import Crew
from domain_workers.analysis import CONSTRUCTORS, Field, last_name
from domain_workers.messages import Describe, Follow, Node, Site
from domain_workers.paths import PathTable, module_of, stem_of
from domain_workers.tokens import key_of

MAX_HOLDERS = 40  # a name with more definitions, callers or subclasses than this links to none of them
_MAX_TARGETS = 3


class Link(NamedTuple):
    """One direction of one type of edge."""

    kind: str
    forward: bool  # whether it runs the way its kind reads: "A HasMember B", "A UsedBy B"
    words: str


HAS_MEMBER, MEMBER_OF = Link("HasMember", True, "has the member"), Link("HasMember", False, "is a member of")
IMPORTED_BY, IMPORTS = Link("ImportedBy", True, "is imported by"), Link("ImportedBy", False, "imports")
CALLED_BY, CALLS = Link("UsedBy", True, "is called by"), Link("UsedBy", False, "calls")
EXTENDED_BY, EXTENDS = Link("ExtendedBy", True, "is extended by"), Link("ExtendedBy", False, "extends")
IMPLEMENTED_BY = Link("ImplementedBy", True, "is implemented by")
IMPLEMENTS = Link("ImplementedBy", False, "implements")


class Edge(NamedTuple):
    source: Site
    link: Link
    target: Site
    relevance: float  # of the target, to the last search


_Found = dict[int, list[tuple[Site, float]]]  # the holders of each key


class CodeGraph:
    def __init__(self, crew: Crew, table: PathTable, shards: Sequence[str]) -> None:
        """Names are looked up in `shards` only."""
        self._crew, self._table, self._shards = crew, table, shards
        self._nodes: dict[Site, Node] = {}
        self._holders: _Found = {}
        self._imports: dict[str, list[str]] = {}

    def nodes(self, sites: Iterable[Site]) -> list[Node]:
        sites = list(sites)
        unknown: dict[str, list[Site]] = defaultdict(list)
        for site in dict.fromkeys(site for site in sites if site not in self._nodes):
            unknown[site.path].append(site)
        for reply in self._crew.ask_paths(unknown, lambda ps: Describe([s for p in ps for s in unknown[p]])):
            self._nodes |= {node.site: node for node in reply.nodes}
        return [self._nodes[site] for site in sites]

    def edges(self, sites: Iterable[Site]) -> list[Edge]:
        """Every edge at these sites, in both directions, in a few batched requests."""
        nodes = self.nodes(sites)
        self._follow({key for node in nodes for key in _keys_to_follow(node)})
        edges = [edge for node in nodes for edge in self._named_edges(node)]
        return edges + self._import_edges([node for node in nodes if node.site.unit == 0])

    def _follow(self, keys: set[int]) -> None:
        wanted = sorted(keys - self._holders.keys())
        if not wanted:
            return
        array = np.array(wanted, np.uint32)
        replies = self._crew.ask_shards(self._shards, lambda shards: Follow(array, shards, MAX_HOLDERS))
        counts = sum((reply.counts for reply in replies), np.zeros(len(wanted), np.int64)).tolist()
        self._holders |= {key: [] for key in wanted}
        for probe, site, relevance in sorted(holder for reply in replies for holder in reply.holders):
            if counts[probe] <= MAX_HOLDERS:
                self._holders[wanted[probe]].append((site, relevance))

    def _imported(self, node: Node) -> list[str]:
        path = node.site.path
        if path not in self._imports:
            indexed = self._crew.worker_of
            self._imports[path] = [
                found for found in self._table.imported(path, node.imports) if found in indexed
            ]
        return self._imports[path]

    def _named_edges(self, node: Node) -> Iterator[Edge]:
        site, imported = node.site, set(self._imported(node))
        local = ((HAS_MEMBER, node.members), (MEMBER_OF, filter(None, [node.parent])), (CALLS, node.callees))
        for link, units in local:
            yield from (Edge(site, link, Site(site.path, unit), relevance) for unit, relevance in units)

        packages = tuple(f"{module_of(path)}/" for path in imported)
        for link, keys in (
            (CALLS, node.foreign_calls),
            (EXTENDS, map(key_of, node.extends)),
            (IMPLEMENTS, map(key_of, node.implements)),
        ):
            for key in keys:
                definitions = [found for found in self._holders[key ^ Field.DEFINES] if found[0] != site]
                for target, relevance in _meant(definitions, site.path, imported, packages):
                    yield Edge(site, link, target, relevance)

        if name := _used_name(node):
            # Seen from here, a user in another file is certain only if nothing else has this name.
            is_unique = {found.path for found, _ in self._holders[Field.DEFINES.key(name)]} == {site.path}
            uses = (
                (CALLED_BY, Field.CALLS),
                (EXTENDED_BY, Field.EXTENDS),
                (IMPLEMENTED_BY, Field.IMPLEMENTS),
            )
            for link, field in uses:
                for user, relevance in self._holders[field.key(name)]:
                    if user != site and (is_unique or user.path == site.path):
                        yield Edge(site, link, user, relevance)

    def _import_edges(self, modules: list[Node]) -> list[Edge]:
        imported = [(node, Site(path, 0)) for node in modules for path in self._imported(node)]
        maybe_importing = [(node, site) for node in modules for site, _ in self._holders[_import_key(node)]]
        self.nodes(site for _, site in imported + maybe_importing)
        return [Edge(node.site, IMPORTS, site, self._nodes[site].relevance) for node, site in imported] + [
            Edge(node.site, IMPORTED_BY, site, relevance=self._nodes[site].relevance)
            for node, site in maybe_importing
            if node.site.path in self._imported(self._nodes[site])
        ]


def _used_name(node: Node) -> str:
    """The name by which other code uses this entity: a constructor goes by its class's."""
    if node.kind in ("module", "section"):
        return ""
    owner, _, name = node.name.rpartition(".")
    return last_name(owner) if name in CONSTRUCTORS and owner else name


def _import_key(node: Node) -> int:
    folder, _, name = node.site.path.rpartition("/")
    return Field.IMPORTS.key(folder.rpartition("/")[2] if name.endswith(".go") else stem_of(node.site.path))


def _keys_to_follow(node: Node) -> Iterator[int]:
    yield from (name ^ Field.DEFINES for name in node.foreign_calls)
    yield from map(Field.DEFINES.key, node.extends + node.implements)
    if name := _used_name(node):
        yield from (
            field.key(name) for field in (Field.DEFINES, Field.CALLS, Field.EXTENDS, Field.IMPLEMENTS)
        )
    if node.site.unit == 0:
        yield _import_key(node)


def _meant(
    definitions: list[tuple[Site, float]], user: str, imported: set[str], packages: tuple[str, ...]
) -> list[tuple[Site, float]]:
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
