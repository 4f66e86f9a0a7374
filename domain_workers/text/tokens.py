"""Text as words and terms, each stored as a 32-bit key, so that no process needs a vocabulary.

A *word* is a lower-cased run of letters, digits and underscores; phrases are made of words.
A *term* is what BM25 counts: the stemmed parts of a word, plus the whole word if it is compound.
Words that hyphens join give a whole too, so `date-picker`, `date_picker` and `datePicker` share a term.
"""

import re
import struct
import zlib
from array import array
from functools import cache, lru_cache
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import Stemmer
from numpy.typing import NDArray

Keys = NDArray[np.uint32]

_WORD_BIT = 1 << 31  # set in word keys and clear in term keys, so one stream can carry both
_NEWLINE = b"\x01"
_LONGEST_WORD = 80  # longer runs are hashes and encoded data
_SHORTEST_COMPOUND = 6  # letters: shorter words divide only by chance, as `use` does into `u_se`
_MEMO_LIMIT = 400_000  # runs, which take some tens of megabytes
# The signs stay in a run, for hyphenated words and for languages' names.
_SEPARATORS_TO_SPACES = bytes(
    byte if byte >= 128 or chr(byte).isalnum() or byte in b"_\n-+#" else 32 for byte in range(256)
)
_SIGNS_TO_SPACES = bytes.maketrans(b"-+#", b"   ")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # scripts that touch identifiers without a space
_WORDS = rf"[^\W{_UNSPACED}]+|(?=([{_UNSPACED}]{{2}}))"  # slow to compile, and seldom needed
_ASCII_WORDS = re.compile(r"\w+", re.ASCII)
_HYPHENATED = re.compile(r"(?<!\w)[A-Za-z]\w*+(?:-[A-Za-z]\w*+)++", re.ASCII)
# The languages whose names are a letter and a sign, as file and package names spell them.
_SIGNED_NAME = re.compile(r"(?<![\w+#])(?:[Cc]\+\+(?![A-Za-z+])|[CcFf]#(?![\w#]))", re.ASCII)
_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\WA-Z\d_]+|\d+")
_ASCII_PARTS = re.compile(_PARTS.pattern.replace(r"[^\WA-Z\d_]", "[a-z]").encode())
_pack_key = struct.Struct("=I").pack
_STOP_TEXT = """
a about after all also am an and any are as at be because been but by can cls could def did do does
for from had has have he here how i if in into is it its just me my no not of on or our self should
so some such than that the their them then there these they this those to us very was we were what
when where which while who why will with would you your
"""
STOP_WORDS = frozenset(_STOP_TEXT.split())


def key_of(text: str) -> int:
    """Return the key of a term or an exact name. Never 0, which marks a line break."""
    return zlib.crc32(text.encode(errors="replace")) & (_WORD_BIT - 1) or 1


def word_key(word: str) -> int:
    return zlib.crc32(word.lower().encode(errors="replace")) | _WORD_BIT


def words_of(text: str) -> list[str]:
    """Words in their own case. Chinese, Japanese and Korean runs give overlapping pairs."""
    if text.isascii() and text.isidentifier():  # nearly every call while indexing
        return [text] if len(text) <= _LONGEST_WORD else []
    if not text.isascii():
        text = normalize("NFC", text)
    if "++" in text or "#" in text:
        text = _SIGNED_NAME.sub(lambda name: f" {name[0].replace('+', 'p').replace('#', 'sharp')} ", text)
    if text.isascii():
        words = _ASCII_WORDS.findall(text)
    else:
        words = [match.group() or match.group(1) for match in re.finditer(_WORDS, text)]
    return [word for word in words if len(word) <= _LONGEST_WORD]


@cache
def _stemmer() -> Stemmer.Stemmer:
    return Stemmer.Stemmer("english", 0)


@lru_cache(maxsize=1 << 16)
def _stem(part: str) -> str:
    """Return the stem, or nothing for a part that is no term."""
    return _stemmer().stemWord(part) if len(part) > 1 and part not in STOP_WORDS else ""


def parts_of(word: str) -> list[str]:
    return list(map(str.lower, _PARTS.findall(word)))


def terms_of_word(word: str) -> list[str]:
    if word.isascii() and word.isalpha() and word.islower():  # one part
        return [stem] if (stem := _stem(word)) else []
    parts = parts_of(word)
    terms = list(filter(None, map(_stem, parts)))
    if len(parts) > 1:
        # Joined without underscores, so that `max_length` and `maxLength` meet.
        terms.append("".join(parts))
    return terms


def hyphenated_words(text: str) -> list[str]:
    return [word for word in _HYPHENATED.findall(text) if len(word) <= _LONGEST_WORD] if "-" in text else []


def terms_of(text: str) -> list[str]:
    terms = [term for word in words_of(text) for term in terms_of_word(word)]
    return terms + list(map(loosely, hyphenated_words(text)))


