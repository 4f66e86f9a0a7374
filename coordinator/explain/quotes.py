"""Quotes: what the issue and one file both say, each as it is written there.

A quote claims no more than that both texts exist, so it is true wherever the fault may be.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from coordinator.explain.issue_text import IssueText, Segment
from coordinator.explain.namings import namings
from coordinator.explain.terms import (
    Term,
    around,
    exactly,
    is_inside_name,
    keys_of_parts,
    terms_in,
    widened,
)
from domain_workers.arrays import Floats, Ints, best
from domain_workers.index.line_kinds import LineKind, is_remark, is_statement, line_kinds
from domain_workers.languages import conventions
from domain_workers.languages.outline import Entity, last_name
from domain_workers.reasons import Reason
from domain_workers.text.tokens import find_word, term_keys

WEAKEST = 0.5  # strength; a name in the title that only this file defines has about 3
_LINES, _LINES_OF_ENTITY = 5, 3  # the most promising, which are aligned with the issue word by word
_LINES_OF_PART = 2  # of a file that is read in part, of which few reasons are shown
_MAX_LINE = 300  # characters; a longer line is data
CODE_WIDTH = 70  # characters of a line that a reason quotes
_LONG_RUN = 3  # words, from which both texts are one quotation
_MAX_WORTH = 4.0  # a pasted paragraph says no more than a message does
# Factors of a line's strength. The sentences of a long issue have many pairs of words by chance.
_VERBATIM, _IN_REMARK, _BY_CHANCE, _SCATTERED = 1.25, 0.6, 0.6, 0.55
# Beside a function's name, which says more closely where to look.
_OF_TYPE, _OF_FILE_NAME, _OF_FOLDER, _OF_CONSTRUCTOR = 0.9, 0.85, 0.6, 0.6
_MARKS = "?!"  # that end a name in Ruby and Elixir
_UNNAMED = ("index", "mod", "lib", "main", "__init__")  # a file that takes its name from its folder
_BEFORE_NAME = re.compile(
    r"\s*+(?://|/?\*|#(?!\s*define)|@[\w.]++(?:\(.*\))?\s*$)"
)  # a comment or a decorator
_MESSAGE_PREFIX = re.compile(r"""["'](\w+): """)  # which all messages of a package have
_EXTENSION = re.compile(r"(?:unsafe )?impl\b|extension ")  # it adds to a type that is defined elsewhere


class Quote(NamedTuple):
    strength: float
    line: int  # 0 for the file's name
    reason: Reason
    terms: frozenset[int]  # that it rests on
    is_statement: bool = False
    defines: str = ""  # the full name of the definition that it is about
    is_incidental: bool = False  # it rests on a log line beside the complaint, so any other quote comes first


