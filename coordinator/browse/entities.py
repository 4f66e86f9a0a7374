"""Search for entities and files by name, by wildcard or by likeness."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from fnmatch import translate
from typing import NamedTuple

from coordinator.browse.files import files_spelling
from coordinator.cluster.indexer import Index
from domain_workers.graph.edges import FileGraph, Node
from domain_workers.index.analysis import Structure
from domain_workers.languages.outline import last_name
from domain_workers.protocol import EntityId
from io_bounded.errors import WherefixError
from partitions.roles import Role

MAX_NAME_CHARS = 300  # comparing spellings takes quadratic time
_NEAR_NAMES, _NEAR_RATIO = 10, 0.7  # a screenful, within about one typo in three letters


class Matches(NamedTuple):
    how: str  # exact, wildcard or near
    total: int
    nodes: list[Node]  # the best, within the limit


def find_entities(index: Index, name: str, is_wanted: Callable[[str], bool], limit: int) -> Matches:
    """Entities and files by plain or qualified name, by wildcard or, if nothing has the name, by likeness."""
    name = name.strip().removesuffix("()").replace("::", ".")
    if not 0 < len(name) <= MAX_NAME_CHARS:
        raise WherefixError(f"cannot search for that name: give 1 to {MAX_NAME_CHARS} characters")
    searched = list(filter(is_wanted, index.pool.paths()))
    # An exact name needs only the files that spell it to be outlined. Any other search needs all.
    spelling = [] if "*" in name or "?" in name[:-1] else files_spelling(index, last_name(name), is_wanted)
    for paths in (spelling, searched):
        ids_of = ids_by_name(index, searched, index.pool.structures(paths, index.progress))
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


def ids_by_name(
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
