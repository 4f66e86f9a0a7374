"""How an issue has the name of a definition or a file: as it is, or as words of its title."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coordinator.explain.issue_text import IssueText, Sighting
from coordinator.explain.terms import keys_of_parts

_QUALIFIED = 4.0  # the worth of `Cart.total`, which is the most that a name can have
_IN_WORDS = 2.0  # the most that "the cart's total" can have
_BY_TEST = 2.0  # the worth of `TestCartTotal` for `CartTotal`
_AS_QUALIFIER = 0.5  # a factor: in `Cart.total`, the member says more than the type does
_OF_FILE = 0.4  # the least rarity of a word in a file's name, however many files use that word
_MEMBER = re.compile(r"(?:\.|::|#)\w")
_QUALIFIER = re.compile(r"(\w+)(?:\.|::|#|->)$")


class Naming(NamedTuple):
    strength: float
    opening: str  # of the reason, which quotes the issue
    terms: frozenset[int]


def namings(issue: IssueText, name: str, owner: str = "", is_file: bool = False) -> Iterator[Naming]:
    keys = frozenset(keys_of_parts(name))
    for sighting in issue.words.get(name.lower(), ()):
        segment, place = sighting
        if worth := _worth(issue, sighting, name, owner):
            terms = keys.union(
                keys_of_parts(segment.terms[place].word), keys_of_parts(owner) * (worth == _QUALIFIED)
            )
            if _MEMBER.match(segment.text, segment.terms[place].end) and not is_file:
                worth *= _AS_QUALIFIER
            yield Naming(segment.weight * worth, segment.opening(place, place), terms)
    for segment, place in issue.tested.get(name.lower(), ()):
        yield Naming(segment.weight * _BY_TEST, segment.opening(place, place), keys)
    if shared := keys & issue.title_keys:
        telling = [key for key in sorted(shared) if issue.rarity(key)]
        if is_file:
            is_enough = keys == shared or bool(telling)
        else:  # a file has one name but many definitions, and some of those match by chance
            is_enough = len(telling) > 1 or any(map(issue.is_rare, telling))
            is_enough &= keys == shared or issue.is_title_phrase(shared)
        if is_enough:
            counted = telling or sorted(shared)
            worth = sum(max(issue.rarity(key), _OF_FILE * is_file) ** 0.5 for key in counted)
            worth *= (len(shared) / len(keys)) ** 0.5
            opening = issue.title.opening(*issue.title.shortest_span(shared))
            yield Naming(min(worth, _IN_WORDS), opening, shared)


def _worth(issue: IssueText, sighting: Sighting, name: str, owner: str) -> float:
    """Return how much it says that a word of the issue is spelled like the name."""
    segment, place = sighting
    term = segment.terms[place]
    found = _QUALIFIER.search(segment.text[max(term.start - 80, 0) : term.start])
    qualifier = found[1] if found and owner else ""
    if qualifier and qualifier.lower() == owner.lower():
        return _QUALIFIED * (term.word == name)
    rarity = issue.rarity_of_word(term.word)
    if qualifier[:1].isupper() or not rarity:  # another type's member, or a common word
        return 0.0
    if term.parts > 1:
        return (2 + rarity) * (1 if term.word == name else 0.8)
    if term.word != name or not segment.is_name(place):
        return 0.0
    # Many types have a member of one plain word, and the issue may mean another's.
    return (0.5 if owner or (found and name.islower()) else 1.2) + 1.5 * rarity
