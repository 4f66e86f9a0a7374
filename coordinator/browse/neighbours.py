"""What an entity calls, extends and imports, and what uses it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from coordinator.browse.entities import ids_by_name
from coordinator.browse.files import files_spelling, files_with
from coordinator.cluster.indexer import Index
from coordinator.retrieval.code_graph import CodeGraph, Surroundings, graph_of, used_name
from coordinator.retrieval.imports import import_name, resolve_imports
from coordinator.retrieval.receivers import Receivers
from domain_workers.channels.graph import MAX_USES
from domain_workers.graph.edges import FileGraph, Node
from domain_workers.graph.links import CALLED_BY, CALLS, EXTENDS, IMPLEMENTS, IMPORTED_BY, USES, Link
from domain_workers.index.analysis import MODULE_NAME
from domain_workers.index.fields import Field, mention_key
from domain_workers.languages.outline import last_name
from domain_workers.protocol import EntityId
from domain_workers.text.tokens import key_of, words_of
from io_bounded.errors import WherefixError
from partitions.roles import Role

_MAX_NEIGHBOURS = 200  # files of one folder that are outlined for the sake of an edge


class Neighbourhood(NamedTuple):
    node: Node
    neighbours: list[tuple[Link, Node]]
    possible: list[tuple[Link, Node]]  # they use the name, and may mean another entity that has it
    call_lines: dict[EntityId, list[int]]  # in each caller


def neighbourhoods(index: Index, path: str, name: str, links: Callable[[Link], bool]) -> list[Neighbourhood]:
    """Return one for each entity of this name in the file, since overloads share theirs. A field has none."""
    if not index.pool.has(path):
        reason = index.skipped.get(path, "no such file")
        raise WherefixError(f"{path!r} is not indexed ({reason}): search for the entity's name first")
    structures = index.pool.structures([path])
    ids = [EntityId(path, 0)] if name == MODULE_NAME else ids_by_name(index, [path], structures).get(name, [])
    if not ids:
        return []
    # A function that is named like its file is meant, rather than the file.
    meant = [entity for entity in ids if entity.number] or ids
    file, others = FileGraph(path, structures[path]), set[str]()
    for node in (file.node(number) for _, number in meant):
        # Each side may take many outlines, so only those that were asked for are sought.
        if any(map(links, (CALLS, EXTENDS, IMPLEMENTS))):
            others |= _possible_definers(index, node)
        if any(map(links, USES if node.id.number else [IMPORTED_BY])):
            others |= _possible_users(index, node)
    graph = graph_around(index, meant, also=others)
    return [_neighbourhood(Receivers(graph, index.lines), node, links) for node in graph.nodes(meant)]


def _neighbourhood(receivers: Receivers, node: Node, links: Callable[[Link], bool]) -> Neighbourhood:
    """A query's graph gives up on common names. Someone who asks for their users gets them all the same."""
    graph = receivers.code
    edges = [edge for edge in graph.edges([node.id]) if links(edge.link)]
    certain = {(edge.link, edge.target) for edge in edges if not receivers.is_guess(edge)}
    possible = {(edge.link, edge.target) for edge in edges}
    if node.id.number:
        for link, field in USES.items():
            users = graph.users(field.key(used_name(node)))
            possible |= {(link, user) for user in users if user != node.id}

    def described(ends: set[tuple[Link, EntityId]]) -> list[tuple[Link, Node]]:
        wanted = sorted(end for end in ends if links(end[0]))
        return list(
            zip((link for link, _ in wanted), graph.nodes(entity for _, entity in wanted), strict=True)
        )

    called = key_of(used_name(node))
    lines = {
        user: graph.file(user.path).call_lines(user.number, called)
        for link, user in certain | possible
        if link == CALLED_BY
    }
    return Neighbourhood(node, described(certain), described(possible - certain), lines)


def graph_around(index: Index, ids: Sequence[EntityId], also: Iterable[str] = ()) -> CodeGraph:
    """Return the graph of these entities' files, of those that their rare names lead to, and of `also`.

    Like a query, it trusts the hints and gives up on common names, so it outlines few files.
    """
    pool, table = index.pool, index.plan.table
    structures = pool.structures(path for path, _ in ids)
    imports = resolve_imports(pool, structures)
    files = {path: FileGraph(path, structure) for path, structure in structures.items()}
    paths = {*structures, *also}
    for node in (files[path].node(number) for path, number in ids):
        path = node.id.path
        near = Surroundings.of(path, imports[path], table)
        for definers in pool.source_holders(_definition_keys(node), MAX_USES):
            paths.update(definers if len(definers) < 2 else near.nearest(definers))
        if not node.id.number:
            paths.update(
                imports[path], *pool.source_holders([mention_key(import_name(path, table))], MAX_USES)
            )
        elif name := used_name(node):
            definers, users = pool.source_holders([Field.DEFINES.key(name), mention_key(name)], MAX_USES)
            if set(definers) <= {path}:  # otherwise no user in another file is certain
                paths.update(users)
    structures = pool.structures(paths, index.progress)
    if any(not number for _, number in ids):  # an importer may reach a file through a barrel
        imports = resolve_imports(pool, structures)
    return graph_of(pool, structures, np.array(list(map(index.plan.role_of, structures))), imports)


def _definition_keys(node: Node) -> list[int]:
    """Return the keys that the files hold which define the entity's callees and bases."""
    bases = map(key_of, node.entity.extends + node.entity.implements)
    return [name ^ Field.DEFINES for name in (*node.foreign_calls, *bases)]


def _possible_definers(index: Index, node: Node) -> set[str]:
    """Return the files that may define an entity's callees and bases, whether a hint says so or not."""
    pool, path, keys = index.pool, node.id.path, _definition_keys(node)
    if not keys:
        return set()
    # An outline keeps only the keys of the names that it calls, so their spelling comes from the source.
    source = "\n".join(index.lines(path)[node.entity.start_line - 1 : node.entity.end_line])
    spellings = {word + sign for word in words_of(source) for sign in ("", "?", "!")}
    mentions = [mention_key(name) for name in sorted(spellings) if Field.DEFINES.key(name) in keys]
    nearby = index.plan.table.files_in(path.rpartition("/")[0])[:_MAX_NEIGHBOURS]
    return {
        *chain.from_iterable(pool.source_holders(keys + mentions, MAX_USES)),
        *resolve_imports(pool, pool.structures([path]))[path],
        *(other for other in nearby if pool.has(other) and _is_source(index, other)),
    }


def _possible_users(index: Index, node: Node) -> set[str]:
    """Return the source files that may call, extend or import an entity, however many they are."""
    path, table, is_source = node.id.path, index.plan.table, partial(_is_source, index)
    if node.id.number:
        return set(files_spelling(index, name, is_source)) if (name := used_name(node)) else set()
    paths = files_with(index, import_name(path, table))
    if table.module_of(path) == (folder := path.rpartition("/")[0]):  # dots alone import it from within
        paths += filter(index.pool.has, table.files_under(folder))
    if table.system_of(path).barrel_stems:  # an import through a barrel names a definition, and not its file
        entities = index.pool.structures([path])[path].entities
        for number in node.members:
            paths += files_spelling(index, last_name(entities[number].name), is_source)
    return set(filter(is_source, paths))


def _is_source(index: Index, path: str) -> bool:
    return index.plan.role_of(path) is Role.SOURCE
