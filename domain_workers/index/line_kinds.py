"""What each line of code does, told from how it starts, in any language.

The counts tell code that does the work from code that only declares, forwards or documents.
"""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import cache

import numpy as np

from domain_workers.arrays import Ints, Mask
from domain_workers.languages.outline import Entity


class LineKind(IntEnum):
    OTHER = 0
    BLANK = 1
    COMMENT = 2
    IMPORT = 3
    BRANCH = 4
    RETURN = 5
    RAISE = 6
    CLOSING = 7  # of brackets or a block, and nothing else
    ANNOTATION = 8
    ASSIGNMENT = 9
    DOCSTRING = 10
    SIGNATURE = 11


# In the order of the kinds, so that the number of the group that matches is the line's kind.
_STARTS = {
    LineKind.BLANK: rb"\r?$",
    LineKind.COMMENT: rb"//|/\*|(?:\*|#|--)(?!\S)|\*/|#[#!]",
    LineKind.IMPORT: rb"(?:import|from|use|using|package|require) |#i(?:nclude|mport)",
    LineKind.BRANCH: rb"(?:\} ?)?(?:if|el(?:se|s?if)|unless|while|for(?:each)?|switch|case|when|except|catch"
    rb"|match|guard)\b",
    LineKind.RETURN: rb"(?:return|yield)\b",
    LineKind.RAISE: rb"(?:raise|throw|assert)\b|panic",
    LineKind.CLOSING: rb"(?:[)\]}'\",;]++|\{|end)\r?$",
    LineKind.ANNOTATION: rb"@\w[\w.]*+(?:\(|\r?$)|#\[|\[[A-Z].*\]\r?$",
    LineKind.ASSIGNMENT: rb"[\w$@.,\[\] ]++[:+|-]?=(?!=)",
}
_IS_REMARK = np.isin(list(LineKind), [LineKind.COMMENT, LineKind.DOCSTRING])
_IS_FILLER = _IS_REMARK | np.isin(list(LineKind), [LineKind.BLANK, LineKind.ANNOTATION])
_IS_STATEMENT = ~_IS_FILLER & ~np.isin(
    list(LineKind), [LineKind.IMPORT, LineKind.CLOSING, LineKind.SIGNATURE]
)


@cache
def _line_start() -> re.Pattern[bytes]:
    return re.compile(rb"(?m)\n[ \t]*+(?:%b)?" % b"|".join(b"(%b)" % start for start in _STARTS.values()))


def line_kinds(content: bytes, entities: Iterable[Entity]) -> Ints:
    """Return the kind of each line of a file that defines these entities."""
    text = b"\n" + content.removeprefix(b"\xef\xbb\xbf")
    kinds = np.array([found.lastindex or 0 for found in _line_start().finditer(text)], np.uint8)
    _mark_docstrings(text, kinds)
    code = np.flatnonzero(~_IS_FILLER[kinds])
    starts = np.array([entity.start_line - 1 for entity in entities if entity.kind != "section"], np.intp)
    firsts = code.searchsorted(starts)
    kinds[code[firsts[firsts < len(code)]]] = LineKind.SIGNATURE
    return kinds


def _mark_docstrings(text: bytes, kinds: Ints) -> None:
    """Mark in `kinds` the lines of each docstring, which is a triple-quoted string that starts its line."""
    line, pieces = -1, text.split(b'"""')
    for before, inside in zip(pieces[:-1:2], pieces[1:-1:2], strict=False):
        first = line + before.count(b"\n")
        line = first + inside.count(b"\n")
        if before.removesuffix(b"r").rstrip(b" \t").endswith(b"\n"):
            kinds[first : line + 1] = LineKind.DOCSTRING


def is_remark(kinds: Ints) -> Mask:
    remarks: Mask = _IS_REMARK[kinds]
    return remarks


def is_statement(kinds: Ints) -> Mask:
    statements: Mask = _IS_STATEMENT[kinds]
    return statements
