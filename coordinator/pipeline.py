"""One query, from an issue or a part of its fix to an answer. `answer` shows the steps from top to bottom."""

from typing import NamedTuple

from coordinator.cluster.history import with_patches
from coordinator.cluster.indexer import Index
from coordinator.completion.changes import Changes, clues_of, read_changes
from coordinator.completion.relatives import find_relatives, with_ties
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
from coordinator.records import Asked, CandidateEvidence
from coordinator.retrieval.bridges import find_bridges
from coordinator.retrieval.candidates import choose_pool, past_commits
from coordinator.retrieval.code_graph import graph_of
from coordinator.retrieval.facades import find_facades
from coordinator.retrieval.features import feature_table
from coordinator.retrieval.frontier import find_symptoms, follow_frontier
from coordinator.retrieval.imports import resolve_imports
from coordinator.retrieval.inspection import inspect
from coordinator.retrieval.named_paths import with_present_paths
from coordinator.retrieval.patches import latest_commits, telling_commits
from coordinator.retrieval.printers import follow_errors
from coordinator.retrieval.query import build_query, with_statistics
from coordinator.retrieval.search import eligibility, retrieve
from coordinator.retrieval.tables.hop import follow_tables
from coordinator.retrieval.unsearched import set_aside_unsearched, with_named_submodules
from coordinator.settings import Question, Reading, Settings
from coordinator.triage.ranges import Range, check_since, find_range
from domain_workers.arrays import Mask
from domain_workers.channels import coverage, graph
from domain_workers.text.clues import Clues
from domain_workers.text.encoder import Encoder
from io_bounded.coverage import load_spectrum
from io_bounded.snapshot.repository import Snapshot


class Models(NamedTuple):
    fusion: Fusion
    encoder: Encoder | None
    reranker: RerankCall | None


def read(present: Snapshot, question: Question, settings: Settings) -> tuple[Snapshot, Clues, Changes | None]:
    """Take the steps that need no worker. They run once, since they may run the user's tests."""
    snapshot, changes = read_changes(present, question)
    check_since(snapshot, question.since)
    if changes and not question.has_issue:
        clues = clues_of(changes, snapshot)
    else:
        clues = parse_issue(question.issue, read_templates(snapshot))
    if question.tests is not None and coverage.CHANNEL.name not in settings.without:
        clues = with_failures(clues, load_spectrum(question.tests, snapshot))
    return snapshot, clues, changes


def answer(index: Index, clues: Clues, changes: Changes | None, question: Question, models: Models) -> Answer:
    """Take the steps that `Indexer.run` starts again if a worker is lost."""
    span = find_range(index, question) if changes is None else Range()
    asked, evidence = search(index, clues, question, changes, span.commits)
    if evidence is None:
        found = explain_nothing(index, asked, changes, span)
    else:
        found = _ranked(index, asked, evidence, changes, span, models)
    if changes is None:
        return found
    from coordinator.explain.findings import with_findings  # most queries have no diff

    return found._replace(result=with_findings(found.result, index, changes, asked))


def _ranked(
    index: Index,
    asked: Asked,
    evidence: CandidateEvidence,
    changes: Changes | None,
    span: Range,
    models: Models,
) -> Answer:
    question = asked.question
    if changes:
        decision = on_changes(evidence.features, models.fusion, question.has_issue)
    else:
        decision = _decide(index, asked, evidence, models)

    shortlist, reading = None, question.reading
    if question.shortlist_tokens:
        shortlist = shortlist_of(index, asked, evidence, decision, question.shortlist_tokens)
    elif models.reranker and not changes and decision.is_in_doubt:
        reply = models.reranker(
            shortlist_of(index, asked, evidence, decision, index.settings.reranker_tokens)
        )
        if isinstance(reply, Reading):
            reading = reply
        else:
            index.warnings.append(reply)
    if reading and not shortlist:
        decision = with_reading(decision, reading)
    return explain(index, asked, evidence, decision, changes, span)._replace(shortlist=shortlist)


def search(
    index: Index,
    clues: Clues,
    question: Question,
    changes: Changes | None = None,
    suspected: Mask | None = None,
) -> tuple[Asked, CandidateEvidence | None]:
    """Find the candidates and their features. No weight has a say, so the fit sees what a query sees."""
    workers, table, snapshot = index.pool, index.plan.table, index.plan.snapshot
    clues = without_project_name(clues, table.workspace)
    clues = with_present_paths(clues, index)
    clues, warnings = set_aside_unsearched(clues, index)
    index.warnings[:0] = warnings

    # The word index and the history's messages choose the pool.
    query = build_query(clues, table, index.settings.without)
    past = past_commits(index, query, clues, question, suspected)
    query = with_statistics(index, query, routing=index.settings.routing and not question.has_globs)
    if changes and not changes.patches:
        return Asked(question, clues, query, past), None
    tops, relevance = retrieve(index, query, question)
    query = follow_tables(index, query, clues, tops)
    query = follow_errors(index, query, clues, tops)
    pool = choose_pool(index, query, question, tops, past)

    # The workers outline the pool, and the edges that leave it lead to some more files.
    anchored = list(filter(workers.has, changes.anchored())) if changes else []
    inspection = inspect(workers, query, [*pool.paths, *pool.witnesses, *anchored])
    bridges, is_eligible = find_bridges(tops, inspection, table), eligibility(index, question)
    walks, paths = graph.CHANNEL.name not in query.without, set(pool.paths)
    symptoms = find_symptoms(inspection, query, question.rank_tests) if walks else {}
    imports = resolve_imports(workers, inspection.structures(path for path, _ in symptoms))
    facades = find_facades(index, inspection, symptoms) if walks else []
    if walks:
        paths.update(follow_frontier(workers, inspection, symptoms, imports, relevance, is_eligible))
        paths.update(filter(is_eligible, bridges.leaders(past)))
        paths.update(filter(is_eligible, (facade.behind.path for facade in facades)))
    relatives = None
    if changes:
        past = past and with_patches(snapshot, past, latest_commits(past, changes.anchored()))
        relatives = find_relatives(index, query, changes, inspection, past, is_eligible)
        paths = (paths | relatives.paths).difference(changes.patches)
    if not (candidates := sorted(paths)):
        return Asked(question, clues, query, past), None
    inspection = inspect(workers, query, candidates, known=inspection)

    # The beam walks among all the files that are now outlined.
    code = graph_of(workers, inspection.structures(inspection.paths), inspection.features.roles, imports)
    expansion = graph.walk(code.edges, symptoms, inspection.relevance_of)
    past = past and with_patches(snapshot, past, telling_commits(past, candidates))
    tests = [path for path in pool.unasked_tests if path in paths]
    features = feature_table(
        query, clues, inspection.of(candidates), tests, code, expansion, bridges, facades, past, table
    )
    features, shared_names = with_named_submodules(features, clues, index), None
    if relatives:
        features, shared_names = with_ties(features, relatives, index, query, code)
    evidence = CandidateEvidence(features, code, expansion, bridges, facades, shared_names)
    return Asked(question, clues, query, past), evidence


def _decide(index: Index, asked: Asked, evidence: CandidateEvidence, models: Models) -> Decision:
    features, past = evidence.features, asked.past
    ranking = models.fusion.rank(features)
    if models.encoder:
        cosines = compare_shortlist(index, models.encoder, asked.clues, evidence.code, features, ranking)
        features, ranking = weigh_meaning(features, ranking, cosines)
    names_commits = past is not None and (past.suspected is not None or bool(past.cited.any()))
    return on_issue(features, ranking, models.fusion, names_commits, index.settings.agree_at)
