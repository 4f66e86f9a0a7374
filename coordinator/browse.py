"""Browsing: entities by name, their neighbours, and the lines with a text, with no issue to rank them by."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from enum import IntEnum
from fnmatch import translate
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from coordinator.cluster.indexer import Index
from coordinator.retrieval.code_graph import CodeGraph, Surroundings, graph_of, used_name
from coordinator.retrieval.imports import import_name, resolve_imports
from coordinator.retrieval.receivers import Receivers
from domain_workers.channels.graph import MAX_USES
from domain_workers.graph.edges import FileGraph, Node
from domain_workers.graph.links import CALLED_BY, CALLS, EXTENDS, IMPLEMENTS, IMPORTED_BY, USES, Link
from domain_workers.index.analysis import MODULE_NAME, Structure, owner_of
from domain_workers.index.fields import Field, mention_key
from domain_workers.index.line_kinds import is_remark, line_kinds
from domain_workers.languages import language_of
from domain_workers.languages.outline import last_name
from domain_workers.protocol import EntityId, FindFiles
from domain_workers.text.tokens import key_of, parts_of, term_keys, words_of
from io_bounded.errors import WherefixError
from io_bounded.reads import lines_in
from io_bounded.snapshot.inventory import Unreadable
from partitions.roles import Role

MAX_NAME_CHARS = 300  # comparing spellings takes quadratic time
_MAX_READ = 10_000  # files for one search, which takes a few seconds
_MAX_NEIGHBOURS = 200  # files of one folder that are outlined for the sake of an edge
_INLINE_TESTS = (".rs",)  # the word index leaves out the tests that stand inside these files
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


class LineGroup(IntEnum):
    """Where a line stands, in the order of interest."""

    CODE = 0
    TESTS = 1
    COMMENTS = 2
    OTHER_FILES = 3  # docs, configuration, and generated or vendored code


class Occurrence(NamedTuple):
    group: LineGroup
    path: str
    line: int
    text: str
    entity: str = ""


class Occurrences(NamedTuple):
    counts: Counter[LineGroup]  # of all the lines
    files: int
    first: list[Occurrence]  # within the limit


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
        return set(_files_spelling(index, name, is_source)) if (name := used_name(node)) else set()
    paths = _files_with(index, import_name(path, table))
    if table.module_of(path) == (folder := path.rpartition("/")[0]):  # dots alone import it from within
        paths += filter(index.pool.has, table.files_under(folder))
    if table.system_of(path).barrel_stems:  # an import through a barrel names a definition, and not its file
        entities = index.pool.structures([path])[path].entities
        for number in node.members:
            paths += _files_spelling(index, last_name(entities[number].name), is_source)
    return set(filter(is_source, paths))


def _is_source(index: Index, path: str) -> bool:
    return index.plan.role_of(path) is Role.SOURCE


def _files_holding(index: Index, terms: set[int]) -> list[str]:
    """Return the files that hold all the terms. Without any term, that is every file."""
    keys = np.array(sorted(terms), np.uint32)
    replies = index.pool.ask_shards(index.pool.held, lambda shards: FindFiles(shards, keys))
    return sorted(path for _, paths in replies for path in paths)


def _files_with(index: Index, text: str) -> list[str]:
    """Return the files that hold all the terms of a text, which every file that has the text does."""
    parts = (part for word in words_of(text) for part in parts_of(word))
    return _files_holding(index, {key for part in parts for key in term_keys(part)})


def _files_spelling(index: Index, name: str, is_wanted: Callable[[str], bool]) -> list[str]:
    """Return the wanted files that may have the name as a whole word."""
    paths = list(filter(is_wanted, _files_holding(index, set(map(mention_key, words_of(name))) - {0})))
    if len(paths) <= MAX_USES or not (name.isascii() and name.isidentifier()):
        return paths
    # A term ignores case and endings, and a stop word has none. Reading is far quicker than parsing.
    spelling = name.encode()
    whole_word = re.compile(rb"%b(?<!\w%b)(?!\w)" % (spelling, spelling))  # a literal start is quick to find
    found = []
    for path in paths:
        with suppress(Unreadable):  # it was edited since the snapshot
            if whole_word.search(index.plan.snapshot.read(path)):
                found.append(path)
    return found


def find_entities(index: Index, name: str, is_wanted: Callable[[str], bool], limit: int) -> Matches:
    """Entities and files by plain or qualified name, by wildcard or, if nothing has the name, by likeness."""
    name = name.strip().removesuffix("()").replace("::", ".")
    if not 0 < len(name) <= MAX_NAME_CHARS:
        raise WherefixError(f"cannot search for that name: give 1 to {MAX_NAME_CHARS} characters")
    searched = list(filter(is_wanted, index.pool.paths()))
    # An exact name needs only the files that spell it to be outlined. Any other search needs all.
    spelling = [] if "*" in name or "?" in name[:-1] else _files_spelling(index, last_name(name), is_wanted)
    for paths in (spelling, searched):
        ids_of = _ids_by_name(index, searched, index.pool.structures(paths, index.progress))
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


def find_text(index: Index, text: str, is_wanted: Callable[[str], bool], limit: int) -> Occurrences:
    """Find the lines with a text. Files are chosen by terms, so half a word may not be found."""
    if not 0 < len(text.strip()) <= MAX_NAME_CHARS or "\n" in text:
        raise WherefixError(f"cannot search for that text: give one line of 1 to {MAX_NAME_CHARS} characters")
    paths = list(filter(is_wanted, _files_with(index, text)))
    if len(paths) > _MAX_READ:
        raise WherefixError(
            f"{len(paths):,} files may hold that text: add a rarer word, or narrow with include"
        )
    paths += filter(is_wanted, _files_with_inline_tests(index))
    return _occurrences(index, paths, text, re.compile(re.escape(text)), limit)


def find_uses(index: Index, path: str, name: str, limit: int) -> Occurrences:
    """Find the lines that spell a name which is no entity, such as a constant or a field of this file."""
    word = last_name(name.replace("::", "."))
    whole_word = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    if not word or not any(map(whole_word.search, index.lines(path))):
        raise WherefixError(f"{path!r} defines no {name!r}: search for the name first")
    paths = _files_spelling(index, word, lambda _: True) + _files_with_inline_tests(index)
    return _occurrences(index, paths, word, whole_word, limit)


def _files_with_inline_tests(index: Index) -> list[str]:
    return [path for path in index.pool.paths() if path.endswith(_INLINE_TESTS)]


def _occurrences(
    index: Index, paths: Iterable[str], text: str, pattern: re.Pattern[str], limit: int
) -> Occurrences:
    """Count the lines that match a pattern, which implies `text`. Only the files shown are outlined."""
    unread, spelling = sorted(set(paths)), text.encode(errors="replace")
    found: list[Occurrence] = []
    for done, path in enumerate(unread):
        index.progress("reading", done, len(unread))
        with suppress(Unreadable):  # it was edited since the snapshot
            if spelling in (content := index.plan.snapshot.read(path)):
                found += _occurrences_in(path, index.plan.role_of(path), content, pattern)
    first = sorted(found)[:limit]
    files = index.pool.structures(one.path for one in first)
    for place, one in enumerate(first):
        file = files[one.path]
        first[place] = one._replace(entity=file.entities[owner_of(file.rows, one.line)].name)
    return Occurrences(Counter(one.group for one in found), len({one.path for one in found}), first)


def _occurrences_in(path: str, role: Role, content: bytes, pattern: re.Pattern[str]) -> Iterator[Occurrence]:
    indexed = language_of(path).searched(content) if path.endswith(_INLINE_TESTS) else content
    is_comment = is_remark(line_kinds(content, []))
    pairs = zip_longest(lines_in(content), lines_in(indexed), fillvalue="")
    for number, (line, as_indexed) in enumerate(pairs):
        if not pattern.search(line):
            continue
        if role not in (Role.SOURCE, Role.TEST):
            group = LineGroup.OTHER_FILES
        elif is_comment[number]:
            group = LineGroup.COMMENTS
        elif role is Role.TEST or as_indexed != line:
            group = LineGroup.TESTS
        else:
            group = LineGroup.CODE
        yield Occurrence(group, path, number + 1, line.strip())


def neighbourhoods(index: Index, path: str, name: str, links: Callable[[Link], bool]) -> list[Neighbourhood]:
    """Return one for each entity of this name in the file, since overloads share theirs. A field has none."""
    if not index.pool.has(path):
        reason = index.skipped.get(path, "no such file")
        raise WherefixError(f"{path!r} is not indexed ({reason}): search for the entity's name first")
    structures = index.pool.structures([path])
    ids = (
        [EntityId(path, 0)] if name == MODULE_NAME else _ids_by_name(index, [path], structures).get(name, [])
    )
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
