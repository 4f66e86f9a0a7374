"""The issue as it was written, in sentences and lines that a reason can quote."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from coordinator.explain.common_words import common_terms
from coordinator.explain.terms import Term, around, exactly, terms_in
from domain_workers.arrays import Floats, find, total_by
from domain_workers.channels.lexical import TERMS
from domain_workers.query import Query
from domain_workers.text.bm25 import idf
from domain_workers.text.clues import Clues
from domain_workers.text.tokens import term_keys, tokenize

Part = Literal["title", "prose", "code", "output"]

# How much a match says, by where in the issue it stands.
_WEIGHTS: dict[Part, float] = {"title": 1.0, "prose": 0.7, "code": 0.5, "output": 0.5}
_MESSAGE_WEIGHT = 0.9
_HALVED_AFTER = 25  # sentences or lines of a part, since a report opens with what matters
_RARE = 0.5  # about the square root of all source files have such a term
_MAX_CHARACTERS = 4000  # of each part, which bounds the time for a pasted log
_MAX_SIGHTINGS = 4  # of one word or pair; the first are the weightiest
_CONTEXT: dict[Part, int] = {"prose": 90, "code": 80, "output": 90}  # characters of a quotation
_SENTENCE_END = re.compile(r"(?<=[\w)`\"][.?!])(?<!e\.g\.)(?<!i\.e\.)\s+|\n")
_TEST = re.compile(r"[Tt]est_?(\w+)|(\w+?)_?[Tt]ests?")
# A heading, a lone label or a pasted comment belongs to a form, a tool's report or a default configuration.
_BOILERPLATE = re.compile(r"#(?![\w\[])|//|\w+$")
_MARK = re.compile(r"^(?:[-*+#>]+|\d+\.)\s+")


class Segment(NamedTuple):
    """The title, a sentence, or a line of code or output."""

    part: Part
    text: str
    terms: list[Term]
    weight: float
    is_boilerplate: bool = False
    is_incidental: bool = False  # output that is no error's message and has no telling word of the title

    def opening(self, first: int, last: int) -> str:
        """Return how a reason starts that rests on these terms."""
        start, end = self.terms[first].start, self.terms[last].end
        if self.part == "title":
            said = exactly(self.text, start, end)
            is_name = self.terms[first].start == self.terms[last].start and self.is_name(first)
            return f"the title names `{said.strip('`')}`" if is_name else f'the title says "{said}"'
        return self.quoting(around(self.text, start, end, _CONTEXT[self.part]))

    def quoting(self, said: str) -> str:
        if self.part == "code":
            return f"the issue has `{said}`"
        return f'the {"title" if self.part == "title" else "issue"} says "{said}"'

    def shortest_span(self, keys: Set[int]) -> tuple[int, int]:
        """Return the first and the last term of the shortest stretch that has all of these."""
        latest, spans = {}, []
        for place, term in enumerate(self.terms):
            if term.key in keys:
                latest[term.key] = place
                if len(latest) == len(keys):
                    spans.append((min(latest.values()), place))
        return min(spans, key=lambda span: span[1] - span[0])

    def is_name(self, place: int) -> bool:
        """Tell whether the word of a term is written as code, and not as a word of a sentence."""
        _, start, end, word, _ = self.terms[place]
        if "_" in word or re.search(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}", word):
            return True
        before = self.text[:start]
        is_member = bool(re.search(r"[\w)](?:\.|::|->|#)$", before[-3:]))
        is_used = self.text.startswith(("(", "::"), end) or bool(
            re.match(r"[A-Z]\w*\.\w", self.text[start : end + 2])
        )
        return is_member or is_used or before.count("`") % 2 == 1


class Sighting(NamedTuple):
    segment: Segment
    place: int  # among its terms


class IssueText:
    def __init__(self, clues: Clues, query: Query) -> None:
        segments = sorted(_segments(clues), key=lambda segment: -segment.weight)
        self.title = next(segment for segment in segments if segment.part == "title")
        self.title_keys = frozenset(term.key for term in self.title.terms)
        self.words: dict[str, list[Sighting]] = defaultdict(list)  # in lower case
        self.tested: dict[str, list[Sighting]] = defaultdict(list)  # `TestGetCart` under "getcart"
        self.pairs: dict[tuple[int, int], list[Sighting]] = defaultdict(list)  # of neighbouring terms
        for segment in segments:
            for place, term in enumerate(segment.terms):
                if not place or segment.terms[place - 1].start != term.start:
                    _note(self.words[term.word.lower()], segment, place)
                    if term.parts > 2 and (test := _TEST.fullmatch(term.word)):
                        _note(self.tested[(test[1] or test[2]).lower()], segment, place)
            if not segment.is_boilerplate:  # it may name a definition, but its phrases say nothing
                for place, (term, following) in enumerate(pairwise(segment.terms)):
                    _note(self.pairs[term.key, following.key], segment, place)
        terms, files = query.keys[TERMS], max(query.totals.source_files, 1)
        rarity = idf(terms.files[:, 1].clip(1, files), files) / idf(np.ones(1, np.int64), files)
        self._rarity = dict(zip(terms.keys.tolist(), rarity.tolist(), strict=True))
        weights = {
            first << 32 | second: segment.weight * (self.rarity(first) + self.rarity(second) + 0.2)
            for (first, second), ((segment, _), *_) in sorted(self.pairs.items())
        }
        self._pair_keys, self._pair_weights = np.array(list(weights), np.int64), np.array([*weights.values()])
        # The parts of a name or a flag mean nothing apart.
        self.title_words = frozenset(term.key for term in self.title.terms if self._is_whole(term))
        # One word is chance, unless it is the title's and few files have it, and it is no plain English.
        self.rare_words = {
            term.key: Sighting(self.title, place)
            for place, term in enumerate(self.title.terms)
            if self.is_rare(term.key) and self._is_whole(term) and self._is_jargon(term.word)
        }

        self._title_keys = np.array(sorted(self.title_keys), np.int64)
        self._title_weights = np.array(
            [self.rarity(key) * (1 if key in self.rare_words else 0.3) for key in sorted(self.title_keys)]
        )

    def _is_whole(self, term: Term) -> bool:
        """Tell whether a term of the title is a word by itself, which the "min" of `--min-depth` is not."""
        return term.parts == 1 and not re.search(r"\w-\w", exactly(self.title.text, term.start, term.end))

    def _is_jargon(self, word: str) -> bool:
        """Tell whether a word has a digit or inner capitals, or is written as code somewhere in the issue."""
        in_code = (segment.part == "code" or segment.is_name(n) for segment, n in self.words[word.lower()])
        return (
            len(word) > 2
            and not word.isdigit()
            and (not word[1:].isalpha() or not word[1:].islower() or any(in_code))
        )

    def promise_by_line(self, content: bytes, count: int) -> Floats:
        """Return, for each line of a file, the weight of the issue's pairs and title words on it."""
        tokens = tokenize(content)
        terms, lines, found = tokens.terms.astype(np.int64), tokens.term_lines.astype(np.int64), []
        for gap in (1, 2):  # the whole of a compound stands between its last part and the next word
            places, pairs = find(self._pair_keys, terms[:-gap] << 32 | terms[gap:])
            found.append((lines[places] << 32 | pairs)[lines[places] == lines[places + gap]])
        rows, pairs = np.divmod(np.unique(np.concatenate(found)), 1 << 32)
        promise = total_by(rows, self._pair_weights[pairs], count)
        places, words = find(self._title_keys, terms)
        rows, words = np.divmod(np.unique(lines[places] << 32 | words), 1 << 32)
        promise += total_by(rows, self._title_weights[words], count)
        return promise

    def is_title_phrase(self, keys: Set[int]) -> bool:
        """Tell whether the title has these terms together, with at most a common word between them."""
        first, last = self.title.shortest_span(keys)
        others = [term.key for term in self.title.terms[first:last] if term.key not in keys]
        return len(others) < 2 and common_terms().issuperset(others)

    def may_name(self, name: str) -> bool:
        is_written = name.lower() in self.words or name.lower() in self.tested
        return is_written or not self.title_keys.isdisjoint(term_keys(name))

    def rarity(self, key: int) -> float:
        """Return 1 for a term that one source file has, and 0 for a common word or one that all have."""
        return 0.0 if key in common_terms() else self._rarity.get(key, 0.0)

    def is_rare(self, key: int) -> bool:
        return self.rarity(key) >= _RARE

    def rarity_of_word(self, word: str) -> float:
        return self.rarity(term_keys(word)[-1])

    def worth(self, terms: Sequence[Term]) -> float:
        """Return how much it says that code has these neighbouring terms. A whole name counts as one term."""
        by_word = defaultdict(list)
        for term in terms:
            by_word[term.start].append(term)
        worth = {}
        for own in by_word.values():
            if len(own) == own[0].parts > 1:
                worth[term_keys(own[0].word)[-1]] = 2 * self.rarity_of_word(own[0].word)
            else:
                share = 1.0 if own[0].parts == 1 else 0.5
                worth |= {term.key: share * self.rarity(term.key) ** 0.7 for term in own}
        is_one_word = sum(value > 0 for value in worth.values()) < 2
        has_name = any(len(own) == own[0].parts > 1 for own in by_word.values())
        if is_one_word and not has_name:
            return self.rarity(terms[0].key) if len(terms) == 1 else 0.0
        return sum(worth.values())


