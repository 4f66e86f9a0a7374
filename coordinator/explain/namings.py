"""How an issue has the name of a definition or a file: as it is, or as words of its title."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coordinator.explain.common_words import common_terms
from coordinator.explain.excerpts import keys_of_parts
from coordinator.explain.issue_text import IssueText, Sighting

_QUALIFIED = 4.0  # the worth of `Cart.total`, which is the most that a name can have
_IN_WORDS = 2.0  # the most that "the cart's total" can have
_UNCOMMON = 0.3  # the rarity that a name of one word needs
_OF_FILE = 0.4  # the least rarity of a word in a file's name, however many files use that word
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
            yield Naming(segment.weight * worth, segment.opening(place, place), terms)
    if shared := keys & issue.title_keys:
        telling = [key for key in sorted(shared) if issue.rarity(key)]
        # One word is enough only if the name has no other that tells anything.
        is_all = bool(telling) and keys - shared <= common_terms()
        if len(telling) > 1 or (is_all and (is_file or issue.rarity(telling[0]) >= _UNCOMMON)):
            worth = sum(max(issue.rarity(key), _OF_FILE * is_file) ** 0.5 for key in telling)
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
