"""The summary of a file: where to open it, and the three reasons that a colleague would give."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from msgspec import structs

from coordinator.explain.additions import requested_addition
from coordinator.explain.quotes import CODE_WIDTH, FileQuotes, Quote, distinct
from coordinator.explain.terms import around, keys_of_parts, terms_in
from coordinator.explain.wording import sentence, words
from coordinator.records import Asked
from coordinator.result import Place, Summary
from domain_workers.channels import graph, symbol
from domain_workers.languages.outline import Entity, last_name
from domain_workers.query import Query
from domain_workers.reasons import Reason, channel_of
from domain_workers.text.clues import Clues, PathMention

MAX_REASONS = 3
LIKELY = 0.5  # the probability from which an entity is named
_IN_LEADING_ENTITY, _OUTSIDE_LIKELY_ENTITY = 1.4, 0.5  # factors of a quote's strength
# A pointer comes before nearly any quote. These are on the quotes' scale.
_POINTER = 4.5
_STRENGTHS = {
    "trace.aside": 1.0,
    "symbol.path": 2.2,
    "symbol.module": 0.0,  # its name may be a dependency's, and the quote of the file's name says as much
    "symbol.logger": 1.5,
    "symbol.row": 2.0,
    "history.suspected": 0.6,
    "history.similar": 0.0,  # only as `_commit` tells it
    "history.churn": 0.0,
    "semantic.similarity": 0.0,
}
_WORTH_ADDING = 1.0  # a weaker reason would only take from a good one
_COMMON_WORD = 0.4  # its worth in a commit's subject, where a word of one file has 1
_ROUTINE_LOG = re.compile(r"\b(?:info|debug|trace)(?:f|ln|!)?\(", re.IGNORECASE)
_FUNCTIONS = ("function", "method")
_OUTER_FRAME, _CITED, _ROUTE, _COMMIT = 2.5, 1.5, 1.2, 0.6


class Grounds(NamedTuple):
    """All that is known of one file."""

    place: Place  # of its leading entity
    entity: Entity
    is_likely: bool  # that entity itself
    entities: list[Entity]
    source: list[str]
    quotes: FileQuotes
    of_entity: list[Reason]
    of_file: list[Reason]
    traced: list[int]  # the entity's suspect lines that a frame gives
    noted: list[int]  # and all those that a clue points at


def summarise(grounds: Grounds, asked: Asked, is_first: bool) -> tuple[Summary, list[int]]:
    """Return the summary without passages, and the lines that are worth showing, the best first."""
    place, quotes = grounds.place, grounds.quotes
    found = [*quotes.within(), *quotes.within(grounds.entity), *_pointers(grounds, asked)]
    found = [quote for quote in found if channel_of(quote.reason.kind) not in asked.query.without]
    title = quotes.issue.title
    if is_first and (addition := requested_addition(asked.clues, title, grounds.entities, grounds.source)):
        owner, line = addition.owner, quotes.line_of(addition.owner)
        if addition.member:
            reason = Reason("summary.addition", (addition.member, owner.name))
            terms = frozenset(term.key for term in terms_in(f"{addition.member} {owner.name}"))
            found.append(Quote(2 * _POINTER, line, reason, terms))
        place = Place(place.path, line, owner.name, owner.start_line, owner.end_line)
        return Summary(place, _sentences(_chosen(found)), is_addition=True), []

    told = _chosen([_weighed(quote, grounds) for quote in found])
    if is_first:
        place, lines = _opening(grounds, told)
    else:  # it is shown with its first reason alone
        place, lines = _at_line(place, told[0].line or place.line), []
    if _holds(grounds.place, place.line):
        told = [_as_member(quote, place.line) if _is_of_owner(quote, grounds) else quote for quote in told]
    return Summary(place, _sentences(told)), lines


def _weighed(quote: Quote, grounds: Grounds) -> Quote:
    """Favour what is about the leading entity. If that is likely, other places count for little."""
    if _holds(grounds.place, quote.line):
        return quote._replace(strength=quote.strength * _IN_LEADING_ENTITY)
    if _is_of_owner(quote, grounds):  # a type's first line is seldom what has to change
        return quote._replace(line=0)
    if quote.line and grounds.is_likely:
        return quote._replace(strength=quote.strength * _OUTSIDE_LIKELY_ENTITY)
    return quote


def _is_of_owner(quote: Quote, grounds: Grounds) -> bool:
    """Tell whether a quote is about the type whose method the leading entity is."""
    owner = grounds.entity.name.rpartition(".")[0]
    return bool(owner) and quote.defines == owner and grounds.entity.kind == "method"


def _as_member(quote: Quote, line: int) -> Quote:
    opening = quote.reason.values[0]
    return quote._replace(reason=Reason("summary.member", (opening, line, quote.defines)))


def _chosen(found: list[Quote]) -> list[Quote]:
    weak = Quote(0, 0, Reason("summary.weak"), frozenset())
    first, *others = distinct(found)[:MAX_REASONS] or [weak]
    return [first, *(quote for quote in others if quote.strength >= _WORTH_ADDING)]


def _sentences(told: list[Quote]) -> list[str]:
    return [sentence(quote.reason) for quote in told]


def _opening(grounds: Grounds, told: list[Quote]) -> tuple[Place, list[int]]:
    """Return the first file's place and lines. The first reason is always about that place or its file."""
    place, first = grounds.place, told[0]
    quoted = [quote.line for quote in told if quote.is_statement]
    if first.line and not _holds(place, first.line):
        return _at_line(place, first.line), quoted
    inside = [line for line in (*grounds.traced, *quoted, *grounds.noted) if _holds(place, line)]
    line = first.line if first.is_statement else next(iter(inside), place.line)
    if grounds.entity.kind not in _FUNCTIONS:  # a type's or a module's lines may have little in common
        line = first.line or line
    lines = [line, *quoted, *grounds.noted] if inside or first.strength else []
    if place.name and not grounds.is_likely:
        return _at_line(place, line), lines
    return structs.replace(place, line=line), lines


