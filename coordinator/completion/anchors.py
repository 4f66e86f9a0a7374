"""An anchor is a file that is taken to change, with the names in it that other files may share."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from coordinator.cluster.indexer import Index
from coordinator.retrieval.inspection import Inspection
from domain_workers.arrays import best
from domain_workers.channels.lexical import MAIN
from domain_workers.index.analysis import owner_of
from domain_workers.index.fields import Field
from domain_workers.languages import language_of
from domain_workers.languages.outline import Entity, last_name
from domain_workers.text.tokens import STOP_WORDS, find_word, key_of, term_keys
from io_bounded.git.patches import FilePatch, Run

_FOCUS = 3  # the entities that match the issue best stand in for a diff
_MAX_NAMES = 250  # of one kind in one anchor, the most frequent first, which bounds the time to look them up
_MAX_TEXT = 100_000  # characters in which they are counted, for the same reason
_SIGNATURE_LINES = 60  # of a definition, which hold its comments, decorators and parameters
_NAME = re.compile(r"[^\W\d]\w{3,79}")
_SIGNS_TO_SPACES = bytes(b if b >= 128 or chr(b).isalnum() or b == ord("_") else ord(" ") for b in range(256))
_USED = re.compile(r"(?:\.|::|->|\bnew )([^\W\d]\w{3,79})")
_TEXT_OR_COMMENT = re.compile(
    r"""(?s)"(?:\\.|[^"\\\n])*+"?|'[^'\n]{0,80}+'|/\*.*?(?:\*/|\Z)|(?://|#\s)[^\n]*"""
)
_SIGNATURE_TOKEN = re.compile(r"=>|=\s*+(?:\(|<|async\b|function\b)|\w+|\S|\n")  # a lone "=" opens a value

Probes = dict[str, dict[int, str]]  # by tie: the keys that a tied file holds, each with its name


class Anchor(NamedTuple):
    path: str
    focus: list[Entity]  # where it changes, or most likely will
    probes: Probes
    added: list[str]  # lines


class _Edits(NamedTuple):
    """A diff, by the lines of the snapshot's file, to which it may be applied already."""

    is_applied: bool
    own: set[int]  # the lines that only this side has
    others: dict[int, tuple[str, ...]]  # those of the other side, by the line that they go before
    lines: set[int]  # `own`, and the line above each place where only the other side has some


def anchors_of(index: Index, inspection: Inspection, patches: Mapping[str, FilePatch | None]) -> list[Anchor]:
    """Return an anchor for each path, given its diff if any. A file that the snapshot lacks has only that."""
    anchors = []
    for path, patch in patches.items():
        structure = inspection.structures([path])[path] if path in inspection.numbers else None
        own, lines = structure.entities[1:] if structure else [], index.lines(path)
        runs = patch.runs if patch else ()
        edits = _edits(runs, lines)
        if structure is None:
            focus = []
        elif runs:
            numbers = dict.fromkeys(owner_of(structure.rows, line) for line in sorted(edits.lines))
            focus = [own[number - 1] for number in numbers if number]
        else:
            focus = [own[place] for place in best(inspection.scores_in(path, MAIN)[1:], _FOCUS).tolist()]
        probes = _file_probes(path, index.plan.table.stem_of(path), own, focus, lines)
        if patch and patch.old not in ("", patch.new):  # its importers break, as if all in it were renamed
            probes |= _diff_probes(path, runs, own)
            probes["lexical.diff_removed"] |= text_keys([index.plan.table.stem_of(patch.old)])
        elif runs:
            probes |= _diff_probes(
                path, runs, [e for e in focus if _has_new_signature(path, e, lines, edits)]
            )
        anchors.append(Anchor(path, focus, probes, [line for run in runs for line in run.added]))
    return anchors


def names_in(lines: Iterable[str]) -> list[str]:
    # Text repeats few distinct runs, and splitting is several times faster than matching.
    runs = Counter("\n".join(lines)[:_MAX_TEXT].encode(errors="replace").translate(_SIGNS_TO_SPACES).split())
    counts: dict[str, int] = {}
    for run, count in runs.items():
        for name in _NAME.findall(run.decode()) if len(run) > 3 else ():
            counts[name] = counts.get(name, 0) + count
    names = sorted(counts, key=counts.__getitem__, reverse=True)
    return [name for name in names if name.lower() not in STOP_WORDS]


def members_used_in(line: str) -> list[str]:
    return _USED.findall(line)


def text_keys(names: Iterable[str]) -> dict[int, str]:
    """A name's last term is its whole."""
    return {key: name for name in islice(names, _MAX_NAMES) for key in term_keys(name)[-1:]}


def field_keys(names: Iterable[str], *fields: Field) -> dict[int, str]:
    masks = list(map(int, fields))
    return {key_of(name) ^ mask: name for name in islice(names, _MAX_NAMES) for mask in masks}


def _compounds(names: Iterable[str]) -> Iterator[str]:
    return (name for name in names if len(term_keys(name)) > 1)


