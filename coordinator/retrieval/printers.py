"""The line that prints an issue's error: the one whose string literal fits the innermost part of it."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.retrieval.search import Tops
from domain_workers.channels import symbol, trace
from domain_workers.channels.lexical import PRINTING_FILES
from domain_workers.channels.phrases import PHRASES
from domain_workers.query import Query, Reference
from domain_workers.reasons import Reason
from domain_workers.text.clues import Clues
from domain_workers.text.tokens import words_of

_LITERAL = r"""(?P<quote>["'`])(?P<text>(?:\\.|(?!(?P=quote))[^\\]){6,300}+)(?P=quote)"""
_PLACEHOLDER = (
    r"%(?:\(\w++\)|\[\d\])?[-+#\d.*]*+[lz]{0,2}[A-Za-z@]|~[psw]"  # printf's, and Erlang's
    r"|[$#]?\{[^{}]*+\}|\$\w++|\\\([^()]*+\)|\\[nrt]"  # interpolations and escapes
)
_VALUE = r"""(?<!\w)(?:"[^"]*+"|'[^']*+'|`[^`]*+`)|(?<!\S)\S*?(?:[\d/_=\[]|\w\.\w)\S*+"""
_COMMENT = ("//", "#", "*", "/*", "--")
_MAX_HOLDERS = 6  # source files with a pair of words; a literal needs one pair that is no commoner
_RUN_LENGTH = 4  # words; the lexical channel already finds a literal that has so many in a row
_MAX_LINES, _MAX_REPEATS = 100, 20  # in one file, and of one pair; they bound the time for a catalogue
_MAX_LINE = 400  # characters
_MAX_PRINTERS = 3  # files; an error that more can print, or a log of more errors, points at none
_EXPLAINED_SHARE = 0.6  # of a part's plain words, that the literal must hold


class _Literal(NamedTuple):
    path: str
    line: int
    text: str
    fixed: list[str]  # the stretches between its placeholders, as `_spaced` gives them


def follow_errors(index: Index, query: Query, clues: Clues, tops: Tops) -> Query:
    """Return the query with references to the printers, unless a trace shows the way more exactly."""
    is_traced = any(found.feature == trace.DEPTH for found in query.references)
    if is_traced or symbol.CHANNEL.name in query.without:
        return query
    phrases = query.keys[PHRASES]
    holders = phrases.files[:, 1]
    is_rare = (phrases.views[PRINTING_FILES.feature] > 0) & (holders > 0) & (holders <= _MAX_HOLDERS)
    rare = [pair.lower() for pair in compress(phrases.labels, is_rare)]
    files = [found.path for found in tops[PRINTING_FILES]] if rare else []
    literals = [literal for path in files for literal in _literals(path, index.lines(path), rare)]
    # A logging call's own words say no more than its place does.
    loggers = {found.path for found in query.references if found.feature == symbol.LOGGER}
    printers: list[tuple[str, _Literal]] = []  # each with its feature
    for chain in clues.chains:
        fitting = _fitting(literals, chain)
        for literal in fitting[max(fitting)] if fitting else ():
            if len(fitting) > 1:
                printers.append((symbol.CAUSE, literal))
            if all(len(words.split()) < _RUN_LENGTH for words in literal.fixed):
                printers.append((symbol.PRINTER, literal))
    paths = {literal.path for _, literal in printers} - loggers
    references = [
        Reference(
            feature, 1 / len(paths), Reason(feature, (literal.text, literal.line)), literal.path, literal.line
        )
        for feature, literal in printers
        if literal.path in paths and len(paths) <= _MAX_PRINTERS
    ]
    return structs.replace(query, references=query.references + references)


def _literals(path: str, lines: Sequence[str], pairs: list[str]) -> Iterator[_Literal]:
    """Yield the string literals on the lines that hold one of these pairs of words."""
    text = "\n".join(lines).lower()
    starts = sorted(found for pair in pairs for found in islice(_starts(pair, text), _MAX_REPEATS))
    for row in dict.fromkeys(text.count("\n", 0, start) for start in starts[:_MAX_LINES]):
        line = lines[row].strip()[:_MAX_LINE]
        for found in () if line.startswith(_COMMENT) else re.finditer(_LITERAL, line):
            fixed = [words for piece in re.split(_PLACEHOLDER, found["text"]) if (words := _spaced(piece))]
            if any(len(words.split()) > 1 for words in fixed):
                yield _Literal(path, row + 1, found["text"], fixed)


def _starts(part: str, text: str) -> Iterator[int]:
    start = -1
    while (start := text.find(part, start + 1)) >= 0:
        yield start


def _fitting(literals: list[_Literal], chain: tuple[str, ...]) -> dict[int, list[_Literal]]:
    """Return the literals that fit a chain best, by the last part that they print."""
    parts = list(map(_spaced, chain))
    whole, ends = "".join(parts), np.cumsum([len(part) for part in parts])
    best: dict[int, tuple[int, list[_Literal]]] = {}
    for literal in literals:
        if end := _end_in(whole, literal.fixed):
            last = int(ends.searchsorted(end))
            own, plain = "".join(literal.fixed).split(), _spaced(re.sub(_VALUE, " ", chain[last])).split()
            if plain and sum(word in own for word in plain) >= _EXPLAINED_SHARE * len(plain):
                most, found = best.get(last, (0, []))
                if len(own) >= most:
                    best[last] = len(own), [*found, literal] if len(own) == most else [literal]
    return {last: found for last, (_, found) in best.items()}


def _end_in(message: str, fixed: list[str]) -> int:
    """Return where the stretches end in the message if it has them all in order, and else 0."""
    position = 0
    for words in fixed:
        if (start := message.find(words, position)) < 0:
            return 0
        position = start + len(words)
    return position


def _spaced(text: str) -> str:
    """Return the words in lower case, each between spaces of its own, so that only whole words are found."""
    return "".join(f" {word} " for word in words_of(text.lower()))
