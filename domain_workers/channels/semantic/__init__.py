"""The semantic channel: how close the texts of a few entities are to the issue, by the user's encoder.

An *encoder* is an ONNX bi-encoder, which turns a text into a vector. A *passage* is an entity's text.
"""

from collections.abc import Sequence

import numpy as np

from domain_workers.arrays import Floats
from domain_workers.channels.semantic.encoder import Encoder
from io_bounded.cache import Cache, digest

SIMILARITY = "semantic.similarity"


def similarities(encoder: Encoder, issue: Floats, passages: Sequence[str], cache: Cache) -> Floats:
    """Cosines. A vector is cached by its passage, so it outlives edits to the rest of its file."""
    keys = [f"{digest(encoder.identity.fingerprint, passage)}.vector" for passage in passages]
    vectors = cache.load_records(keys, bytes)
    fresh = {
        key: encoder.passage_vector(passage).tobytes()
        for key, passage in zip(keys, passages, strict=True)
        if key not in vectors
    }
    cache.store_records(fresh)
    vectors |= fresh
    # Row by row, since the rounding of a matrix product depends on the other rows.
    return np.array([(np.frombuffer(vectors[key], np.float32) * issue).sum() for key in keys], float)
