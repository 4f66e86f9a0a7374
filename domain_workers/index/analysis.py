"""The analysis of one blob: its entities, and the keys that each entity holds.

An *entity* is the text that one entity owns: entity 0 is the module (the lines outside every definition),
and each class, function, method or section follows in order. A class does not own its methods' lines.
A *posting* says how often an entity holds a key. Keys of all fields share one table.
"""

from enum import IntEnum

import msgspec
import numpy as np
from msgspec import Struct

from domain_workers.arrays import Ints
from domain_workers.index.origin import (
    MINIFIED,
    has_huge_lines,
    is_generated,
    is_minified,
    without_huge_lines,
)
from domain_workers.index.reports import report_kind
from domain_workers.languages import TEXT, language_of, outline_of
from domain_workers.languages.outline import Entity, Import, Outline, last_name
from domain_workers.text.postings import count_postings
from domain_workers.text.tokens import Keys, key_of, loosely, term_keys, tokenize

# Raise this with any change to what an analysis or an index holds, tokens and outlines included.
ANALYSIS_VERSION = 4

MAX_ENTITIES = 2048  # in one file; the text of further definitions counts as the module's

ENTITY_KINDS = ("module", "class", "function", "method", "section")
MODULE_NAME = "<module>"


class Field(IntEnum):
    """What a key stands for. The value is mixed into the key."""

    TEXT = 0  # a term in the entity's text
    NAME = 0x1B873593  # a term in its last name
    PATH = 0x2545F491  # a term in the file's path, held by the module
    DEFINES = 0x3C6EF372  # its exact name, and `Class.method`
    RESEMBLES = 0x4F1BBCDC  # its name or a field's, without case and separators
    DECLARES = 0x5BD1E995  # the exact name of a field that it declares
    CALLS = 0x6A09E667
    EXTENDS = 0x71374491
    IMPLEMENTS = 0x0E9B5DBA
    IMPORTS = 0x27D4EB2F  # an imported name, or the last part of an imported module

    def key(self, name: str) -> int:
        return key_of(name) ^ self._value_


class Column(IntEnum):
    """The columns of a table of entities."""

    KIND = 0  # a place in ENTITY_KINDS
    START = 1
    END = 2
    PARENT = 3  # the entity that contains it, counted within the file
    LENGTH = 4  # in terms
    NAME_LENGTH = 5
    NAME = 6  # the key of its last name
    STYLE = 7


class Style(IntEnum):
    PUBLIC = 0
    PRIVATE = 1
    SPECIAL = 2
    CONSTRUCTOR = 3


class Analysis(Struct, array_like=True, gc=False, tag=True):
    """Arrays are kept as bytes, because an index is built by joining thousands of them."""

    skipped: str = ""  # why the blob has no entities
    entity_rows: bytes = b""  # int32 [entities, Column]
    postings: bytes = b""  # uint64
    words: bytes = b""  # uint32, in reading order
    lines: bytes = b""  # int32 [lines, 2]: how many words, and the entity that owns it
    calls: bytes = b""  # int32 [calls, 2]: the key of the callee's name, and the line
    entities: bytes = b""  # MessagePack list[Entity], for entities 1 and up
    imports: bytes = b""  # MessagePack list[Import]
    is_generated: bool = False


def analysis_key(path: str, blob: str, hand_written: bool = False) -> str:
    language = language_of(path)
    # An unknown name without an extension leaves the language to the content.
    is_script = language is TEXT and "." not in path.rpartition("/")[2][1:]
    return f"{blob}{'.declared' * hand_written}.{'script' if is_script else language.name}.{ANALYSIS_VERSION}"


def owner_of(entities: Ints, line: int) -> int:
    """The innermost of one file's entities that holds the line."""
    holds = (entities[:, Column.START] <= line) & (line <= entities[:, Column.END])
    return int(np.flatnonzero(holds).max(initial=0))


def imported_names(statement: Import) -> list[str]:
    module = statement.module.rstrip("/")
    if "/" in module or module.endswith((".h", ".hpp")):
        return [module.rpartition("/")[2].partition(".")[0], *statement.names]
    return [last_name(module.replace("::", ".")), *statement.names]


