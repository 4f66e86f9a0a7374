"""A posting says how often a document, such as an entity or a commit, holds a key."""

import numpy as np

from domain_workers.arrays import Ints, run_lengths, run_starts
from domain_workers.text.tokens import Keys

# A posting is one integer, so that sorting postings is one fast sort: key | document | count.
COUNT_BITS = 12
DOCUMENT_BITS = 21
KEY_SHIFT = DOCUMENT_BITS + COUNT_BITS
MAX_COUNT = (1 << COUNT_BITS) - 1


def count_postings(keys: Keys, documents: Ints) -> Ints:
    """One sorted posting for each distinct pair of a key and a document."""
    pairs = keys.astype(np.uint64) << KEY_SHIFT | documents.astype(np.uint64) << COUNT_BITS
    pairs.sort()
    firsts = run_starts(pairs)
    counts = np.minimum(run_lengths(firsts, len(pairs)), MAX_COUNT)
    postings: Ints = pairs.take(firsts) | counts.astype(np.uint64)
    return postings
