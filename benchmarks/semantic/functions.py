"""An edit is a range of old lines that a commit replaced. This module finds the functions that hold edits.

Parsing is most of the cost of mining, and a fix touches little of a file. So the file is cut into blocks
where definitions visibly start or end, and all but the edited blocks and a few others are blanked first.
"""

import re
from itertools import pairwise
from random import Random
from typing import NamedTuple

from benchmarks.semantic.pairs import Function
from domain_workers.parsing import language_of, outline_of

MAX_BODY_CHARACTERS = 3000
SIBLINGS_PER_FILE = 4

_PYTHON_CUT = re.compile(rb"\n\n(?=(?:    )?(?:def |async def |@)|class |if |try:)")
_BRACE_CUT = re.compile(rb"\n};?\n")


class Edit(NamedTuple):
    first: int
    last: int  # an insertion after line n has first == n + 1 and last == n
    indent: int  # of the first line added

    def touches(self, start: int, end: int, indent: int) -> bool:
        # Lines added right after a definition extend it if they are indented further.
        appended = self.first - 1 == self.last == end and self.indent > indent
        return appended or (self.first <= end and self.last >= start)


class _Block(NamedTuple):
    text: bytes
    first_line: int
    line_count: int
    owner: int  # the index of the unindented block that this one is in, or its own


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def _blocks(path: str, source: bytes) -> list[_Block]:
    python = path.endswith(".py")
    cuts = [0, *(cut.end() for cut in (_PYTHON_CUT if python else _BRACE_CUT).finditer(source)), len(source)]
    blocks: list[_Block] = []
    line = 1
    for start, end in pairwise(cuts):
        text = source[start:end]
        owner = blocks[-1].owner if blocks and python and text.startswith(b" ") else len(blocks)
        blocks.append(_Block(text, line, text.count(b"\n"), owner))
        line += blocks[-1].line_count
    return blocks


def excerpt(path: str, source: bytes, edits: list[Edit], random: Random) -> bytes:
    """The source with most unedited blocks blanked. What remains keeps its line numbers."""
    blocks = _blocks(path, source)
    kept = set(random.sample(range(len(blocks)), min(len(blocks), SIBLINGS_PER_FILE + 1)))
    kept |= {
        index
        for edit in edits
        for index, block in enumerate(blocks)
        if edit.last >= block.first_line and edit.first <= block.first_line + block.line_count
    }
    owners = {blocks[index].owner for index in kept}
    # A class can lose members, but a function needs the functions nested in it.
    whole = {index for index in owners if not re.search(rb"(?m)^class ", blocks[index].text)}
    return b"".join(
        block.text if index in kept or index in owners or block.owner in whole else b"\n" * block.line_count
        for index, block in enumerate(blocks)
    )


def changed_and_siblings(
    path: str, source: bytes, edits: list[Edit], random: Random
) -> tuple[list[Function], list[Function]]:
    lines = source.decode(errors="replace").split("\n")
    changed: dict[str, Function] = {}
    unchanged: dict[str, Function] = {}
    for definition in outline_of(excerpt(path, source, edits, random), language_of(path)).definitions:
        if definition.kind in ("function", "method"):
            start, end = definition.start_line, definition.end_line
            edited = any(edit.touches(start, end, indent_of(lines[start - 1])) for edit in edits)
            body = "\n".join(lines[start - 1 : end])[:MAX_BODY_CHARACTERS]
            (changed if edited else unchanged)[definition.name] = Function(path, definition.name, body)
    siblings = [function for name, function in unchanged.items() if name not in changed]
    return list(changed.values()), random.sample(siblings, min(len(siblings), SIBLINGS_PER_FILE))
