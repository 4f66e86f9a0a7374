"""The files that may have a text or a name, by the word index."""

import re
from collections.abc import Callable
from contextlib import suppress

from coordinator.cluster.indexer import Index
from domain_workers.channels.graph import MAX_USES
from domain_workers.index.fields import mention_key
from domain_workers.text.tokens import parts_of, term_keys, words_of
from io_bounded.snapshot.inventory import Unreadable


def files_with(index: Index, text: str) -> list[str]:
    """Return the files that hold all the terms of a text, which every file that has the text does."""
    parts = (part for word in words_of(text) for part in parts_of(word))
    return index.pool.files_holding({key for part in parts for key in term_keys(part)})


def files_spelling(index: Index, name: str, is_wanted: Callable[[str], bool]) -> list[str]:
    """Return the wanted files that may have the name as a whole word."""
    paths = list(filter(is_wanted, index.pool.files_holding(set(map(mention_key, words_of(name))) - {0})))
    if len(paths) <= MAX_USES or not (name.isascii() and name.isidentifier()):
        return paths
    # A term ignores case and endings, and a stop word has none. Reading is far quicker than parsing.
    spelling = name.encode()
    whole_word = re.compile(rb"%b(?<!\w%b)(?!\w)" % (spelling, spelling))  # a literal start is quick to find
    found = []
    for path in paths:
        with suppress(Unreadable):  # it was edited since the snapshot
            if whole_word.search(index.plan.snapshot.read(path)):
                found.append(path)
    return found
