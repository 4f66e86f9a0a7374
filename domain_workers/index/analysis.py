"""The analysis of one blob: its outline, and the keys that each entity holds. It is made on demand.

Entity 0 is the module, which owns the lines outside every definition, and each class, function, method or
section follows in order. A class does not own its methods' lines.
"""

from enum import IntEnum
from functools import cached_property

import msgspec
import numpy as np
from msgspec import Struct

from domain_workers.arrays import Ints, Mask, offsets, run_starts
from domain_workers.index.fields import Field, definition_keys, mention_key
from domain_workers.index.hints import hinted_definitions
from domain_workers.index.line_kinds import LineKind, is_remark, is_statement, line_kinds
from domain_workers.index.origin import searched_text
from domain_workers.languages import TEXT, language_of, outline_of
from domain_workers.languages.outline import Entity, Import, Outline, last_name
from domain_workers.text.postings import count_postings
from domain_workers.text.tokens import Keys, key_of, loosely, term_keys, tokenize

# Raise this with any change to what an analysis holds, tokens and outlines included.
ANALYSIS_VERSION = 6

MAX_ENTITIES = 2048  # in one file; the text of further definitions counts as the module's

ENTITY_KINDS = ("module", "class", "function", "method", "section")
IS_FUNCTION: Mask = np.array([kind in ("function", "method") for kind in ENTITY_KINDS])
MODULE_NAME = "<module>"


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
    MENTION = 8  # the `mention_key` of its last name
    # How many of its own lines are of these kinds.
    STATEMENTS = 9
    BRANCHES = 10
    REMARKS = 11
    CALLEES = 12  # the distinct names that it calls


class Style(IntEnum):
    PUBLIC = 0
    PRIVATE = 1
    SPECIAL = 2
    CONSTRUCTOR = 3


class Use(IntEnum):
    """The columns of a table of calls and bases."""

    ENTITY = 0
    NAME = 1  # the key of the name that it uses
    FIELD = 2  # `CALLS`, `EXTENDS` or `IMPLEMENTS`
    LINE = 3


class Structure(Struct, array_like=True, dict=True):
    """A file's outline without its text, which is all that the code graph needs."""

    rows: Ints  # [entity, Column]
    uses: Ints  # [use, Use]
    packed_entities: bytes  # most files are ranked and never named, so these two are decoded when needed
    packed_imports: bytes

    @cached_property
    def entities(self) -> list[Entity]:
        """The module comes first."""
        module = Entity(MODULE_NAME, "module", 1, int(self.rows[0, Column.END]))
        return [module, *msgspec.msgpack.decode(self.packed_entities, type=list[Entity])]

    @cached_property
    def named(self) -> dict[int, list[int]]:
        """The entities that have each name, by its key."""
        named: dict[int, list[int]] = {}
        for number, name in enumerate(self.rows[:, Column.NAME].tolist()):
            named.setdefault(name, []).append(number)
        return named

    @cached_property
    def imports(self) -> list[Import]:
        return msgspec.msgpack.decode(self.packed_imports, type=list[Import])


class Analysis(Struct, array_like=True):
    structure: Structure
    postings: Ints  # with an entity for each document
    stretches: Ints  # [run of lines with one owner, 3]: its first line from 0, its first word, and the entity
    line_kinds: Ints  # [line]

    def owners_of(self, lines: Ints) -> Ints:
        """Return the entity that owns each of these lines, which count from 1."""
        owners: Ints = self.stretches[self.stretches[:, 0].searchsorted(np.maximum(lines, 1)) - 1, 2]
        return owners


def analysis_key(path: str, blob: str, hand_written: bool = False) -> str:
    language = language_of(path)
    # An unknown name without an extension leaves the language to the content.
    is_script = language is TEXT and "." not in path.rpartition("/")[2][1:]
    return f"{blob}{'.declared' * hand_written}.{'script' if is_script else language.name}.{ANALYSIS_VERSION}"


def owner_of(entities: Ints, line: int) -> int:
    """Return the innermost of one file's entities that holds the line."""
    holds = (entities[:, Column.START] <= line) & (line <= entities[:, Column.END])
    return int(np.flatnonzero(holds).max(initial=0))


