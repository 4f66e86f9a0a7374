"""Browsing: the code graph's entities found by name, and their neighbours, with no issue to rank them by."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from difflib import get_close_matches
from fnmatch import translate
from typing import NamedTuple

import numpy as np

from coordinator.code_graph import CALLED_BY, CodeGraph, Link
from coordinator.workspace import Indexed
from domain_workers.analysis import MODULE_NAME, Field
from domain_workers.messages import Follow, ListNames, Node, Site
from domain_workers.paths import stem_of
from io_bounded.errors import WherefixError
from partitions.roles import Role

MAX_NAME_CHARS = 300
_NEAR_NAMES = 10
_NEAR_RATIO = 0.7


class Matches(NamedTuple):
    how: str  # exact, wildcard or near
    total: int
    nodes: list[Node]  # the best, within the limit


class Neighbourhood(NamedTuple):
    node: Node
    neighbours: list[tuple[Link, Node]]
    unlinked_callers: int  # they call this name, but it is too common to tell whether they mean this entity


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
    return Matches(how, len(found), _graph(indexed).nodes(list(found)[:limit]))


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
    graph = _graph(indexed)
    found = []
    # A function that is named like its file is meant, rather than the file.
    for node in graph.nodes([site for site in sites if site.unit] or sites):
        ends = sorted({(edge.link, edge.target) for edge in graph.edges([node.site]) if links(edge.link)})
        targets = graph.nodes(target for _, target in ends)
        neighbours = [(link, target) for (link, _), target in zip(ends, targets, strict=True)]
        linked = sum(link == CALLED_BY for link, _ in ends)
        unlinked = _callers(indexed, node) - linked if links(CALLED_BY) and node.site.unit else 0
        found.append(Neighbourhood(node, neighbours, max(unlinked, 0)))
    return found


def _graph(indexed: Indexed) -> CodeGraph:
    return CodeGraph(indexed.crew, indexed.plan.division.table, sorted(indexed.crew.held))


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


def _callers(indexed: Indexed, node: Node) -> int:
    key = np.array([Field.CALLS.key(node.name.rpartition(".")[2])], np.uint32)
    replies = indexed.crew.ask_shards(indexed.crew.held, lambda shards: Follow(key, shards, 0))
    return sum(int(reply.counts[0]) for reply in replies)
