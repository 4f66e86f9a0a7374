"""Texts as terms that remember where they stand, so that a match can be quoted as it was written."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from domain_workers.text.tokens import parts_of, term_keys

# Chinese, Japanese and Korean touch identifiers without a space, so they are words of their own.
_WORD = r"(?:(?=[\0-\u2fff])\w)+|(?:(?![\0-\u2fff])\w)+"
_ASCII_WORD = re.compile(r"\w+", re.ASCII)
_URL = re.compile(r"https?://\S+")
_PIECE, _PROSE = re.compile(r"\w+(?:'\w+)?|\W"), re.compile(r"\w.*| ")
_HYPHEN = re.compile(r"\w-\w")
_ELLIPSIS = "…"
_BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"), ("<", ">"), ("`", "`"))
_LONGEST_TOKEN = 30  # characters without a space; a longer run is cut between its words


class Term(NamedTuple):
    """One part of a word: `maxLength` has two."""

    key: int
    start: int  # of its word in the text
    end: int
    word: str
    parts: int  # how many terms its word has


def terms_in(text: str) -> list[Term]:
    """Return the terms in reading order, without stop words and web addresses."""
    if "://" in text:
        text = _URL.sub(lambda address: " " * len(address[0]), text)
    terms = []
    for found in _ASCII_WORD.finditer(text) if text.isascii() else re.finditer(_WORD, text):
        keys = keys_of_parts(word := found[0])
        terms += [Term(key, found.start(), found.end(), word, len(keys)) for key in keys]
    return terms


@lru_cache(maxsize=1 << 14)
def keys_of_parts(word: str) -> tuple[int, ...]:
    """Return the terms of a word without that of the whole, which a compound has at its end."""
    keys = term_keys(word)
    return keys[:-1] if len(parts_of(word)) > 1 else keys


def exactly(text: str, start: int, end: int) -> str:
    """Return a stretch of text, with the rest of a name or a contraction that it starts or ends in."""
    before = re.search(r"(?:\w+(?:['\u2019.#-]|::)|--?|@){1,6}$", text[max(start - 80, 0) : start], re.ASCII)
    after = re.match(r"(?:(?:['\u2019-]|::)\w+){0,6}(?:[?!](?=[`(]))?(?:\(\))?", text[end:], re.ASCII)
    start, end = start - len(before[0] if before else ""), end + len(after[0] if after else "")
    for opening, closing in _BRACKETS:
        inside = text[start:end]
        is_open = inside.count(opening) % 2 if opening == closing else opening in inside
        end += bool(is_open) and text.startswith(closing, end)
        start -= closing in inside and text.endswith(opening, 0, start)
    return text[start:end]


def is_inside_name(text: str, run: Sequence[Term]) -> bool:
    """Tell whether neighbouring terms start or end within a longer name, which may have hyphens."""
    first, last = run[0], run[-1]
    is_cut = any(sum(term.start == edge.start for term in run) < edge.parts for edge in (first, last))
    joints = (first.start - 2, last.end - 1)
    return is_cut or any(joint >= 0 and _HYPHEN.match(text, joint) for joint in joints)


def widened(said: str, text: str, other: str) -> str:
    """Return a phrase of two texts with the whole words on either side that both have too."""
    (before, _, after), (other_before, _, other_after) = text.partition(said), other.partition(said)

    def shared(ours: list[str], theirs: list[str]) -> list[str]:
        pairs = takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))
        return list(takewhile(_PROSE.fullmatch, (piece for piece, _ in pairs)))

    opening = shared(_PIECE.findall(before)[::-1], _PIECE.findall(other_before)[::-1])[::-1]
    closing = shared(_PIECE.findall(after), _PIECE.findall(other_after))
    return "".join([*opening, said, *closing]).strip()


def around(text: str, start: int, end: int, width: int) -> str:
    """Return a stretch with as much on either side as fits the width. An ellipsis marks each cut."""
    spare = max(width - (end - start), 0)
    low = max(min(start - spare // 2, len(text) - width), 0)
    high = max(min(low + width, len(text)), end) if spare else min(end, start + 2 * width)
    low = min(low, start) if spare else start
    if low and not text[low - 1].isspace():
        cut = re.search(r"\s", text[low:start]) or re.search(r"\W", text[low:start])
        low = low + cut.end() if cut else start
    if high < len(text) and not text[high].isspace():
        tail = text[min(end, high - _LONGEST_TOKEN) if high < end else end : high]
        cut = re.search(r"\s\S*$", tail) or re.search(r"\W\w*$", tail)
        high -= len(cut[0]) if cut else len(tail)
    opening, closing = (_ELLIPSIS if rest.strip() else "" for rest in (text[:low], text[high:]))
    return f"{opening}{text[low:high].lstrip(' .,;' if opening else None).rstrip()}{closing}"