def _holds(span: Place | Entity, line: int) -> bool:
    return span.start_line <= line <= span.end_line


def _at_line(place: Place, line: int) -> Place:
    return Place(place.path, line, "", line, line)


def _pointers(grounds: Grounds, asked: Asked) -> Iterator[Quote]:
    """Yield the channels' own reasons that are worth a sentence, each as a quote with its strength."""
    path, query = grounds.place.path, asked.query
    quoted = {quote.reason for scope in (None, grounds.entity) for quote in grounds.quotes.within(scope)}
    reasons = [reason for reason in grounds.of_entity + grounds.of_file if reason not in quoted]
    for similar in dict.fromkeys(reason for reason in reasons if reason.kind == "history.similar"):
        yield from _commit(similar, grounds.quotes)
    for reason in {reason.kind: reason for reason in reversed(reasons)}.values():
        if reason.kind == graph.REACH:
            yield from _route(reason, grounds)
        elif reason.kind == "history.cited":
            yield Quote(_CITED, 0, Reason("summary.cited", reason.values), frozenset())
        elif reason.kind == "trace.frame":
            yield _frame(reason, grounds, query)
        elif strength := _STRENGTHS.get(reason.kind, _POINTER):
            lines = (one.line for one in query.references if (one.reason, one.path) == (reason, path))
            pointed = next((line for line in lines if 0 < line <= len(grounds.source)), 0)
            is_of_file = reason.kind in ("symbol.path", "symbol.line")
            terms = frozenset(term.key for term in terms_in(path.rpartition("/")[2]) if is_of_file)
            code = grounds.source[pointed - 1].strip() if pointed else ""
            if reason.kind == "symbol.line" and (link := unfollowed_link(asked.clues, path, pointed)):
                reason = Reason("summary.linked", (link.line, link.end_line, link.revision))
            elif reason == Reason("symbol.line", (pointed, pointed)) and terms_in(code):
                reason = Reason("summary.pointed", (pointed, around(code, 0, 0, CODE_WIDTH)))
            is_routine = reason.kind in (symbol.PRINTER, symbol.CAUSE) and bool(_ROUTINE_LOG.search(code))
            yield Quote(strength, pointed, reason, terms, bool(pointed), is_incidental=is_routine)


