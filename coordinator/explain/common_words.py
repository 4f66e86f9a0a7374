"""Words that are never a reason. They still count in a score."""

from functools import cache

from domain_workers.languages import keywords
from domain_workers.text.tokens import term_keys

# English that any report has, and the words that any program has.
_COMMON = """
able about above actually add added after again allow already also always another anything around async await
bad because before behavior behaviour being below better between bool boolean both break bug call called
cannot case catch cause change char check class closely code com const continue correct could currently def
default description did didn different does doesn don done dont double during each easy either else enum
error even every example except exist expected export fail false feature file final find fine first fix float
following func function get github give good got happen help here how however http https implement import
improve incorrect instead int interface isn issue just know last let like likely line long look made main
make many may maybe method might more most much must need never new next nice nil none now null once one only
other out output over pass please possible print private probably problem provide public raise rather really
reproduce result return right run same see seem self set should show since some something static std still
step str string such support sure take test than thank them then there these they thing think those though
through throw time too true try two type under until up use used using value var version very void want way
well were what when where whether which while why will within without won work would wrong www yet you your
"""


def is_common(name: str) -> bool:
    """Tell whether a name is one common word, or too short to be a word."""
    return len(keys := term_keys(name)) < 2 and common_terms().issuperset(keys)


@cache
def common_terms() -> frozenset[int]:
    """Return the keys of common English and of every language's keywords."""
    plain_keywords = (word for word in keywords() if word.isalpha())
    return frozenset(term_keys(" ".join([_COMMON, *plain_keywords])))