def _note(sightings: list[Sighting], segment: Segment, place: int) -> None:
    if len(sightings) < _MAX_SIGHTINGS:
        sightings.append(Sighting(segment, place))


def _segments(clues: Clues) -> Iterator[Segment]:
    title = clues.headline[:_MAX_CHARACTERS]
    title_terms = terms_in(title)
    yield Segment("title", title, title_terms, _WEIGHTS["title"])
    topic = {term.key for term in title_terms} - common_terms()
    parts: tuple[Part, ...] = ("prose", "code", "output")
    for part, text in zip(parts, clues.quotable, strict=False):
        text = text[:_MAX_CHARACTERS]
        pieces = _SENTENCE_END.split(text) if part == "prose" else text.split("\n")
        for number, piece in enumerate(dict.fromkeys(filter(None, map(str.strip, pieces)))):
            is_boilerplate = bool(_BOILERPLATE.match(piece))
            piece = _MARK.sub("", piece) if part == "prose" else piece
            terms = terms_in(piece)
            if part != "prose" and any(message in piece for message in clues.messages):
                yield Segment(part, piece, terms, _MESSAGE_WEIGHT)
            else:
                weight = _WEIGHTS[part] / (1 + number / _HALVED_AFTER)
                is_incidental = part == "output" and topic.isdisjoint(term.key for term in terms)
                yield Segment(part, piece, terms, weight, is_boilerplate, is_incidental)
