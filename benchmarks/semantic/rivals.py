"""A rival is a hard negative: a function that the lexical channel ranks high for a fix that left it alone.

Indexing the parent of every fix would take days. So the functions mined from a repository stand in for its
snapshots, and are scored with the channel's own terms, weights and BM25.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from benchmarks.semantic.pairs import Function
from domain_workers.arrays import Floats
from domain_workers.channels.bm25 import rarity, saturation
from domain_workers.channels.lexical import MAIN, term_probes
from domain_workers.clues import Clues
from domain_workers.tokens import term_stream


def lexical_scores(issues: Sequence[Clues], functions: Sequence[Function]) -> Iterator[Floats]:
    """For each issue, the score of every function."""
    streams = [term_stream(f"{found.path} {found.name} {found.body}".encode()) for found in functions]
    lengths = np.array(list(map(len, streams)))
    keys, terms = np.unique(np.concatenate(streams), return_inverse=True)
    holders = np.arange(len(functions)).repeat(lengths)
    postings = sparse.csr_array((np.ones(len(terms)), (terms, holders)), (len(keys), len(functions)))
    postings.data = saturation(postings.data, postings.indices, lengths, float(lengths.mean()))
    rare = rarity(np.diff(postings.indptr), len(functions))
    for clues in issues:
        probes = term_probes(clues)
        _, asked, held = np.intersect1d(probes.keys, keys, assume_unique=True, return_indices=True)
        yield (probes.views[MAIN][asked] * rare[held]) @ postings[held]