class FileQuotes:
    def __init__(
        self, issue: IssueText, path: str, source: list[str], entities: Sequence[Entity], lines: list[int]
    ) -> None:
        """`entities` start with the module. All their names are read, but only these `lines`, in order."""
        self.issue, self._path, self._source, self._lines = issue, path, source, lines
        self._is_whole = len(lines) == len(source)
        self._entities = entities[1:] if source else []
        self._found: dict[Entity | None, list[Quote]] = {}
        self._aligned: dict[int, Quote | None] = {}

    def within(self, entity: Entity | None = None) -> list[Quote]:
        """Return the quotes of an entity or of the whole file, the strongest first, and none twice."""
        if entity not in self._found:
            span = (entity.start_line, entity.end_line) if entity else (0, len(self._source))
            self._found[entity] = self._between(*span, _LINES if entity is None else _LINES_OF_ENTITY)
        return self._found[entity]

    def _between(self, first: int, last: int, limit: int) -> list[Quote]:
        start, end = bisect_left(self._lines, first), bisect_right(self._lines, last)
        rows = start + best(self._promise[start:end], limit if self._is_whole else _LINES_OF_PART)
        quotes = [quote for quote in self._of_names if first <= quote.line <= last]
        quotes += filter(None, map(self._of_line, rows.tolist()))
        return distinct([quote for quote in quotes if quote.strength >= WEAKEST])

    def line_of(self, entity: Entity) -> int:
        """Return the line that has an entity's name, below its comments and decorators."""
        name = last_name(entity.name)
        lines = enumerate(self._source[entity.start_line - 1 : entity.end_line], entity.start_line)
        named = (line for line, text in lines if find_word(text, name) >= 0 and not _BEFORE_NAME.match(text))
        return next(named, entity.start_line)

    @cached_property
    def _own_terms(self) -> frozenset[int]:
        return frozenset(term_keys(self._path.rpartition("/")[2].partition(".")[0]))

    @cached_property
    def _content(self) -> bytes:
        return "\n".join([self._source[line - 1] for line in self._lines]).encode(errors="replace")

    @cached_property
    def _kinds(self) -> Ints:
        """Return the `LineKind`, such as code or comment, of each line that was read, in their order."""
        if not conventions().is_code(self._path):
            return np.zeros(len(self._lines), np.uint8)
        return line_kinds(self._content, self._entities if self._is_whole else [])[: len(self._lines)]

    @cached_property
    def _promise(self) -> Floats:
        scores = self.issue.promise_by_line(self._content, len(self._lines))
        scores *= (self._kinds != LineKind.IMPORT) * np.where(is_remark(self._kinds), _IN_REMARK, 1)
        return scores

    @cached_property
    def _of_names(self) -> list[Quote]:
        named = (
            entity
            for entity in self._entities
            if self.issue.may_name(entity.name.rpartition(".")[2].rstrip(_MARKS))
        )
        quotes = [quote for entity in named for quote in self._of_definition(entity)]
        return [*quotes, *self._of_path()]

    def _of_path(self) -> Iterator[Quote]:
        *folders, file_name = self._path.split("/")
        stem, folder = file_name.partition(".")[0], "".join(folders[-1:])
        if folder and stem in _UNNAMED:
            stem, file_name, folder = folder, f"{folder}/{file_name}", ""
        for strength, opening, terms in namings(self.issue, stem, is_file=True):
            reason = Reason("lexical.file_name", (opening, file_name))
            yield Quote(max(_OF_FILE_NAME * strength, WEAKEST), 0, reason, terms)
        title, title_keys = self.issue.title, self.issue.title_keys
        for strength, _, terms in namings(self.issue, folder, is_file=True):
            if terms <= title_keys:  # the body of a report names many folders in passing
                strength = max(_OF_FOLDER * strength, WEAKEST)
                if of_stem := title_keys.intersection(keys_of_parts(stem)) - terms:
                    strength, terms = strength + WEAKEST, terms | of_stem
                opening = title.opening(*title.shortest_span(terms))
                yield Quote(
                    strength, 0, Reason("lexical.file_name", (opening, f"{folder}/{file_name}")), terms
                )

    def _of_definition(self, entity: Entity) -> Iterator[Quote]:
        is_section = entity.kind == "section"
        owner, name = ("", entity.name) if is_section else ["", *entity.name.split(".")][-2:]
        # A constructor has its type's name, and the issue means the type.
        factor = _OF_TYPE if entity.kind == "class" else _OF_CONSTRUCTOR if name == owner else 1
        found = namings(self.issue, name.rstrip(_MARKS), owner)
        if naming := max(found, key=lambda naming: naming.strength, default=None):
            strength, opening, terms = naming
            line = self.line_of(entity)
            text = self._source[line - 1].strip()[:_MAX_LINE]
            if is_section:
                reason = Reason("symbol.heading", (opening, line, name))
            elif name not in text or _EXTENSION.match(text):
                reason = Reason("lexical.line", (opening, line, around(text, 0, 0, CODE_WIDTH)))
                strength *= _IN_REMARK
            elif _names_just(opening, owner, name):
                reason = Reason("symbol.defined", (opening, line))
            else:
                reason = Reason("symbol.defines", (opening, line, name, owner if owner != name else ""))
            yield Quote(strength * factor, line, reason, terms, defines=entity.name)

    def _of_line(self, row: int) -> Quote | None:
        if row not in self._aligned:
            text = self._source[self._lines[row] - 1].strip()[:_MAX_LINE]
            prefixes = {found.start(1) for found in _MESSAGE_PREFIX.finditer(text)}
            terms = [term for term in terms_in(text) if term.start not in prefixes]
            runs = [quote for run in self._runs(terms) for quote in self._of_run(row, text, *run)]
            runs += self._scattered(row, text, terms)
            # A line that only repeats the file's name, as that of its stylesheet does, adds nothing to it.
            runs = [quote for quote in runs if not quote.terms <= self._own_terms]
            self._aligned[row] = max(runs, key=lambda quote: quote.strength, default=None)
        return self._aligned[row]

    def _scattered(self, row: int, text: str, terms: list[Term]) -> Iterator[Quote]:
        """Yield the quote for a phrase of the title whose words a line has in any order."""
        issue = self.issue
        shared = [term for term in terms if term.key in issue.title_words and issue.rarity(term.key)]
        if len(keys := frozenset(term.key for term in shared)) < 2:
            return
        if issue.is_title_phrase(keys) and shared[-1].end - shared[0].start <= CODE_WIDTH:
            first, last = issue.title.shortest_span(keys)
            strength = _SCATTERED * sum(issue.rarity(key) ** 0.5 for key in sorted(keys))
            yield self._line_quote(row, text, shared, issue.title.opening(first, last), strength)

    def _line_quote(self, row: int, text: str, run: list[Term], opening: str, strength: float) -> Quote:
        line, kind = self._lines[row], self._kinds[row]
        code = around(text, run[0].start, run[-1].end, CODE_WIDTH)
        reason = Reason("lexical.remark" if is_remark(kind) else "lexical.line", (opening, line, code))
        strength *= _IN_REMARK if is_remark(kind) else 1
        return Quote(strength, line, reason, frozenset(term.key for term in run), bool(is_statement(kind)))

    def _runs(self, terms: list[Term]) -> Iterator[tuple[Segment, int, list[Term]]]:
        """Yield each longest run of terms that a line shares with the issue, and where the issue has it."""
        for term in terms:
            if term.key in self.issue.rare_words:
                yield *self.issue.rare_words[term.key], [term]
        for start in range(len(terms) - 1):
            for segment, place in self.issue.pairs.get((terms[start].key, terms[start + 1].key), ()):
                if start and place and terms[start - 1].key == segment.terms[place - 1].key:
                    continue
                length = 0
                for ours, theirs in zip(terms[start:], segment.terms[place:], strict=False):
                    if ours.key != theirs.key:
                        break
                    length += 1
                last = segment.terms[place + length - 1]
                matched = sum(term.start == last.start for term in segment.terms[place : place + length])
                if matched < last.parts and length - matched > 1:  # it only runs into the issue's next name
                    length -= matched
                yield segment, place, terms[start : start + length]

    def _of_run(self, row: int, text: str, segment: Segment, first: int, run: list[Term]) -> Iterator[Quote]:
        last, is_long = first + len(run) - 1, len({term.word.lower() for term in run}) >= _LONG_RUN
        strength = segment.weight * min(self.issue.worth(segment.terms[first : last + 1]), _MAX_WORTH)
        if strength * _VERBATIM < WEAKEST:  # as most are, and putting them in words takes time
            return
        is_name = segment.is_name(first)
        if is_inside_name(text, run) and not is_inside_name(segment.text, segment.terms[first : last + 1]):
            # `old_path` is another thing than `path`, but `RedisClient` does belong to `Redis`.
            _, start, _, word, _ = segment.terms[first]
            if (is_name or segment.text.endswith("--", 0, start)) and not word[0].isupper():
                return
            is_long = False
        if not is_long and (segment.part == "code" or (segment.part != "title" and not is_name)):
            strength *= _BY_CHANCE
        quote = self._line_quote(row, text, run, segment.opening(first, last), strength)
        said = exactly(segment.text, segment.terms[first].start, segment.terms[last].end) if is_long else ""
        if " " in said and said in text:
            opening = segment.quoting(widened(said, segment.text, text))
            reason = Reason("lexical.same_text", (opening, quote.line))
            quote = quote._replace(strength=_VERBATIM * quote.strength, reason=reason)
        yield quote._replace(is_incidental=segment.is_incidental)


def distinct(quotes: Sequence[Quote]) -> list[Quote]:
    """Return the strongest first, without those that rest on the same line or words as another."""
    kept: list[Quote] = []
    for quote in sorted(
        quotes, key=lambda quote: (quote.is_incidental, -round(quote.strength, 6), quote.line)
    ):
        told = frozenset().union(*(other.terms for other in kept))
        is_new = 2 * len(quote.terms - told) > len(quote.terms) or not quote.terms
        is_new &= all(quote.reason.values[:1] != other.reason.values[:1] for other in kept)
        if is_new and not (quote.line and any(quote.line == other.line for other in kept)):
            kept.append(quote)
    return kept


def _names_just(opening: str, owner: str, name: str) -> bool:
    """Tell whether a sentence's opening ends by quoting this name, bare or after its owner, and no more."""
    found = re.search(r"names `([^`]*?)(?:\(\))?`$", opening)
    if not (found and found[1].endswith(name)):
        return False
    before = found[1].removesuffix(name)
    return not before or (before.startswith(owner) and bool(re.fullmatch(r"\W+", before[len(owner) :])))