def analyse(path: str, content: bytes, hand_written: bool = False) -> Analysis:
    """A file that is declared `hand_written` is searched in full, however its content looks."""
    line_count = content.count(b"\n") + 1
    language = language_of(path, content[:200])
    if not hand_written and (language is TEXT or language.is_prose) and (kind := report_kind(content)):
        return Analysis(kind)
    text = language.searched(content)
    if not hand_written and has_huge_lines(text, language):
        if is_minified(text, language):
            return Analysis(MINIFIED)
        text = without_huge_lines(text)

    outline = outline_of(content, language)
    entities = [found for found in outline.entities if found.kind != "field"][: MAX_ENTITIES - 1]
    owners = np.zeros(line_count, np.int32)  # [line] -> entity
    last_line = max(line_count - content.endswith(b"\n"), 1)
    constructors = language.constructors.split()
    rows = [(0, 1, last_line, 0, 0, 0, 0, 0)]
    for number, entity in enumerate(entities, 1):
        rows.append(_row(entity, int(owners[min(entity.start_line, line_count) - 1]), constructors))
        owners[entity.start_line - 1 : entity.end_line] = number

    tokens = tokenize(text.removeprefix(b"\xef\xbb\xbf"))
    term_entities = owners[tokens.term_lines]
    table = np.array(rows, np.int32)
    table[:, Column.LENGTH] = np.bincount(term_entities, minlength=len(table))
    calls = np.array([list(map(key_of, outline.call_names)), outline.call_lines], np.int32).T
    structure_keys, structure_entities = _structure(entities, outline, owners)
    postings = count_postings(
        np.concatenate([tokens.terms, structure_keys, (calls[:, 0] ^ Field.CALLS).astype(np.uint32)]),
        np.concatenate([term_entities, structure_entities, owners.take(calls[:, 1] - 1, mode="clip")]),
    )
    lines = np.empty((line_count, 2), np.int32)
    lines[:, 0] = np.bincount(tokens.word_lines, minlength=line_count)
    lines[:, 1] = owners
    return Analysis(
        entity_rows=table.tobytes(),
        postings=postings.tobytes(),
        words=tokens.words.tobytes(),
        lines=lines.tobytes(),
        calls=calls.tobytes(),
        entities=msgspec.msgpack.encode(entities),
        imports=msgspec.msgpack.encode(outline.imports),
        is_generated=not hand_written and is_generated(content),
    )


def _row(
    entity: Entity, parent: int, constructors: list[str]
) -> tuple[int, int, int, int, int, int, int, int]:
    name = last_name(entity.name)
    if name in constructors:
        style = Style.CONSTRUCTOR
    elif name.startswith("_"):
        style = Style.SPECIAL if name.endswith("__") else Style.PRIVATE
    else:
        style = Style.PUBLIC
    kind, name_length = ENTITY_KINDS.index(entity.kind), len(term_keys(name))
    return kind, entity.start_line, entity.end_line, parent, 0, name_length, key_of(name), style


def _structure(entities: list[Entity], outline: Outline, owners: Ints) -> tuple[Keys, Ints]:
    """The keys that come from the outline, and the entity of each."""
    keys: list[int] = []
    numbers: list[int] = []
    in_name = Field.NAME.value

    def hold(number: int, held: list[int]) -> None:
        keys.extend(held)
        numbers.extend([number] * len(held))

    for number, entity in enumerate(entities, 1):
        parts = [entity.name] if entity.kind == "section" else entity.name.split(".")
        held = [key ^ in_name for key in term_keys(parts[-1])]
        if entity.kind != "section" and parts[-1].endswith(":"):
            # An issue names a selector by its first word, or by a later one that is more than a plain word.
            held += [Field.DEFINES.key(word) for word in parts[-1].split(":")[1:-1] if word != word.lower()]
            parts[-1] = last_name(parts[-1])
        held.append(Field.RESEMBLES.key(loosely(parts[-1])))
        if entity.kind != "section":
            held.append(Field.DEFINES.key(parts[-1]))
        if len(parts) > 1:
            held.append(Field.DEFINES.key(".".join(parts[-2:])))
        if entity.kind != "section" and (bare := parts[-1].rstrip("?!=")) != parts[-1]:
            # An issue's `Cart#empty?` is read without its last character.
            held += map(Field.DEFINES.key, dict.fromkeys([bare, ".".join([*parts[-2:-1], bare])]))
        held += map(Field.EXTENDS.key, entity.extends)
        held += map(Field.IMPLEMENTS.key, entity.implements)
        hold(number, held)
    for field in outline.entities:
        if field.kind == "field":
            name = last_name(field.name)
            owner = int(owners[min(field.start_line, len(owners)) - 1])
            hold(owner, [Field.DECLARES.key(name), Field.RESEMBLES.key(loosely(name))])
    hold(0, [Field.IMPORTS.key(name) for found in outline.imports for name in imported_names(found)])
    return np.array(keys, np.uint32), np.array(numbers, np.int32)
