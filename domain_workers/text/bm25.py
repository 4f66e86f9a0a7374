"""BM25 as Lucene defines it, in two halves, so that the statistics can come from all shards at once."""

import numpy as np

from domain_workers.arrays import Floats, Ints

K1, B = 1.2, 0.75  # Lucene's defaults


def idf(frequencies: Ints, documents: int) -> Floats:
    weights: Floats = np.log1p((documents - frequencies + 0.5) / (frequencies + 0.5))
    return weights


def saturation(counts: Ints, places: Ints, lengths: Ints, mean_length: float) -> Floats:
    """For each hit, the part of its term's weight that its count earns in a document of that length."""
    is_sparse = len(places) < len(lengths)
    damping = K1 * (1 - B + B * (lengths[places] if is_sparse else lengths) / (mean_length or 1))
    earned: Floats = counts / (counts + (damping if is_sparse else damping.take(places)))
    return earned