def unfollowed_link(clues: Clues, path: str, line: int) -> PathMention | None:
    """Return the link that gives a line only by its number, so that it may have meant other code.

    A link whose code was found again has lost its revision. A branch has moved on since the issue.
    """
    for link in clues.paths:
        is_of_file = link.path.rpartition("/")[2] == path.rpartition("/")[2]
        if is_of_file and link.revision and 0 < link.line <= line <= max(link.line, link.end_line):
            return link
    return None


def _frame(frame: Reason, grounds: Grounds, query: Query) -> Quote:
    """Return the reason that a stack frame gives, with the line that it points to.

    The reporter's version may have other line numbers, so a frame is placed by its text or its name.
    """
    function, printed_line, depth, *_ = frame.values
    name, strength = last_name(str(function)), _OUTER_FRAME if depth else _POINTER
    terms = frozenset(term.key for term in terms_in(str(function)))

    def distance(line: int) -> int:
        return abs(line - int(str(printed_line)))

    code = next((one.code.strip() for one in query.references if one.reason == frame), "")
    if lines := [line for line, text in enumerate(grounds.source, 1) if code and text.strip() == code]:
        line = min(lines, key=distance)
        reason = Reason("summary.frame_line", (words(frame), line, around(code, 0, 0, CODE_WIDTH)))
        return Quote(strength, line, reason, terms, is_statement=True)
    if lines := [grounds.quotes.line_of(one) for one in grounds.entities[1:] if last_name(one.name) == name]:
        line = max((line for line in lines if line <= int(str(printed_line))), default=lines[0])
        return Quote(strength, line, Reason("summary.frame_function", (words(frame), line)), terms)
    if not function and printed_line:  # such as a panic's location, which may come without a stack
        frame = Reason("summary.frame_number", (printed_line,))
    return Quote(min(strength, _OUTER_FRAME), 0, frame, terms)  # a quote can say where in the file


def _route(route: Reason, grounds: Grounds) -> Iterator[Quote]:
    """Yield the reason that a route through the code gives, if it is one step from a name in the issue."""
    names, steps = route.values
    assert isinstance(names, tuple) and isinstance(steps, tuple)
    if len(steps) > 1:
        return
    start, quotes = last_name(names[0]), grounds.quotes
    ends = (entity for entity in (grounds.entity, *grounds.entities[1:]) if entity.name == names[-1])
    line = next(map(quotes.line_of, ends), 0)
    for segment, place in quotes.issue.words.get(start.lower(), ()):
        term = segment.terms[place]
        is_said = segment.part in ("title", "prose")  # a script calls much that is not at fault
        if is_said and term.word == start and segment.is_name(place) and quotes.issue.rarity_of_word(start):
            reason = Reason("summary.route", (segment.opening(place, place), words(route)))
            yield Quote(_ROUTE * segment.weight, line, reason, frozenset(keys_of_parts(start)))
            return


def _commit(similar: Reason, quotes: FileQuotes) -> Iterator[Quote]:
    """Yield a past commit as a reason, if its subject resembles the title.

    It must share a rare word, two telling words or a phrase.
    """
    issue, title = quotes.issue, quotes.issue.title
    subject = [term.key for term in terms_in(str(similar.values[1]))]
    shared = issue.title_keys.intersection(subject)
    telling = [key for key in shared if issue.rarity(key)]
    phrases = set(pairwise(subject)).intersection(pairwise(term.key for term in title.terms))
    is_in_phrase = any(key in phrase for key in telling for phrase in phrases)
    if len(telling) > 1 or is_in_phrase or any(map(issue.is_rare, telling)):
        opening = title.opening(*title.shortest_span(shared))
        strength = _COMMIT * sum(issue.rarity(key) ** 0.5 or _COMMON_WORD for key in sorted(shared))
        yield Quote(strength, 0, Reason("summary.commit", (opening, *similar.values)), shared)
