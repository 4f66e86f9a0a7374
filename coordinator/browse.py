"""Browsing: the code graph's entities found by name, and their neighbours, with no issue to rank them by."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from fnmatch import translate
from typing import NamedTuple

import numpy as np

from coordinator.cluster.indexer import Index
from coordinator.retrieval.code_graph import CodeGraph, graph_of, used_name
from coordinator.retrieval.imports import package_of, resolve_imports
from domain_workers.channels.graph import MAX_USES
from domain_workers.graph.edges import FileGraph, Node
from domain_workers.graph.links import CALLED_BY, USES, Link
from domain_workers.index.analysis import MODULE_NAME, Structure, owner_of
from domain_workers.index.fields import Field
from domain_workers.languages.outline import last_name
from domain_workers.protocol import EntityId, FindFiles
from domain_workers.text.tokens import key_of, parts_of, term_keys, words_of
from io_bounded.errors import WherefixError
from partitions.roles import Role

MAX_NAME_CHARS = 300  # comparing spellings takes quadratic time
_MAX_READ = 10_000  # files for one search, which takes a few seconds
_MAX_NEIGHBOURS = 200  # files of one folder that are outlined for the sake of an edge
_NEAR_NAMES, _NEAR_RATIO = 10, 0.7  # a screenful, within about one typo in three letters


class Matches(NamedTuple):
    how: str  # exact, wildcard or near
    total: int
    nodes: list[Node]  # the best, within the limit


class Neighbourhood(NamedTuple):
    node: Node
    neighbours: list[tuple[Link, Node]]
    possible: list[tuple[Link, Node]]  # they use the name, and may mean another entity that has it
    call_lines: dict[EntityId, list[int]]  # in each caller


class Occurrence(NamedTuple):
    path: str
    line: int
    entity: str
    text: str


def graph_around(index: Index, ids: Iterable[EntityId]) -> CodeGraph:
    """Return a graph that has every edge at these entities: all files at whose other end one may lie are in it."""
    pool, table, ids = index.pool, index.plan.table, list(ids)
    structures = pool.structures(path for path, _ in ids)
    imports = resolve_imports(pool, structures)
    nodes = [FileGraph(path, structures[path]).node(number) for path, number in ids]
    names = {used_name(node) or package_of(node.id.path, table).rpartition("/")[2] for node in nodes}
    spelling = {path for name in names for path in _files_with(index, name)}
    called = {name for node in nodes for name in node.foreign_calls}
    called |= {key_of(base) for node in nodes for base in node.entity.extends + node.entity.implements}
    hinted = pool.source_holders([name ^ Field.DEFINES for name in sorted(called)], MAX_USES)
    # A definition that no hint shows is still found where a name would be resolved: nearby, or imported.
    folders = {path.rpartition("/")[0] for path in structures}
    nearby = (
        path for folder in folders for path in table.files_in(folder)[:_MAX_NEIGHBOURS] if pool.has(path)
    )
    paths = {*spelling, *nearby, *(path for found in (*hinted, *imports.values()) for path in found)}
    structures |= pool.structures(path for path in paths if index.plan.role_of(path) is Role.SOURCE)
    structures |= pool.structures(
        path for found in imports.values() for path in found if path not in structures
    )
    if any(not node.id.number for node in nodes):  # an importer may reach a file through a barrel
        imports |= resolve_imports(pool, {path: structures[path] for path in spelling & structures.keys()})
    ordered = dict(sorted(structures.items()))
    return graph_of(pool, ordered, np.array(list(map(index.plan.role_of, ordered))), imports)


def _files_with(index: Index, text: str) -> list[str]:
    """Return the files that hold all the terms of a text, which every file that has the text does."""
    terms = {key for word in words_of(text) for part in parts_of(word) for key in term_keys(part)}
    keys = np.array(sorted(terms), np.uint32)
    replies = index.pool.ask_shards(index.pool.held, lambda shards: FindFiles(shards, keys))
    return sorted(path for _, paths in replies for path in paths)


def find_entities(index: Index, name: str, is_wanted: Callable[[str], bool], limit: int) -> Matches:
    """Entities and files by plain or qualified name, by wildcard or, if nothing has the name, by likeness."""
    name = name.strip().removesuffix("()").replace("::", ".")
    if not 0 < len(name) <= MAX_NAME_CHARS:
        raise WherefixError(f"cannot search for that name: give 1 to {MAX_NAME_CHARS} characters")
    searched = list(filter(is_wanted, index.pool.paths()))
    # An exact name needs only the files that spell it to be outlined. Any other search needs all.
    spelling = [] if "*" in name or "?" in name else _files_with(index, last_name(name).partition(":")[0])
    for paths in (filter(is_wanted, spelling), searched):
        ids_of = _ids_by_name(index, searched, index.pool.structures(paths))
        if name not in ids_of and (in_module := _in_module(index, name, ids_of)):
            ids_of[name] = in_module
        if name in ids_of:
            break
    if name in ids_of:
        how, groups = "exact", [[name]]
    elif "*" in name or "?" in name:
        fits = re.compile(translate(name), re.IGNORECASE).match
        how, groups = "wildcard", [list(filter(fits, ids_of))]
    else:
        how, groups = "near", _near(name, ids_of)
    found: dict[EntityId, None] = {}
    for group in groups:
        ids = {entity for known in group for entity in ids_of[known]}
        found |= dict.fromkeys(
            sorted(ids, key=lambda entity: (index.plan.role_of(entity.path) is not Role.SOURCE, entity))
        )
    shown = list(found)[:limit]
    structures = index.pool.structures(path for path, _ in shown)
    return Matches(
        how, len(found), [FileGraph(path, structures[path]).node(number) for path, number in shown]
    )


def _in_module(index: Index, name: str, ids_of: dict[str, list[EntityId]]) -> list[EntityId]:
    """`shop.cart.Cart` is the `Cart` of that module."""
    parts = name.split(".")
    for size in range(len(parts), 0, -1):
        paths, rest = index.plan.table.modules_ending(parts[:size]), ".".join(parts[size:])
        named = ids_of.get(rest, []) if rest else [one for path in paths for one in ids_of.get(path, [])]
        if found := [entity for entity in named if entity.path in paths]:
            return found
    return []


def find_text(index: Index, text: str, is_wanted: Callable[[str], bool]) -> Iterator[Occurrence]:
    """Source first. Only the files that hold its terms are read, so half a word is not found."""
    if not 0 < len(text.strip()) <= MAX_NAME_CHARS or "\n" in text:
        raise WherefixError(f"cannot search for that text: give one line of 1 to {MAX_NAME_CHARS} characters")
    paths = list(filter(is_wanted, _files_with(index, text)))
    if len(paths) > _MAX_READ:
        raise WherefixError(
            f"{len(paths):,} files may hold that text: add a rarer word, or narrow with include"
        )
    for path in sorted(paths, key=index.plan.role_of):
        for number, line in enumerate(index.lines(path), 1):
            if text in line:
                file = index.pool.structures([path])[path]
                yield Occurrence(path, number, file.entities[owner_of(file.rows, number)].name, line.strip())


def neighbourhoods(index: Index, path: str, name: str, links: Callable[[Link], bool]) -> list[Neighbourhood]:
    """One for each entity of this name in the file, since overloads share theirs."""
    if not index.pool.has(path):
        reason = index.skipped.get(path, "no such file")
        raise WherefixError(f"{path!r} is not indexed ({reason}): search for the entity's name first")
    ids = (
        [EntityId(path, 0)]
        if name == MODULE_NAME
        else _ids_by_name(index, [path], index.pool.structures([path])).get(name, [])
    )
    if not ids:
        raise WherefixError(f"{path!r} defines no {name!r}: search for the name first")
    # A function that is named like its file is meant, rather than the file.
    meant = [entity for entity in ids if entity.number] or ids
    graph = graph_around(index, meant)
    return [_neighbourhood(graph, node, links) for node in graph.nodes(meant)]


def _neighbourhood(graph: CodeGraph, node: Node, links: Callable[[Link], bool]) -> Neighbourhood:
    """A query's graph gives up on common names. Someone who asks for their users gets them all the same."""
    certain = {(edge.link, edge.target) for edge in graph.edges([node.id])}
    possible: set[tuple[Link, EntityId]] = set()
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


