"""The library bm25s is the oracle for both scorers."""

import random

import bm25s
import numpy as np
import pytest

from domain_workers.channels import lexical
from domain_workers.channels.phrases import PhraseFinder, query_phrases
from domain_workers.graph.edges import count_files
from domain_workers.history.index import Corpus
from domain_workers.index.scope import Scope
from domain_workers.protocol import Load, Shard, ShardFiles, Source
from domain_workers.query import Query, Totals
from domain_workers.text.bm25 import K1, B
from domain_workers.text.clues import Clues
from domain_workers.text.tokens import term_stream, terms_of
from domain_workers.worker.loading import load_shard
from io_bounded.cache.store import Cache
from io_bounded.snapshot.disk import blob_id
from partitions.roles import Role

WORDS = "cache parser token_stream maxLength retries socket the render queue timeouts lock"
TITLE = "parser timeouts with max_length and a lock, unheard"


def documents(seed):
    rng = random.Random(seed)
    words = WORDS.split()
    return [
        f"def {rng.choice(words)}():\n    " + " ".join(rng.choices(words, k=rng.randrange(40))) + "\n"
        for _ in range(24)
    ]


def oracle(texts):
    index = bm25s.BM25(k1=K1, b=B, method="lucene", dtype="float64")
    index.index([terms_of(text) for text in texts], show_progress=False)
    return index.get_scores(sorted(set(terms_of(TITLE))))


@pytest.mark.parametrize("shards", [1, 2, 7])
def test_sharded_file_scores_equal_one_index(shards, cache_folder):
    texts = documents(shards)
    indexes, totals = [], Totals()
    for first in range(shards):
        files = {f"{n:02}.py": texts[n].encode() for n in range(first, len(texts), shards)}
        blobs = list(map(blob_id, files.values()))
        shard = Shard("", "", str(first), 0, len(files))
        listed = ShardFiles(list(files), blobs, [Role.SOURCE] * len(files), [])
        request = Load(Source("", None, None), shard, listed, False, files)
        index, loaded = load_shard(request, Cache(cache_folder), None)
        indexes.append(index)
        totals += loaded.totals
    clues = Clues(TITLE)
    terms = lexical.query_terms(clues)
    terms = terms.counted(count_files(indexes, terms.keys))
    query = Query({"terms": terms, "phrases": query_phrases(clues)}, totals=totals)
    scores = {}
    for index in indexes:
        phrases = PhraseFinder(query.keys["phrases"].keys).hits(index)
        found = lexical.CHANNEL.score(Scope([(index, phrases, np.arange(len(index.paths)))]), query)
        scores |= zip(index.paths, found.files[lexical.TITLE], strict=True)
    assert [scores[path] for path in sorted(scores)] == pytest.approx(oracle(texts), rel=1e-6)


def test_commit_message_scores_equal_one_index():
    texts = [*documents(0), ""]
    terms = lexical.query_terms(Clues(TITLE))
    corpus = Corpus.of([term_stream(text.encode()).tobytes() for text in texts])
    (scores,) = corpus.bm25(terms.keys, [terms.views[lexical.TITLE]])
    assert scores == pytest.approx(oracle(texts), rel=1e-6)
