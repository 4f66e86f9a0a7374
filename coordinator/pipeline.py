"""One query, from an issue or a part of its fix to an answer."""

from typing import NamedTuple

from coordinator.cluster.indexer import Index
from coordinator.completion.changes import Changes, clues_of, read_changes
from coordinator.completion.relatives import Completed, Searched, around_changes, around_leaders
from coordinator.explain.answer import Answer, explain, explain_nothing
from coordinator.explain.shortlist import shortlist_of
from coordinator.issue import parse_issue, read_templates
from coordinator.issue.failures import with_failures
from coordinator.issue.project_name import without_project_name
from coordinator.ranking.decision import Decision, on_changes, on_issue
from coordinator.ranking.fusion.methods import Fusion
from coordinator.ranking.rerank.blend import with_reading
from coordinator.ranking.rerank.call import RerankCall
from coordinator.ranking.semantic import compare_shortlist, weigh_meaning
from coordinator.retrieval.candidates import expand, past_commits
from coordinator.retrieval.query import build_query, with_statistics
from coordinator.retrieval.search import retrieve
from coordinator.retrieval.tables.hop import follow_tables
from coordinator.retrieval.unsearched import set_aside_unsearched
from coordinator.settings import Question, Reading, Settings
from coordinator.triage.evidence import with_citations, with_range
from coordinator.triage.ranges import Range, check_since, find_range
from domain_workers.arrays import Mask
from domain_workers.channels import coverage
from domain_workers.text.clues import Clues
from domain_workers.text.encoder import Encoder
from io_bounded.coverage import load_spectrum
from io_bounded.snapshot.repository import Snapshot


class Models(NamedTuple):
    fusion: Fusion
    encoder: Encoder | None
    reranker: RerankCall | None


def read(present: Snapshot, question: Question, settings: Settings) -> tuple[Snapshot, Clues, Changes | None]:
    """The steps that need no worker. They run once, since they may run the user's tests."""
    snapshot, changes = read_changes(present, question)
    check_since(snapshot, question.since)
    if changes and not question.has_issue:
        clues = clues_of(changes, snapshot)
    else:
        clues = parse_issue(question.issue, read_templates(snapshot))
    if question.tests is not None and coverage.CHANNEL.name not in settings.without:
        clues = with_failures(clues, load_spectrum(question.tests, snapshot))
    return snapshot, clues, changes


def search(index: Index, clues: Clues, question: Question, suspected: Mask | None = None) -> Searched:
    """The steps that need no weights, and that the fit therefore shares."""
    clues = without_project_name(clues, index.plan.table.workspace)
    clues, warnings = set_aside_unsearched(clues, index)
    index.warnings[:0] = warnings
    query = build_query(clues, index.plan.table, index.settings.without)
    past = past_commits(index, query, clues, question, suspected)
    query = with_statistics(index, query, routing=index.settings.routing and not question.has_globs)
    retrieved = retrieve(index, query, question)
    query = follow_tables(index, query, clues, retrieved.tops)
    return Searched(index, query, clues, question, expand(index, query, clues, question, retrieved, past))


def answer(index: Index, clues: Clues, changes: Changes | None, question: Question, models: Models) -> Answer:
    """The steps that `Indexer.run` starts again if a worker is lost."""
    span = find_range(index, question) if changes is None else Range()
    found = search(index, clues, question, span.commits)
    completed = around_changes(found, changes) if changes else around_leaders(found, models.fusion.lead)
    if completed is None:
        return explain_nothing(found, changes, span)
    if changes:
        decision = on_changes(completed.features, models.fusion, question.has_issue)
    else:
        decision = _decide(index, clues, completed, models)
    if tokens := question.shortlist_tokens:
        shortlist = shortlist_of(found, completed, decision, tokens)
        return explain(found, completed, decision, changes, span)._replace(shortlist=shortlist)
    reading: Reading | str | None = question.reading
    if models.reranker and not changes and decision.is_in_doubt:
        reading = models.reranker(shortlist_of(found, completed, decision, index.settings.reranker_tokens))
    if isinstance(reading, str):
        index.warnings.append(reading)
    elif reading:
        decision = with_reading(decision, reading)
    return explain(found, completed, decision, changes, span)


def _decide(index: Index, clues: Clues, completed: Completed, models: Models) -> Decision:
    (fusion, encoder, _), features = models, completed.features
    past = completed.candidates.past
    ranking = with_citations(features, with_range(features, fusion.rank(features), past), past)
    if encoder:
        cosines = compare_shortlist(index, encoder, clues, completed.candidates.code, features, ranking)
        features, ranking = weigh_meaning(features, ranking, cosines)
    names_commits = past is not None and (past.suspected is not None or bool(past.cited.any()))
    return on_issue(features, ranking, fusion, names_commits)
