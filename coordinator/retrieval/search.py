"""The search: workers run every channel's retrievals, and their tops are merged."""

from collections.abc import Callable
from typing import NamedTuple

from coordinator.cluster.indexer import Index
from coordinator.retrieval.code_graph import CodeGraph
from coordinator.settings import Question
from domain_workers.channels import by_specificity
from domain_workers.channels.lexical import MAIN
from domain_workers.protocol import Candidate, Search
from domain_workers.query import Query, Retrieval
from domain_workers.worker import leading
from partitions.config import matcher
from partitions.roles import Role

Tops = dict[Retrieval, list[Candidate]]


class Retrieved(NamedTuple):
    tops: Tops
    code: CodeGraph  # of the searched domains, with each entity's relevance


def retrieve(index: Index, query: Query, question: Question) -> Retrieved:
    retrievals = asked = [retrieval for channel in by_specificity() for retrieval in channel.retrievals]
    if question.rank_tests:
        asked = [r._replace(roles=(*r.roles, Role.TEST)) if Role.SOURCE in r.roles else r for r in asked]
    allowed = list(filter(eligibility(index, question), index.pool.paths())) if question.has_globs else None
    lean = query.limited_to({MAIN, *(retrieval.feature for retrieval in asked)}).without_labels()
    replies = [
        r for _, r in index.pool.ask_shards(query.shards, lambda own: Search(lean, own, asked, allowed))
    ]
    tops = {
        retrieval: leading((found for reply in replies for found in reply.tops[place]), retrieval.limit)
        for place, retrieval in enumerate(retrievals)
    }
    relevance = {name: scores for reply in replies for name, scores in reply.relevance.items()}
    return Retrieved(tops, CodeGraph(index.pool, query.shards, relevance))


def eligibility(index: Index, question: Question, with_tests: bool = False) -> Callable[[str], bool]:
    """Whether a file may be a candidate."""
    is_included, is_excluded = matcher(question.include), matcher(question.exclude)
    return lambda path: (
        index.pool.has(path)
        and (with_tests or question.rank_tests or index.plan.role_of(path) is not Role.TEST)
        and (not question.include or is_included(path))
        and not is_excluded(path)
    )
