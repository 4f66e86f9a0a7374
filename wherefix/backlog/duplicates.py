"""Possible duplicates: pairs of issues that use the same rare words and point at the same files.

The limits were chosen on the backlogs of three projects. The manual gives the result on a fourth.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coordinator.result import FileCandidate
from domain_workers.arrays import Floats, Ints
from domain_workers.text.clues import Clues
from domain_workers.text.tokens import key_of, terms_of

_PASTED_WEIGHT = 0.4  # of a term in code or output, much of which any report would have
_MOST_TERMS = 400  # of an issue; a pasted log must not drown its description
_MOST_FILES = 10  # of an answer; the later ones hold too little of its probability to matter
_IMAGINED_ISSUES = 20  # added to the idf's count, or in a tiny backlog no shared word would be rare
_POSTINGS_READ = 1000  # for each issue, which keeps the time linear in the size of the backlog
_NEIGHBOURS = 16  # for each issue, the others that it is compared with in full
_RUNNERS_UP = 3
_LEAST_LEAD = 0.08  # in likeness, of a pair over the runners-up of its two issues
_SAME = 0.7  # the likeness from which a pair needs no lead: a fault that is reported ten times has none


class Profile(NamedTuple):
    """What an issue is compared by."""

    terms: Ints  # sorted keys
    weights: Floats  # one for each term
    files: dict[str, float]  # a unit vector


def profile_of(clues: Clues, files: Sequence[FileCandidate]) -> Profile:
    """Return what an issue is compared with others by: its terms and its likely files.

    A term counts once however often it is repeated, and numbers do not count: most are versions.
    """
    parts = [(text, 1.0) for text in (clues.headline, *clues.messages[:3], clues.prose)]
    parts += [(clues.code, _PASTED_WEIGHT), (clues.output, _PASTED_WEIGHT)]
    weights: dict[int, float] = {}
    for text, weight in parts:
        for term in terms_of(text):
            if len(weights) < _MOST_TERMS and not term[0].isdigit():
                weights.setdefault(key_of(term), weight)
    terms = sorted(weights)
    # The square roots let the later files count too. Two issues that match nothing agree on the place.
    roots = {file.path: math.sqrt(file.score) for file in files[:_MOST_FILES] if file.score} or {"": 1.0}
    length = math.hypot(*roots.values())
    return Profile(
        np.array(terms, np.int64),
        np.array([weights[term] for term in terms], float),
        {path: root / length for path, root in roots.items()},
    )


def likely_pairs(profiles: Sequence[Profile]) -> list[tuple[int, int]]:
    """Return pairs of positions in `profiles`, the likeliest first.

    An issue is paired with the one that is most like it, if that one stands out from the runners-up. So ten
    requests about one busy class, which are all somewhat alike, give no pairs.
    """
    if len(profiles) < 2:
        return []
    index = _TermIndex(profiles)
    ranked = [_ranked_neighbours(index, issue) for issue in range(len(profiles))]
    runners_up = [[likeness for likeness, _ in neighbours[1:]] for neighbours in ranked]
    background = [sum(likenesses) / _RUNNERS_UP for likenesses in runners_up]
    leads: dict[tuple[int, int], float] = {}
    for issue, neighbours in enumerate(ranked):
        for likeness, other in neighbours[:1]:
            lead = likeness - (background[issue] + background[other]) / 2
            if lead >= _LEAST_LEAD or likeness >= _SAME:
                leads[min(issue, other), max(issue, other)] = lead
    return sorted(leads, key=lambda pair: (-leads[pair], pair))


class _TermIndex:
    """The issues' tf-idf vectors, of length 1, and for each term the issues that have it."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        keys = np.concatenate([profile.terms for profile in profiles])
        _, terms, self._frequencies = np.unique(keys, return_inverse=True, return_counts=True)
        idf = np.log((len(profiles) + _IMAGINED_ISSUES) / self._frequencies)
        sizes = [len(profile.terms) for profile in profiles]
        self.profiles = []
        for profile, own_terms in zip(profiles, np.split(terms, np.cumsum(sizes)[:-1]), strict=True):
            weights = profile.weights * idf[own_terms]
            self.profiles.append(Profile(own_terms, weights / (np.linalg.norm(weights) or 1), profile.files))
        by_term = np.argsort(terms, kind="stable")
        self._issues = np.repeat(np.arange(len(profiles)), sizes)[by_term]
        self._weights = np.concatenate([profile.weights for profile in self.profiles])[by_term]
        self._starts = np.cumsum(self._frequencies) - self._frequencies

    def neighbours(self, issue: int) -> list[int]:
        """Return the issues that share the most of this one's rarest terms."""
        terms, weights, _ = self.profiles[issue]
        rarest_first = np.argsort(self._frequencies[terms], kind="stable")
        terms, weights = terms[rarest_first], weights[rarest_first]
        # How many postings each term gets to read, until the budget is spent.
        ends = np.cumsum(self._frequencies[terms]).clip(max=_POSTINGS_READ)
        counts = np.diff(ends, prepend=0)
        postings = np.repeat(self._starts[terms] - (ends - counts), counts) + np.arange(counts.sum())
        others, slots = np.unique(self._issues[postings], return_inverse=True)
        shared = np.bincount(slots, self._weights[postings] * np.repeat(weights, counts))
        nearest = others[np.argsort(-shared, kind="stable")[: _NEIGHBOURS + 1]].tolist()
        return [other for other in nearest if other != issue]


def _ranked_neighbours(index: _TermIndex, issue: int) -> list[tuple[float, int]]:
    """Return the likeness and the position of the issues most like this one, the likest first."""
    own = index.profiles[issue]
    scored = [(_likeness(own, index.profiles[other]), other) for other in index.neighbours(issue)]
    return sorted(scored, key=lambda neighbour: (-neighbour[0], neighbour[1]))[: 1 + _RUNNERS_UP]


def _likeness(one: Profile, other: Profile) -> float:
    """Return the product of two cosines, so that neither the texts nor the places suffice alone."""
    _, mine, theirs = np.intersect1d(one.terms, other.terms, assume_unique=True, return_indices=True)
    of_texts = float(one.weights[mine] @ other.weights[theirs])
    of_places = sum(share * other.files.get(path, 0.0) for path, share in one.files.items())
    return of_texts * of_places
