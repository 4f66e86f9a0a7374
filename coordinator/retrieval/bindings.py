"""Bindings: from a function that only forwards, to the native code that does its work.

One rule serves pybind11, PyO3, Cython, JNI, cgo, N-API and P/Invoke: the wrapper calls or declares a rare
name, and native code defines that name in its own spelling, or registers a function under it.
"""

import re
from collections.abc import Iterable, Iterator

from coordinator.cluster.indexer import Index
from coordinator.retrieval.inspection import Inspection
from coordinator.retrieval.tables.rows import code_rows
from domain_workers.channels.graph import MAX_USES
from domain_workers.graph.edges import FileGraph, Node
from domain_workers.index.analysis import IS_FUNCTION, Column, Structure, Use, owner_of
from domain_workers.index.fields import Field, bound_name, mention_key
from domain_workers.languages import TEXT, language_of
from domain_workers.languages.outline import Entity, last_name
from domain_workers.languages.path_index import extension_of
from domain_workers.protocol import EntityId
from domain_workers.text.tokens import key_of, loosely, parts_of, words_of

# The languages that others bind to, by extension. Those with one label call each other without a binding.
_NATIVE = dict.fromkeys(("c", "cc", "cpp", "cxx", "cu", "h", "hh", "hpp", "m", "mm"), "c")
_NATIVE |= {"rs": "rust", "pyx": "cython", "zig": "zig"}
_MOST_STATEMENTS = 4  # of a wrapper, which may also convert its arguments and its result
_MOST_FILES = 2  # that implement one name; more are namesakes by chance
_MOST_NAMES = 3  # that are looked up for one wrapper
_MOST_TABLES = 6  # files that are read for a row
_DECLARED_FOREIGN = r"\b(?:native|extern|external|LibraryImport)\b"


def is_thin(structure: Structure, number: int) -> bool:
    """Tell whether an entity is a function that decides nothing."""
    row = structure.rows[number]
    is_short = row[Column.STATEMENTS] <= _MOST_STATEMENTS and not row[Column.BRANCHES]
    return bool(is_short and IS_FUNCTION[row[Column.KIND]])


def implementations(index: Index, inspection: Inspection, wrapper: EntityId) -> list[EntityId]:
    """Return the native functions behind a thin function, if it is a wrapper."""
    own = _NATIVE.get(extension_of(wrapper.path))

    def native(paths: Iterable[str]) -> list[str]:
        return [path for path in paths if _NATIVE.get(extension_of(path), own) != own]

    structure, in_pool = inspection.structures([wrapper.path])[wrapper.path], native(inspection.paths)
    node = FileGraph(wrapper.path, structure).node(wrapper.number)
    # An attribute counts as a call, and a further line of parameters as a statement.
    sizes = structure.rows[:, [Column.STATEMENTS, Column.CALLEES]]
    declarations = [number for number in (wrapper.number, *node.callees) if not sizes[number].all()]
    if own == "c" or not (in_pool or declarations):
        return []
    source = index.lines(wrapper.path)
    for name in _declared_names(source, structure, declarations) or _called_names(source, structure, node):
        users, definers = index.pool.source_holders([mention_key(name), Field.DEFINES.key(name)], MAX_USES)
        if not users:  # the name is too common to be a binding's
            continue
        structures = index.pool.structures(set(native(users + definers)) - set(in_pool))
        structures |= inspection.structures(in_pool)
        found = [
            *_definitions(name, structures),
            *(EntityId(path, 0) for path in native(definers) if language_of(path) is TEXT),
        ] or list(_registered(index, name, native(users)))
        if 0 < len({path for path, _ in found}) <= _MOST_FILES:
            return sorted({_past_shim(index, entity) for entity in found})
    return []


def _text_of(entity: Entity, source: list[str]) -> str:
    return "\n".join(source[entity.start_line - 1 : entity.end_line])


def _declared_names(source: list[str], structure: Structure, declarations: list[int]) -> list[str]:
    """Return the native names of those functions without a body that are declared to be foreign."""
    names: list[str] = []
    for entity in map(structure.entities.__getitem__, declarations):
        text, name = _text_of(entity, source), last_name(entity.name)
        if re.search(rf"{_DECLARED_FOREIGN}[^{{;]{{0,200}}\b{re.escape(name)}\s*\(", text):
            names += [*re.findall(r'EntryPoint\s*=\s*"(\w+)"', text), name]
    return names[:_MOST_NAMES]


def _called_names(source: list[str], structure: Structure, node: Node) -> list[str]:
    """Return the callees that are named after the wrapper, or else its only one if that is a compound."""
    keys = set(structure.uses[structure.uses[:, Use.ENTITY] == node.id.number, Use.NAME].tolist())
    called = [word for word in dict.fromkeys(words_of(_text_of(node.entity, source))) if key_of(word) in keys]
    namesakes = [name for name in called if loosely(last_name(node.entity.name)) in loosely(name)]
    return namesakes[:_MOST_NAMES] or [
        name for name in called if len(called) == 1 and len(parts_of(name)) > 1
    ]


def _definitions(name: str, structures: dict[str, Structure]) -> Iterator[EntityId]:
    """Yield the functions with a body that have this name in any spelling, JNI's included."""
    wanted = loosely(name)
    for path, structure in sorted(structures.items()):
        for number, entity in enumerate(structure.entities):
            if loosely(bound_name(last_name(entity.name))) == wanted and _has_body(structure, number):
                yield EntityId(path, number)


def _has_body(structure: Structure, number: int) -> bool:
    row = structure.rows[number]
    return bool(IS_FUNCTION[row[Column.KIND]] and row[Column.STATEMENTS] + row[Column.CALLEES])


def _registered(index: Index, name: str, holders: list[str]) -> Iterator[EntityId]:
    """Yield what a table registers under the name."""
    for path in holders if len(holders) <= _MOST_TABLES else ():
        structure = index.pool.structures([path])[path]
        for row in code_rows(index.lines(path), name):
            if not row.names:  # an annotation, or a closure
                yield EntityId(path, owner_of(structure.rows, row.line))
            yield from _native_functions(index, list(map(key_of, row.names)))[:1]


def _native_functions(index: Index, names: list[int]) -> list[EntityId]:
    """Return the definitions of those names, given by key, that few native files define."""
    definers = index.pool.source_holders([name ^ Field.DEFINES for name in names], 2 * _MOST_FILES)
    structures = index.pool.structures(
        path for paths in definers for path in paths if extension_of(path) in _NATIVE
    )
    return [
        EntityId(path, number)
        for name in names
        for path, structure in structures.items()
        for number in structure.named.get(name, ())
        if _has_body(structure, number)
    ]


def _past_shim(index: Index, entity: EntityId) -> EntityId:
    """Return this native function or, if it only forwards, its one callee that decides something."""
    structure = index.pool.structures([entity.path])[entity.path]
    if not is_thin(structure, entity.number):
        return entity
    called = structure.uses[structure.uses[:, Use.ENTITY] == entity.number, Use.NAME]
    callees = _native_functions(index, sorted(set(called.tolist())))
    structures = index.pool.structures(path for path, _ in callees)
    working = [callee for callee in callees if not is_thin(structures[callee.path], callee.number)]
    return working[0] if len(working) == 1 else entity
