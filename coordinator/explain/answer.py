"""The answer: what a query decided, and all that was and was not looked at, as one result."""

from collections import defaultdict
from typing import NamedTuple

from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.cluster.shards import Plan
from coordinator.completion.changes import Changes
from coordinator.explain.causal_graph import MAX_CAUSES, causal_graph, find_grounds
from coordinator.explain.companions import customary_changelog, tests_to_update
from coordinator.explain.places import DIGITS, Describer
from coordinator.explain.reasons import find_reasons
from coordinator.explain.ties import TieReasons
from coordinator.explain.triage import with_triage
from coordinator.explain.verdict import verdict_of
from coordinator.ranking.decision import Decision
from coordinator.ranking.omissions import USUALLY_WHOLE, Omissions
from coordinator.ranking.rerank.prompt import Shortlist
from coordinator.ranking.semantic import shortlist
from coordinator.records import Asked, CandidateEvidence
from coordinator.result import (
    CausalGraph,
    ChannelStatus,
    Completion,
    DomainStatus,
    DomainSummary,
    FileCandidate,
    Gate,
    Result,
    Skipped,
)
from coordinator.retrieval.receivers import Receivers
from coordinator.triage.ranges import Range
from coordinator.triage.suspects import PLACES, CommitCandidates
from domain_workers.channels import CHANNELS
from domain_workers.channels.channel import Activity
from domain_workers.channels.semantic import SIMILARITY
from domain_workers.languages.outline import last_name
from io_bounded.snapshot.repository import Snapshot

_GUESSES = 5  # files after the change set


class Answer(NamedTuple):
    result: Result
    plan: Plan
    ranking: list[str]  # every candidate file, best first
    explained: FileCandidate | None  # the file that the question asks about, if it was a candidate
    shortlist: Shortlist | None = None  # if the question asks for it
    commit_candidates: CommitCandidates | None = None  # which a fit of the suspects' model needs

    @property
    def snapshot(self) -> Snapshot:
        return self.plan.snapshot


def explain(
    index: Index,
    asked: Asked,
    evidence: CandidateEvidence,
    decision: Decision,
    changes: Changes | None,
    span: Range,
) -> Answer:
    (question, clues, _, past), features = asked, decision.features
    evidence = evidence._replace(features=features)
    paths, has_issue = features.paths, not changes or question.has_issue
    decision = decision._replace(ranking=decision.ranking.led_by_first_file(features.entity_files))
    ranking, top, count = decision.ranking, question.top, max(question.top, PLACES)
    order: list[int] = ranking.file_order().tolist()
    singled_out = [file for file in order if paths[file] == question.explain]
    guesses = [] if changes or decision.is_weak else decision.others()[:_GUESSES]
    described = list(dict.fromkeys(order[:count] + decision.change_set + guesses + singled_out))
    ids = list(map(features.id_of, ranking.entities[ranking.entity_order()[:count]]))
    causes = ids[:MAX_CAUSES]
    grounds = find_grounds(clues, features, ranking, causes, evidence.expansion)
    # Where a file's place is outside every definition, only its lines say where.
    modules = [first for file in described if not (first := decision.leading_entities(file, 1)[0]).number]
    reasons = find_reasons(
        index,
        asked,
        evidence,
        decision.fusion.weights.lines,
        paths=[paths[file] for file in described],
        ids=list(dict.fromkeys(ids + [symptom for _, symptom in grounds])),
        lines_of=list(dict.fromkeys(ids + modules)),
    )

    ties = None
    if evidence.shared_names:
        order_model = decision.fusion.given_changes.omission_models(question.has_issue).order
        ties = TieReasons(features, evidence.shared_names, order_model)
    describer = Describer(index, asked, evidence, decision, reasons, ties, has_issue)
    entities = describer.entities(evidence.code.nodes(ids))
    files = dict(zip(described, describer.files(described, entities[:PLACES]), strict=True))
    leaders = [
        describer.with_story(files[file], paths[file], rank) for rank, file in enumerate(order[:count])
    ]
    embedded = len(shortlist(ranking)) if SIMILARITY in features.entity_features else 0
    activity = _activity(index, asked, len(evidence.expansion.routes), embedded)
    ranked_paths = [paths[file] for file in order]
    asked_about = next((describer.with_story(files[file], paths[file], 0) for file in singled_out), None)
    result = structs.replace(
        _overview(index, activity, span, dict(zip(paths, ranking.file_probabilities.tolist(), strict=True))),
        files=leaders[:top],
        entities=entities[:top],
        change_set=[describer.change(file, files[file]) for file in decision.change_set],
        may_change=[describer.change(file, files[file]) for file in guesses],
        gate=decision.gate,
        verdict=None if changes else verdict_of(index.plan, asked, leaders, decision),
    )
    if decision.is_weak:  # tests, commits and authors would lend a chance match weight
        return Answer(result, index.plan, ranked_paths, asked_about)

    receivers = Receivers(evidence.code, index.lines)
    changed = (changes.in_order() if changes else []) + [paths[file] for file in decision.change_set]
    result = structs.replace(
        result,
        tests_to_update=tests_to_update(
            index, evidence, past, changed, last_name(entities[0].name), has_issue
        ),
        changelog=customary_changelog(past, index.plan.snapshot.blobs, changed),
        graph=causal_graph(clues, evidence, causes, grounds, reasons, receivers)
        if has_issue
        else CausalGraph(),
        completion=_completion(changes, decision.omissions),
    )
    result, commit_candidates = with_triage(result, index, asked, leaders[:PLACES], entities[:PLACES])
    return Answer(result, index.plan, ranked_paths, asked_about, commit_candidates=commit_candidates)