def _used_names(path: str, entities: Iterable[Entity]) -> list[str]:
    """A constructor's name is every class's, and a heading is no name."""
    constructors = language_of(path).constructors.split()
    names = dict.fromkeys(last_name(entity.name) for entity in entities if entity.kind != "section")
    return [name for name in names if name not in constructors]


def _file_probes(
    path: str, stem: str, entities: list[Entity], focus: list[Entity], lines: list[str]
) -> Probes:
    defined, focused = _used_names(path, entities), _used_names(path, focus)
    classes = _used_names(path, (entity for entity in entities if entity.kind == "class"))
    bases = dict.fromkeys(base for entity in entities for base in entity.extends + entity.implements)
    words = names_in(lines)
    near = names_in(line for entity in focus for line in lines[entity.start_line - 1 : entity.end_line])
    return {
        "lexical.names_it": text_keys([stem]),
        "lexical.same_names": text_keys(_compounds(words)),
        "lexical.same_focus": text_keys(_compounds(near)),
        "graph.uses_it": text_keys(_compounds(classes)) | field_keys(defined, Field.CALLS),
        "graph.calls_focus": field_keys(focused, Field.CALLS),
        "graph.used_by_it": field_keys(words, Field.DEFINES),
        "graph.used_by_focus": field_keys(near, Field.DEFINES, Field.DECLARES),
        "graph.same_members": field_keys(defined, Field.DEFINES),
        "graph.overrides_focus": field_keys(focused, Field.DEFINES),
        "graph.extends_it": field_keys(classes, Field.EXTENDS, Field.IMPLEMENTS),
        "graph.base_of_it": field_keys(bases, Field.DEFINES),
        "graph.same_base": field_keys(bases, Field.EXTENDS, Field.IMPLEMENTS),
    }


def _diff_probes(path: str, runs: Sequence[Run], resigned: list[Entity]) -> Probes:
    old = names_in(line for run in runs for line in run.removed)
    new = names_in(line for run in runs for line in run.added)
    both, signatures = set(old) & set(new), _used_names(path, resigned)
    return {
        "lexical.diff_removed": text_keys(name for name in old if name not in both),
        "lexical.diff_added": text_keys(name for name in new if name not in both),
        "lexical.diff_kept": text_keys(name for name in new if name in both),
        "lexical.diff_beside": text_keys(_compounds(names_in(line for run in runs for line in run.beside))),
        "graph.diff_defines_removed": field_keys(
            (n for n in old if n not in both), Field.DEFINES, Field.DECLARES
        ),
        "graph.diff_defines_added": field_keys(
            (n for n in new if n not in both), Field.DEFINES, Field.DECLARES
        ),
        "graph.diff_defines_kept": field_keys((n for n in new if n in both), Field.DEFINES, Field.DECLARES),
        "graph.diff_calls_signature": field_keys(signatures, Field.CALLS),
        "graph.diff_same_signature": field_keys(signatures, Field.DEFINES),
    }


def _edits(runs: Sequence[Run], lines: list[str]) -> _Edits:
    def stands(first: int, expected: tuple[str, ...]) -> bool:
        return bool(expected) and tuple(lines[first - 1 : first - 1 + len(expected)]) == expected

    is_applied = sum(stands(r.new_line, r.added) - stands(r.old_line, r.removed) for r in runs) > 0
    sides = [
        (r.new_line, r.added, r.removed) if is_applied else (r.old_line, r.removed, r.added) for r in runs
    ]
    own = {line for first, here, _ in sides for line in range(first, first + len(here))}
    above = {first - 1 for first, here, _ in sides if not here}
    return _Edits(is_applied, own, {first: there for first, _, there in sides}, own | above)


def _has_new_signature(path: str, entity: Entity, lines: list[str], edits: _Edits) -> bool:
    """Tell whether the diff changes or removes the heading of a definition that was there before it."""
    here = lines[entity.start_line - 1 : entity.end_line][:_SIGNATURE_LINES]
    first = entity.start_line
    while first in edits.own and first not in edits.others:  # the run began above the definition
        first -= 1
    there: list[str] = []
    for number in range(first, entity.start_line + len(here)):
        there += edits.others.get(number, ())
        if number not in edits.own:
            there.append(lines[number - 1])
    signatures = [_signature(path, last_name(entity.name), side) for side in (here, there)]
    before, after = reversed(signatures) if edits.is_applied else signatures
    return bool(before) and before != after


def _signature(path: str, name: str, lines: list[str]) -> list[str]:
    """Return the tokens from the first line that has the name up to the body, or none if it has no end."""
    code = _TEXT_OR_COMMENT.sub("", "\n".join(lines)[:_MAX_TEXT])
    if (start := find_word(code, name)) < 0:
        return []
    ends = ["{", ";", "=", "=>", "\n"]
    if path.endswith((".py", ".pyi")):
        ends.append(":")
    tokens, depth = list[str](), 0
    for token in _SIGNATURE_TOKEN.finditer(f"{code}\n", code.rfind("\n", 0, start) + 1):
        text = token[0]
        if text in ends and depth <= 0 and token.start() >= start + len(name):
            return tokens
        depth += text.endswith(("(", "[")) - (text in (")", "]"))
        if text not in (",", "\n"):  # a formatter adds these
            tokens.append(text)
    return []
