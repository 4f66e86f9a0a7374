"""Which shared words are worth showing to a reader. They all count in a score, whether shown or not."""

from collections.abc import Iterable
from functools import cache

from domain_workers.text.tokens import loosely, parts_of, term_keys

_TOLD = 3
# English that any report has, and the keywords that any code has.
_PLAIN = """
about above actually added after again already also always another anything around because before behavior
behaviour being below between both break bug call called cannot case catch change check class code com const
continue correct could currently def default description did didn different does doesn done dont during each
either else error even every example except expected fail false final fine first fix following func function
get github give happen here how however http https import instead isn issue just know last let like line
look made make many may maybe might more most much must need never new next nil none now null once one only
other output over pass please possible print private problem public raise rather really reproduce result
return right run same see seem self set should show since some something static still step string such sure
take test than thank them then there these they thing think those though through throw time too true try two
type under until use used using value var version very void want way well were what when where whether which
while why will within without work would wrong www yet you your
"""


@cache
def _plain_keys() -> frozenset[int]:
    return frozenset(term_keys(_PLAIN))


def worth_telling(words: Iterable[str]) -> tuple[str, ...]:
    """In the order given, without plain words, and without the parts of a compound that is among them."""
    kept = [
        word
        for word in dict.fromkeys(words)
        if (len(word) > 2 or not word.islower()) and not word.isdigit()
        if len(parts_of(word)) > 1 or not _plain_keys().issuperset(term_keys(word))
    ]
    inner = {key for word in kept if len(parts_of(word)) > 1 for key in term_keys(" ".join(parts_of(word)))}
    whole = (word for word in kept if len(parts_of(word)) > 1 or not inner.issuperset(term_keys(word)))
    return tuple({loosely(word): word for word in whole}.values())[:_TOLD]
