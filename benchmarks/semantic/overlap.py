"""Overlap: what word matching alone makes of each issue and passage of a batch.

A query has that evidence already. So the trainer adds it to the logits, and the network learns the rest.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float32]

_STEM_LETTERS = 6
_SAMPLE = 3000  # passages, which is enough to tell common words from rare ones


def _stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS].rstrip("s") for word in text.split() if len(word) > 1}


class Overlap:
    def __init__(self, passages: Sequence[str]) -> None:
        """Words are weighed by how rare they are in these."""
        sample = passages[:: max(1, len(passages) // _SAMPLE)]
        self._holders = Counter(stem for passage in sample for stem in _stems(passage))
        self._sampled = len(sample)

    def features(self, issues: Sequence[str], passages: Sequence[str]) -> Table:
        """[issue, passage, feature]: the title and the whole against each part of a gist, then its length."""
        words = sorted(set().union(*map(_stems, issues)))
        rarity = np.log((self._sampled + 1) / (np.array([self._holders[word] for word in words]) + 1))

        def holds(texts: Sequence[str]) -> tuple[Table, Table]:
            """[text, word], and how many words each text has in all."""
            stems = list(map(_stems, texts))
            held = np.array([[word in own for word in words] for own in stems], np.float32)
            return held, np.array(list(map(len, stems)), np.float32)

        titles = [issue.partition("\n")[0] for issue in issues]
        asked = [holds(texts)[0] * rarity for texts in (titles, issues)]
        places, names, bodies = map(holds, zip(*(passage.split(":") for passage in passages), strict=True))
        parts = (places, names, bodies, holds(passages))
        scores = [weights @ held.T / np.sqrt(sizes + 3) for weights in asked for held, sizes in parts]
        shares = [score / (score.max(axis=1, keepdims=True) + 1) for score in scores]
        lengths = np.broadcast_to(np.log1p(bodies[1]), shares[0].shape)
        return np.stack([*shares, lengths], axis=-1, dtype=np.float32)