def _ids_by_name(
    index: Index, paths: list[str], structures: Mapping[str, Structure]
) -> dict[str, list[EntityId]]:
    """An entity goes by every ending of its qualified name, and a file by its path, name and stem."""
    ids_of = defaultdict(list)
    for path in paths:
        for alias in {path, path.rpartition("/")[2], index.plan.table.stem_of(path)}:
            ids_of[alias].append(EntityId(path, 0))
    for path, structure in structures.items():
        for entity, name in enumerate((found.name for found in structure.entities[1:]), 1):
            while name:
                ids_of[name].append(EntityId(path, entity))
                if name.endswith(":") and " " not in name:  # a selector, by its first word too
                    ids_of[name.partition(":")[0]].append(EntityId(path, entity))
                name = name.partition(".")[2]
    return ids_of


def _near(name: str, names: Collection[str]) -> list[list[str]]:
    """Groups of names, nearest first: other case or underscores, then misspellings, then longer names."""
    spellings = defaultdict(list)
    for known in names:
        if ("." in known) <= ("." in name) and ("/" in known) <= ("/" in name):
            spellings[_folded(known)].append(known)
    wanted = _folded(name)
    close = get_close_matches(wanted, spellings, _NEAR_NAMES, _NEAR_RATIO)
    longer = sorted((known for known in spellings if wanted in known), key=lambda known: (len(known), known))
    return [spellings[known] for known in dict.fromkeys(close + longer)]


def _folded(name: str) -> str:
    return name.casefold().replace("_", "") or name
