"""A gist is a text boiled down to plain words, so that a small encoder learns much from a few tokens.

Identifiers are split, and punctuation, numbers and the repeats in code are dropped.
"""

import re
from collections import Counter
from functools import lru_cache
from itertools import chain
from pathlib import PurePosixPath

from domain_workers.clues import Clues
from domain_workers.tokens import STOP_WORDS, parts_of

_PATH_PARTS = 4
_OPENING_WORDS = 20  # about a signature and the first sentence of its documentation
_BODY_WORDS = 80
_TITLE_WORDS = 32
_PROSE_WORDS = 80
_CODE_WORDS = 48
_CHARACTERS = 4000  # of each part of a text

_IDENTIFIER = re.compile(r"\b\w{2,80}\b")
_KEYWORDS = """
args class const elif else err false func function import kwargs let nil none null param public return returns
static true var void
"""
_FILLERS = STOP_WORDS.union(_KEYWORDS.split())


def entity_gist(path: str, name: str, body: str) -> str:
    """Its place, its name, how it opens, and then the words that it uses most."""
    *folders, file = path.split("/")[-_PATH_PARTS:]
    place, title = _words(" ".join([*folders, PurePosixPath(file).stem])), _words(name)
    counts = Counter(word for word in _words(body) if word not in _FILLERS and word not in title)
    opening = list(counts)[:_OPENING_WORDS]
    frequent = [word for word, _ in counts.most_common() if word not in opening]
    return " ".join([*place, ":", *title, ":", *[*opening, *frequent][:_BODY_WORDS]])


def issue_gist(clues: Clues) -> str:
    """One line for each part. Code only adds the words that the others lack."""
    heading, story = _words(clues.title)[:_TITLE_WORDS], _words(clues.prose)[:_PROSE_WORDS]
    said = _FILLERS.union(heading, story)
    code = _words(f"{clues.code}\n{clues.output}")
    shown = [word for word in dict.fromkeys(code) if word not in said][:_CODE_WORDS]
    return " .\n".join(map(" ".join, (heading, story, shown)))


def _words(text: str) -> list[str]:
    return list(chain.from_iterable(map(_parts, _IDENTIFIER.findall(text[:_CHARACTERS]))))


@lru_cache(maxsize=1 << 16)
def _parts(identifier: str) -> tuple[str, ...]:
    return tuple(part for part in parts_of(identifier) if len(part) > 1 and not part.isdigit())
