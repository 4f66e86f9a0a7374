"""The library bm25s is the oracle for both scorers."""

import random

import bm25s
import numpy as np
import pytest

from domain_workers.channels import lexical
from domain_workers.channels.phrases import PhraseFinder, query_phrases
from domain_workers.history.index import Corpus
from domain_workers.index.scope import Part, Scope
from domain_workers.index.shard import build_index
from domain_workers.index.words import read_words
from domain_workers.query import Query, Totals
from domain_workers.text.bm25 import K1, B
from domain_workers.text.clues import Clues
from domain_workers.text.tokens import terms_of, words_and_terms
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
def test_sharded_file_scores_equal_one_index(shards):
    texts = documents(shards)
    indexes, totals = [], Totals()
    for first in range(shards):
        files = {f"{n:02}.py": texts[n].encode() for n in range(first, len(texts), shards)}
        entries = [read_words(path, content, Role.SOURCE) for path, content in files.items()]
        indexes.append(build_index(list(files), range(len(files)), entries))
        totals += indexes[-1].totals
    clues = Clues(TITLE)
    terms = lexical.query_terms(clues)
    frequencies = np.zeros((len(terms.keys), 2), np.int64)
    for index in indexes:
        present, counts = index.count_files(terms.keys)
        frequencies[present] += counts
    terms = terms.counted(frequencies)
    query = Query({"terms": terms, "phrases": query_phrases(clues)}, totals=totals)
    scores = {}
    for index in indexes:
        phrases = PhraseFinder(query.keys["phrases"].keys).occurrences(index)
        found = lexical.CHANNEL.score(Scope([Part(index, phrases, np.arange(len(index.paths)))]), query)
        scores |= zip(index.paths, found.files[lexical.TITLE], strict=True)
    assert [scores[path] for path in sorted(scores)] == pytest.approx(oracle(texts), rel=1e-6)


def test_commit_message_scores_equal_one_index():
    texts = [*documents(0), ""]
    terms = lexical.query_terms(Clues(TITLE))
    corpus = Corpus.of([words_and_terms(text.encode())[1].tobytes() for text in texts])
    (scores,) = corpus.bm25(terms.keys, [terms.views[lexical.TITLE]])
    assert scores == pytest.approx(oracle(texts), rel=1e-6)
