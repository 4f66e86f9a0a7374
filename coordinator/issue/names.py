"""What a name looks like, in any of the supported languages, and one sighting of it in an issue."""

from typing import NamedTuple

from coordinator.issue.patterns import lazy

Parts = tuple[str, ...]

MOST_PARTS = 12  # more than a deep Java package has; bounds the pattern's work
IDENTIFIER = r"[A-Za-z_]\w{0,79}+"
# Accented letters belong to the word; other scripts touch identifiers without a space.
CHAIN = rf"(?<![\wÀ-ɏ]){IDENTIFIER}(?:(?:\.|::|#|->){IDENTIFIER}){{0,{MOST_PARTS - 1}}}+(?![\wÀ-ɏ])"
_SEPARATOR = lazy(r"\.|::|#|->")
_COMPOUND = lazy(r"[A-Za-z\d]_|_[A-Za-z]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")


class Sighting(NamedTuple):
    parts: Parts
    called: bool = False
    in_code: bool = False


def parts_of(chain: str) -> Parts:
    return tuple(part for part in _SEPARATOR.split(chain) if part != "prototype") or (chain,)


def is_compound(word: str) -> bool:
    """Whether it is spelled as only code spells words: in snake case or camel case."""
    return bool(_COMPOUND.search(word))