def spellings_of(word: str) -> set[str]:
    """Return the terms that files may hold for a word, however they divide it: `filename` or `fileName`.

    A plain word is stemmed and a compound's whole is not, so a query asks for both.
    """
    whole = loosely(word)
    if len(whole) < _SHORTEST_COMPOUND or not whole.isalpha() or whole in STOP_WORDS:
        return set()
    return {whole, whole.removesuffix("s"), _stem(whole)} - {""}


@lru_cache(maxsize=1 << 16)
def term_keys(name: str) -> tuple[int, ...]:
    """Return the term keys of a short text that recurs, such as a name or one part of a path."""
    if name.isascii() and name.isidentifier() and len(name) <= _LONGEST_WORD:
        return tuple(memoryview(_packed_keys[name.encode()]).cast("I")[1:])
    return tuple(map(key_of, terms_of(name)))


class _PackedParts(dict[bytes, bytes]):
    """Maps one part of a word in ASCII to its packed term key, or to nothing if it is no term."""

    def __missing__(self, part: bytes) -> bytes:
        stem = _stem(part.lower().decode())
        packed = self[part] = _pack_key(key_of(stem)) if stem else b""
        return packed


_packed_parts = _PackedParts()


class _PackedKeys(dict[bytes, bytes]):
    """Maps a run of bytes to its packed word and term keys; source repeats few distinct runs."""

    def __missing__(self, run: bytes) -> bytes:
        if len(self) > _MEMO_LIMIT:
            self.clear()
            _packed_parts.clear()
        whole = (lowered := run.lower()).replace(b"_", b"")
        if whole.isalnum() and len(run) <= _LONGEST_WORD:
            # Nearly every run is one word in ASCII. This gives `word_key` and `terms_of_word` much sooner.
            packed = _pack_key(zlib.crc32(lowered) | _WORD_BIT)
            if len(parts := _ASCII_PARTS.findall(run)) == 1:
                packed += _packed_parts[parts[0]]
            else:
                packed += b"".join(map(_packed_parts.__getitem__, parts))
                packed += _pack_key(zlib.crc32(whole) & (_WORD_BIT - 1) or 1)
            self[run] = packed
            return packed
        text = run.decode(errors="replace")
        pieces = run.translate(_SIGNS_TO_SPACES)
        if pieces == run or _SIGNED_NAME.search(text):
            keys, packed = array("I", [0] if run == _NEWLINE else []), b""
            for word in words_of(text):
                keys.append(word_key(word))
                keys.extend(map(key_of, terms_of_word(word)))
        else:  # its pieces are most likely known
            keys, packed = array("I"), b"".join(map(self.__getitem__, pieces.split()))
        if "-" in text:
            keys.extend(key_of(loosely(word)) for word in hyphenated_words(text))
        packed += keys.tobytes()
        if len(run) <= _LONGEST_WORD:
            self[run] = packed
        return packed


_packed_keys = _PackedKeys()


class Tokens(NamedTuple):
    """Keys in reading order, each with its line, counted from 0."""

    words: Keys
    word_lines: NDArray[np.int32]
    terms: Keys
    term_lines: NDArray[np.int32]


def _stream(runs: list[bytes]) -> Keys:
    return np.frombuffer(b"".join(map(_packed_keys.__getitem__, runs)), np.uint32)


def words_and_terms(content: bytes) -> tuple[Keys, Keys]:
    """Return the words and the terms of `tokenize`, without their lines."""
    stream = _stream(content.translate(_SEPARATORS_TO_SPACES).split())
    is_word = stream >= _WORD_BIT
    return stream.take(is_word.nonzero()[0]), stream.take((~is_word).nonzero()[0])


def packed_terms(content: bytes) -> bytes:
    """Return only the terms, as the bytes of their keys."""
    stream = _stream(content.translate(_SEPARATORS_TO_SPACES).split())
    return stream[stream < _WORD_BIT].tobytes()


def tokenize(content: bytes) -> Tokens:
    """The same words and terms as `words_of` and `terms_of`, as keys, at tens of megabytes a second."""
    stream = _stream(content.translate(_SEPARATORS_TO_SPACES).replace(b"\n", b" " + _NEWLINE + b" ").split())
    lines, signed = (stream == 0).astype(np.int32).cumsum(dtype=np.int32), stream.view(np.int32)
    words, terms = (signed < 0).nonzero()[0], (signed > 0).nonzero()[0]
    return Tokens(stream.take(words), lines.take(words), stream.take(terms), lines.take(terms))


def loosely(name: str) -> str:
    """A name without case and separators: `--keep-db`, `keep_db` and `KeepDB` are the same."""
    return name.lower().replace("_", "").replace("-", "")


def find_word(text: str, word: str) -> int:
    """Return where a word first stands whole in a text, or -1. Compiling a pattern would take far longer."""
    start = text.find(word)
    while start >= 0:
        end = start + len(word)
        if not re.search(r"\w", text[max(start - 1, 0) : start] + text[end : end + 1]):
            break
        start = text.find(word, start + 1)
    return start
