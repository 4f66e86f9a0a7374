"""The search: workers run every channel's retrievals on the word index, and their tops are merged."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from coordinator.cluster.indexer import Index
from coordinator.settings import Question
from domain_workers.arrays import Floats
from domain_workers.channels import by_specificity
from domain_workers.channels.lexical import BEST_FILES, MAIN
from domain_workers.protocol import Candidate, Search
from domain_workers.query import Query, Retrieval
from domain_workers.worker.scoring import leading
from partitions.config import matcher
from partitions.roles import Role

Tops = dict[Retrieval, list[Candidate]]

_UNSEARCHED = 0.1  # the relevance of a file in a domain that routing passed over


class Retrieved(NamedTuple):
    tops: Tops
    relevance: Floats  # [file of the plan]: how well it matches the words, from 0 to 1


def retrieve(index: Index, query: Query, question: Question) -> Retrieved:
    retrievals = asked = [retrieval for channel in by_specificity() for retrieval in channel.retrievals]
    if question.rank_tests:
        asked = [r._replace(roles=(*r.roles, Role.TEST)) if Role.SOURCE in r.roles else r for r in asked]
    allowed = list(filter(eligibility(index, question), index.pool.paths())) if question.has_globs else None
    lean = query.limited_to({MAIN, *(retrieval.feature for retrieval in asked)}).without_labels()
    answered = index.pool.ask_shards(query.shards, lambda shards: Search(lean, shards, asked, allowed))
    replies = [reply for _, reply in answered]
    tops = {
        retrieval: leading((found for reply in replies for found in reply.tops[place]), retrieval.limit)
        for place, retrieval in enumerate(retrievals)
    }
    highest = next((found.score for found in tops[BEST_FILES]), 1.0)
    relevance = np.full(len(index.plan.table.paths), _UNSEARCHED, np.float32)
    for shards, reply in answered:
        for name in shards:
            files = index.plan.numbers_in(index.plan.shard_named(name))
            relevance[files] = np.minimum(reply.relevance.get(name, 0.0) / highest, 1)
    return Retrieved(tops, relevance)


def eligibility(index: Index, question: Question, with_tests: bool = False) -> Callable[[str], bool]:
    """Return a test of whether a file may be a candidate."""
    is_included, is_excluded = matcher(question.include), matcher(question.exclude)
    return lambda path: (
        index.pool.has(path)
        and (with_tests or question.rank_tests or index.plan.role_of(path) is not Role.TEST)
        and (not question.include or is_included(path))
        and not is_excluded(path)
    )
