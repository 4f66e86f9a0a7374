"""The candidates: the retrievals' tops, and what the graph, the tests and the history lead to from them."""

from collections import defaultdict
from itertools import islice
from typing import NamedTuple

from coordinator.cluster.indexer import Index
from coordinator.retrieval.bridges import Bridges, find_bridges
from coordinator.retrieval.citations import cited_commits
from coordinator.retrieval.code_graph import CodeGraph
from coordinator.retrieval.inspector import Inspector
from coordinator.retrieval.path_features import PathRow, path_rows
from coordinator.retrieval.search import Retrieved, Tops, eligibility
from coordinator.settings import Question
from domain_workers.arrays import Mask
from domain_workers.channels import graph, history, trace
from domain_workers.channels.history import PastCommits
from domain_workers.channels.lexical import BEST_ENTITIES, TERMS
from domain_workers.languages.outline import last_name
from domain_workers.protocol import EntityId
from domain_workers.query import Query
from domain_workers.reasons import channel_of
from domain_workers.text.clues import Clues
from domain_workers.text.tokens import key_of
from partitions.roles import Role

# Each source adds about as many files as a retrieval does; chosen on `dev`.
_GRAPH_FILES, _COMPANIONS, _LEADERS_FOR_COMPANIONS = 15, 10, 3
_SUSPECTED = 10  # files that changed after the last good revision
_TESTS = 3  # a failing run may name hundreds
_HISTORY_LEADERS = 200  # of which tests and files that are gone cannot be candidates


class Candidates(NamedTuple):
    """With how they were reached, which their features and reasons draw on."""

    paths: list[str]  # sorted
    unasked_tests: list[str]  # those of them that are tests, though the question asks for none
    code: CodeGraph
    expansion: graph.Expansion
    bridges: Bridges
    past: PastCommits | None
    inspector: Inspector
    path_row: PathRow


def past_commits(
    index: Index, query: Query, clues: Clues, question: Question, suspected: Mask | None
) -> PastCommits | None:
    """Takes the query before its statistics, which drop the terms that only commit messages hold."""
    if isinstance(index.history, str):
        return None
    cited = cited_commits(index.history, question.issue, clues) if question.has_issue else None
    return PastCommits(index.history, query.keys[TERMS], question.hidden_commits, suspected, cited)


def expand(
    index: Index,
    query: Query,
    clues: Clues,
    question: Question,
    retrieved: Retrieved,
    past: PastCommits | None,
) -> Candidates:
    (tops, code), best = retrieved, retrieved.tops[BEST_ENTITIES]
    usable = {r: top for r, top in tops.items() if channel_of(r.feature) not in query.without}
    walks = graph.CHANNEL.name not in query.without
    symptoms = _symptoms(usable) if walks else {}
    expansion = graph.walk(code.edges, symptoms, best[0].score if best else 1.0)
    bridges = find_bridges(tops, index, code)
    if past is not None:
        past.follow_functions("history.with_symptoms", _by_name(symptoms, code))
        past.follow_functions("history.with_test_functions", _by_name(bridges.test_entities, code))

    reach, is_eligible = expansion.scores[graph.REACH], eligibility(index, question)
    paths = [candidate.id.path for top in usable.values() for candidate in top]
    paths += [reference.path for reference in query.references]
    paths += islice(dict.fromkeys(e.path for e in sorted(reach, key=lambda e: (-reach[e], e))), _GRAPH_FILES)
    paths += bridges.leaders(past) if walks else []
    if past is not None:
        leaders = list(dict.fromkeys(candidate.id.path for candidate in best))[:_LEADERS_FOR_COMPANIONS]
        paths += islice(filter(is_eligible, past.companions(leaders)), _COMPANIONS)
        paths += islice(filter(is_eligible, past.suspected_files(_HISTORY_LEADERS)), _SUSPECTED)
        for feature, limit in history.RETRIEVED.items():
            # Recent activity says nothing about this issue, so it only adds to what something else found.
            if feature != "history.year" or any(map(is_eligible, paths)):
                paths += islice(filter(is_eligible, past.leaders(feature, _HISTORY_LEADERS)), limit)
    tests = [] if question.rank_tests else _tests_pointed_at(index, query, question)
    paths = sorted({*filter(is_eligible, paths), *tests})
    rows = path_rows(query, clues, index.plan.table)
    return Candidates(paths, tests, code, expansion, bridges, past, Inspector(index.pool, query, code), rows)


def _tests_pointed_at(index: Index, query: Query, question: Question) -> list[str]:
    """A role is a guess from the path, so a file that the issue names or a frame reaches is never lost."""
    pointing = [found for found in query.references if found.feature in (trace.DEPTH, "symbol.path")]
    pointing.sort(key=lambda found: (-found.weight, found.path))
    is_eligible = eligibility(index, question, with_tests=True)
    paths = dict.fromkeys(found.path for found in pointing if is_eligible(found.path))
    return [path for path in paths if index.plan.role_of(path) is Role.TEST][:_TESTS]


def _symptoms(tops: Tops) -> dict[EntityId, float]:
    """Where the issue shows itself in the code, and how plainly."""
    strengths: dict[EntityId, float] = defaultdict(float)
    for retrieval, top in tops.items():
        for score, found in top if retrieval.symptom else ():
            strengths[found] += retrieval.symptom * score / max(top[0].score, 1)
    return dict(strengths)


def _by_name(weights: dict[EntityId, float], code: CodeGraph) -> dict[tuple[str, int], float]:
    """The history knows a function by its path and the key of its last name."""
    return {(n.id.path, key_of(last_name(n.entity.name))): weights[n.id] for n in code.nodes(weights)}
