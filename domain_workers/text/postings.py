"""A posting says how often a document, such as an entity or a commit, holds a key."""

import numpy as np

from domain_workers.arrays import Ints, run_lengths, run_starts, spans
from domain_workers.text.tokens import Keys

# A posting is one integer, so that sorting postings is one fast sort: key | document | count.
COUNT_BITS = 12
DOCUMENT_BITS = 21
KEY_SHIFT = DOCUMENT_BITS + COUNT_BITS
MAX_COUNT = (1 << COUNT_BITS) - 1


def count_postings(keys: Keys, documents: Ints) -> Ints:
    """Return one sorted posting for each distinct pair of a key and a document."""
    pairs = keys.astype(np.uint64) << KEY_SHIFT | documents.astype(np.uint64) << COUNT_BITS
    pairs.sort()
    firsts = run_starts(pairs)
    counts = np.minimum(run_lengths(firsts, len(pairs)), MAX_COUNT)
    postings: Ints = pairs.take(firsts) | counts.astype(np.uint64)
    return postings


def count_keys(keys: Keys) -> Ints:
    """Return the postings of a single document, number 0. Its keys are sorted in place."""
    keys.sort()
    firsts = run_starts(keys)
    counts = np.minimum(run_lengths(firsts, len(keys)), MAX_COUNT)
    postings: Ints = keys.take(firsts).astype(np.uint64) << KEY_SHIFT | counts.view(np.uint64)
    return postings


def documents_of(postings: Ints) -> Ints:
    documents: Ints = postings.view(np.int64) >> COUNT_BITS & ((1 << DOCUMENT_BITS) - 1)
    return documents


def lookup_postings(postings: Ints, keys: Ints) -> tuple[Ints, Ints, Ints]:
    """Return each of the sorted postings that has one of `keys`, as that key's place, document and count."""
    lowest = keys.astype(np.uint64) << KEY_SHIFT
    starts = postings.searchsorted(lowest)
    sizes = postings.searchsorted(lowest | ((1 << KEY_SHIFT) - 1), side="right") - starts
    found = postings.take(spans(starts, sizes))
    return np.arange(len(keys)).repeat(sizes), documents_of(found), found.view(np.int64) & MAX_COUNT
