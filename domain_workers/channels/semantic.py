"""The semantic channel: how close in meaning a few entities are to the issue.

An *encoder* is an ONNX bi-encoder, which turns a text into a vector. A *passage* is an entity's text.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from domain_workers.arrays import Floats
from domain_workers.channels.channel import Activity, Channel, Status
from domain_workers.text.encoder import Encoder
from io_bounded.cache.store import Cache, digest

SIMILARITY = "semantic.similarity"


def similarities(
    encoder: Encoder, issue: Floats, passages: Sequence[str], cache: Cache, threads: int = 1
) -> Floats:
    """Cosines. A vector is cached by its text, so it outlives edits to the rest of its file."""
    keys = [f"{digest(encoder.identity.fingerprint, text)}.vector" for text in passages]
    vectors = cache.load_records(keys, bytes)
    unread = {key: text for key, text in zip(keys, passages, strict=True) if key not in vectors}
    with ThreadPoolExecutor(threads) as pool:
        read = pool.map(encoder.passage_vector, unread.values())
        fresh = {key: vector.tobytes() for key, vector in zip(unread, read, strict=True)}
    cache.store_records(fresh)
    vectors |= fresh
    # Row by row, since the rounding of a matrix product depends on the other rows.
    return np.array([(np.frombuffer(vectors[key], np.float32) * issue).sum() for key in keys], float)


def _status(activity: Activity) -> Status:
    if activity.embedded:
        return "active", f"{activity.encoder} read the {activity.embedded} leading entities"
    return "idle", "no candidate to read" if activity.encoder else "no encoder was given"


CHANNEL = Channel(
    "semantic",
    _status,
    wording={SIMILARITY: "the encoder puts it at place {} for closeness in meaning to the issue".format},
    predicate="resembles the issue in meaning",
    specificity=0.5,
    support=(SIMILARITY,),
    transform="none",  # the fit has seen no encoder
)