def analyse(path: str, content: bytes, hand_written: bool = False) -> Analysis:
    line_count = content.count(b"\n") + 1
    language = language_of(path, content[:200])
    outline = outline_of(content, language)
    entities = [found for found in outline.entities if found.kind != "field"][: MAX_ENTITIES - 1]
    owners = np.zeros(line_count, np.int32)  # [line] -> entity
    last_line = max(line_count - content.endswith(b"\n"), 1)
    constructors = language.constructors.split()
    rows: list[tuple[int, ...]] = [(0, 1, last_line, 0, 0, 0, 0, 0, 0)]
    for number, entity in enumerate(entities, 1):
        rows.append(_row(entity, int(owners[min(entity.start_line, line_count) - 1]), constructors))
        owners[entity.start_line - 1 : entity.end_line] = number

    tokens = tokenize(searched_text(content, language, hand_written))
    term_entities = owners[tokens.term_lines]
    table = np.zeros((len(rows), len(Column)), np.int32)
    table[:, : Column.STATEMENTS] = rows
    table[:, Column.LENGTH] = np.bincount(term_entities, minlength=len(table))
    uses = _uses(entities, outline, owners)
    kinds = line_kinds(content, entities)
    _count_shape(table, owners, kinds, uses)
    name_keys, name_entities = _names(entities, outline, owners)
    if language is TEXT:  # with no grammar, the hints are all that is known of its definitions
        hinted = [key for name, owner in hinted_definitions(content) for key in definition_keys(name, owner)]
        name_keys, name_entities = np.array(hinted, np.uint32), np.zeros(len(hinted), np.int32)
    use_keys = (uses[:, Use.NAME] ^ uses[:, Use.FIELD]).astype(np.uint32)
    postings = count_postings(
        np.concatenate([tokens.terms, name_keys, use_keys]),
        np.concatenate([term_entities, name_entities, uses[:, Use.ENTITY]]),
    )
    first_lines = run_starts(owners)
    first_words = offsets(np.bincount(tokens.word_lines, minlength=line_count))[first_lines]
    return Analysis(
        Structure(table, uses, msgspec.msgpack.encode(entities), msgspec.msgpack.encode(outline.imports)),
        postings,
        np.stack([first_lines, first_words, owners[first_lines]], axis=1).astype(np.int32),
        kinds,
    )


def _count_shape(table: Ints, owners: Ints, kinds: Ints, uses: Ints) -> None:
    """Fill in the columns that tell how much work each entity does."""
    calls = uses[uses[:, Use.FIELD] == Field.CALLS]
    pairs = np.sort(calls[:, Use.ENTITY].astype(np.int64) << 32 | calls[:, Use.NAME])
    for column, entities in (
        (Column.STATEMENTS, owners[is_statement(kinds)]),
        (Column.BRANCHES, owners[kinds == LineKind.BRANCH]),
        (Column.REMARKS, owners[is_remark(kinds)]),
        (Column.CALLEES, pairs[run_starts(pairs)] >> 32),
    ):
        table[:, column] = np.bincount(entities, minlength=len(table))


def _row(entity: Entity, parent: int, constructors: list[str]) -> tuple[int, ...]:
    name = last_name(entity.name)
    if name in constructors:
        style = Style.CONSTRUCTOR
    elif name.startswith("_"):
        style = Style.SPECIAL if name.endswith("__") else Style.PRIVATE
    else:
        style = Style.PUBLIC
    kind, lines = ENTITY_KINDS.index(entity.kind), (entity.start_line, entity.end_line)
    return kind, *lines, parent, 0, len(term_keys(name)), key_of(name), style, mention_key(name)


def _uses(entities: list[Entity], outline: Outline, owners: Ints) -> Ints:
    calls = np.empty((len(outline.call_names), len(Use)), np.int32)
    calls[:, Use.NAME] = list(map(key_of, outline.call_names))
    calls[:, Use.FIELD] = Field.CALLS
    calls[:, Use.LINE] = outline.call_lines
    calls[:, Use.ENTITY] = owners.take(calls[:, Use.LINE] - 1, mode="clip")
    bases = [
        (number, key_of(name), field, entity.start_line)
        for number, entity in enumerate(entities, 1)
        for field, names in ((Field.EXTENDS, entity.extends), (Field.IMPLEMENTS, entity.implements))
        for name in names
    ]
    return np.concatenate([calls, np.array(bases, np.int32).reshape(-1, len(Use))])


def _names(entities: list[Entity], outline: Outline, owners: Ints) -> tuple[Keys, Ints]:
    """Return the keys that the names of definitions and fields give, and the entity of each."""
    keys: list[int] = []
    numbers: list[int] = []
    in_name = Field.NAME.value

    def hold(number: int, held: list[int]) -> None:
        keys.extend(held)
        numbers.extend([number] * len(held))

    for number, entity in enumerate(entities, 1):
        owner, name = ("", entity.name) if entity.kind == "section" else ["", *entity.name.split(".")][-2:]
        held = [key ^ in_name for key in term_keys(name)]
        if entity.kind == "section":
            held.append(Field.RESEMBLES.key(loosely(name)))
        else:
            held += definition_keys(last_name(name), owner)
            # An issue names a selector by its first word, or by a later one that is more than a plain word.
            held += [Field.DEFINES.key(word) for word in name.split(":")[1:-1] if word != word.lower()]
        hold(number, held)
    for field in outline.entities:
        if field.kind == "field":
            name = last_name(field.name)
            owner_number = int(owners[min(field.start_line, len(owners)) - 1])
            hold(owner_number, [Field.DECLARES.key(name), Field.RESEMBLES.key(loosely(name))])
    return np.array(keys, np.uint32), np.array(numbers, np.int32)
