"""The pool: the files that words, pointers and the history suggest, before any of them is parsed."""

from itertools import islice
from typing import NamedTuple

from coordinator.cluster.indexer import Index
from coordinator.retrieval.citations import cited_commits
from coordinator.retrieval.search import Tops, eligibility
from coordinator.settings import Question
from domain_workers.arrays import Mask
from domain_workers.channels import declarations, graph, history
from domain_workers.channels.history import PastCommits
from domain_workers.channels.lexical import BEST_FILES, TERMS
from domain_workers.query import Query
from domain_workers.reasons import channel_of
from domain_workers.text.clues import Clues
from partitions.roles import Role

# Each source adds about as many files as a retrieval does.
_COMPANIONS, _LEADERS_FOR_COMPANIONS = 10, 3
_SUSPECTED = 10  # files that changed after the last good revision
_REFERENCED = 100  # files that the issue points at; a list of more is no pointer
_TESTS = 3  # a failing run may name hundreds
_HISTORY_LEADERS = 200  # of which tests and files that are gone cannot be candidates


class Pool(NamedTuple):
    paths: list[str]  # the candidates, sorted
    unasked_tests: list[str]  # those of them that are tests, though the question asks for none
    witnesses: list[str]  # tests that match the issue, and are outlined only for what they point at


def past_commits(
    index: Index, query: Query, clues: Clues, question: Question, suspected: Mask | None
) -> PastCommits | None:
    """Match the history, with the query before its statistics drop the terms that no file holds."""
    if isinstance(index.history, str):
        return None
    cited = cited_commits(index.history, question.issue, clues) if question.has_issue else None
    return PastCommits(index.history, query.keys[TERMS], question.hidden_commits, suspected, cited)


def choose_pool(index: Index, query: Query, question: Question, tops: Tops, past: PastCommits | None) -> Pool:
    is_eligible = eligibility(index, question)
    usable = (top for retrieval, top in tops.items() if channel_of(retrieval.feature) not in query.without)
    paths = [candidate.path for top in usable for candidate in top]
    referenced = sorted(query.references, key=lambda reference: (-reference.weight, reference.path))
    paths += islice(dict.fromkeys(reference.path for reference in referenced), _REFERENCED)
    if past is not None:
        leaders = [candidate.path for candidate in tops[BEST_FILES][:_LEADERS_FOR_COMPANIONS]]
        paths += islice(filter(is_eligible, past.companions(leaders)), _COMPANIONS)
        paths += islice(filter(is_eligible, past.suspected_files(_HISTORY_LEADERS)), _SUSPECTED)
        for feature, limit in history.RETRIEVED.items():
            # Recent activity says nothing about this issue, so it only adds to what something else found.
            if feature != history.RECENT or any(map(is_eligible, paths)):
                paths += islice(filter(is_eligible, past.leaders(feature, _HISTORY_LEADERS)), limit)
    tests = [] if question.rank_tests else _tests_pointed_at(index, query, question)
    witnesses = [candidate.path for candidate in tops[graph.TEST_FILES] + tops[graph.TEST_PATHS]]
    return Pool(sorted({*filter(is_eligible, set(paths)), *tests}), tests, witnesses)


def _tests_pointed_at(index: Index, query: Query, question: Question) -> list[str]:
    """A role is a guess from the path, so a file that the issue names or a frame reaches is never lost."""
    pointing = [found for found in query.references if declarations()[found.feature].points_at_place]
    pointing.sort(key=lambda found: (-found.weight, found.path))
    is_eligible = eligibility(index, question, with_tests=True)
    paths = dict.fromkeys(found.path for found in pointing if is_eligible(found.path))
    return [path for path in paths if index.plan.role_of(path) is Role.TEST][:_TESTS]