def explain_nothing(index: Index, asked: Asked, changes: Changes | None, span: Range) -> Answer:
    overview = _overview(index, _activity(index, asked, 0, 0), span, {})
    return Answer(structs.replace(overview, completion=_completion(changes, None)), index.plan, [], None)


def _completion(changes: Changes | None, omissions: Omissions | None) -> Completion | None:
    """Return the summary of a given change. If no other file could be ranked, the base rate stands."""
    if changes is None:
        return None
    whole, warned = (omissions.whole, omissions.warned) if omissions else (USUALLY_WHOLE, [])
    return Completion(sorted(changes.patches), round(whole, 3), whole >= 0.5 and not warned)


def _overview(index: Index, activity: Activity, span: Range, scores: dict[str, float]) -> Result:
    """Return a result that says what each channel and domain had to go on, and names no place."""
    pool, query, plan = index.pool, activity.query, index.plan
    suspicion: dict[str, float] = defaultdict(float)
    for path, score in scores.items():
        suspicion[plan.domain_of(path)] += score
    states: dict[str, DomainStatus] = {pool.held[name].shard.domain: "searched" for name in query.shards}
    states |= {shard.domain: "lost" for shard in pool.lost}
    channels = {channel.name: ChannelStatus(*channel.status(activity)) for channel in CHANNELS}
    skipped = index.skipped
    return Result(
        title=activity.clues.headline,
        files=[],
        entities=[],
        change_set=[],
        gate=Gate("disagree", 0.0),
        domains=[
            DomainSummary(name, size, round(suspicion[name], DIGITS), states.get(name, "passed over"))
            for name, size in plan.domain_sizes().items()
        ],
        channels=channels | dict.fromkeys(query.without, ChannelStatus("off", "switched off")),
        skipped=list(map(Skipped, skipped, skipped.values())),
        warnings=sorted(index.all_warnings(), key=plan.warnings.__contains__),  # this query's come first
        regression=span.regression,
        history_note=span.note,
    )


def _activity(index: Index, asked: Asked, reached: int, embedded: int) -> Activity:
    is_shallow, encoder = index.plan.snapshot.repository.is_shallow, index.settings.encoder
    partial = sum(bool(patch.packs) for patch in asked.past.patches.values()) if asked.past else 0
    return Activity(asked.clues, asked.query, reached, index.history, is_shallow, encoder, embedded, partial)
