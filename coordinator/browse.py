"""Browsing: the code graph's entities found by name, and their neighbours, with no issue to rank them by."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Collection
from difflib import get_close_matches
from fnmatch import translate
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from coordinator.code_graph import CALLED_BY, EXTENDED_BY, IMPLEMENTED_BY, IMPORTED_BY, CodeGraph, Link
from coordinator.workspace import Indexed
from domain_workers.analysis import CONSTRUCTORS, MODULE_NAME, Field, last_name
from domain_workers.messages import Follow, ListNames, Node, Site
from domain_workers.paths import stem_of
from io_bounded.errors import WherefixError
from partitions.roles import Role

MAX_NAME_CHARS = 300
_NEAR_NAMES = 10
_NEAR_RATIO = 0.7
_USES = {CALLED_BY: Field.CALLS, EXTENDED_BY: Field.EXTENDS, IMPLEMENTED_BY: Field.IMPLEMENTS}


class Matches(NamedTuple):
    how: str  # exact, wildcard or near
    total: int
    nodes: list[Node]  # the best, within the limit


class Neighbourhood(NamedTuple):
    node: Node
    neighbours: list[tuple[Link, Node]]
    possible: list[tuple[Link, Node]]  # they use the name, and may mean another entity that has it


def whole_graph(indexed: Indexed) -> CodeGraph:
    """Unlike a query's graph, it resolves names in every domain."""
    return CodeGraph(indexed.crew, indexed.plan.division.table, sorted(indexed.crew.held))


def find_entities(indexed: Indexed, name: str, is_wanted: Callable[[str], bool], limit: int) -> Matches:
    """Entities and files by plain or qualified name, by wildcard or, if nothing has the name, by likeness."""
    name = name.strip().removesuffix("()").replace("::", ".")
    if not 0 < len(name) <= MAX_NAME_CHARS:
        raise WherefixError(f"cannot search for that name: give 1 to {MAX_NAME_CHARS} characters")
    sites_of = _sites_by_name(indexed, list(filter(is_wanted, indexed.crew.worker_of)))
    if name in sites_of:
        how, groups = "exact", [[name]]
    elif "*" in name or "?" in name:
        fits = re.compile(translate(name), re.IGNORECASE).match
        how, groups = "wildcard", [list(filter(fits, sites_of))]
    else:
        how, groups = "near", _near(name, sites_of)
    roles = indexed.plan.division.layout.roles
    found: dict[Site, None] = {}
    for group in groups:
        sites = {site for known in group for site in sites_of[known]}
        found |= dict.fromkeys(sorted(sites, key=lambda site: (roles[site.path] is not Role.SOURCE, site)))
    return Matches(how, len(found), whole_graph(indexed).nodes(list(found)[:limit]))


def neighbourhoods(
    indexed: Indexed, path: str, name: str, links: Callable[[Link], bool]
) -> list[Neighbourhood]:
    """One for each entity of this name in the file, since overloads share theirs."""
    if path not in indexed.crew.worker_of:
        reason = indexed.skipped().get(path, "no such file")
        raise WherefixError(f"{path!r} is not indexed ({reason}): search for the entity's name first")
    sites = [Site(path, 0)] if name == MODULE_NAME else _sites_by_name(indexed, [path]).get(name, [])
    if not sites:
        raise WherefixError(f"{path!r} defines no {name!r}: search for the name first")
    graph = whole_graph(indexed)
    # A function that is named like its file is meant, rather than the file.
    nodes = graph.nodes([site for site in sites if site.unit] or sites)
    return [_neighbourhood(indexed, graph, node, links) for node in nodes]


def _neighbourhood(
    indexed: Indexed, graph: CodeGraph, node: Node, links: Callable[[Link], bool]
) -> Neighbourhood:
    """A query's graph gives up on common names. Someone who asks for their users gets them all the same."""
    certain = {(edge.link, edge.target) for edge in graph.edges([node.site])}
    possible: set[tuple[Link, Site]] = set()
    if node.site.unit:
        owner, _, name = node.name.rpartition(".")
        used_as = last_name(owner) if name in CONSTRUCTORS and owner else name
        for link, field in _USES.items():
            possible |= {(link, user) for user in _holders(indexed, field.key(used_as)) if user != node.site}
    elif links(IMPORTED_BY):
        certain |= {(IMPORTED_BY, user) for user in _importers(indexed, graph, node.site.path)}

    def described(ends: set[tuple[Link, Site]]) -> list[tuple[Link, Node]]:
        wanted = sorted(end for end in ends if links(end[0]))
        return list(zip((link for link, _ in wanted), graph.nodes(site for _, site in wanted), strict=True))

    return Neighbourhood(node, described(certain), described(possible - certain))


def _importers(indexed: Indexed, graph: CodeGraph, path: str) -> list[Site]:
    names = (stem_of(path), PurePosixPath(path).parent.name)  # Go imports a file's folder
    users = graph.nodes(_holders(indexed, *map(Field.IMPORTS.key, names)))
    table = indexed.plan.division.table
    importers = [user.site for user in users if path in table.imported(user.site.path, user.imports)]
    return [site for site in importers if site.path != path]


def _holders(indexed: Indexed, *keys: int) -> list[Site]:
    array = np.array(sorted(set(keys)), np.uint32)
    replies = indexed.crew.ask_shards(indexed.crew.held, lambda shards: Follow(array, shards, sys.maxsize))
    return [site for reply in replies for _, site, _ in reply.holders]


def _sites_by_name(indexed: Indexed, paths: list[str]) -> dict[str, list[Site]]:
    """An entity goes by every ending of its qualified name, and a file by its path, name and stem."""
    sites_of = defaultdict(list)
    for reply in indexed.crew.ask_paths(paths, ListNames):
        for path, names in reply.names.items():
            for alias in {path, path.rpartition("/")[2], stem_of(path)}:
                sites_of[alias].append(Site(path, 0))
            for unit, name in enumerate(names, 1):
                while name:
                    sites_of[name].append(Site(path, unit))
                    name = name.partition(".")[2]
    return sites_of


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
