"""The answer: what a query decided, and all that was and was not looked at, as one result."""

from collections import defaultdict
from typing import NamedTuple

from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.cluster.shards import Plan
from coordinator.completion.changes import Changes
from coordinator.completion.relatives import Completed, Searched
from coordinator.explain.belonging import Belonging, without_issue
from coordinator.explain.causal_graph import MAX_CAUSES, causal_graph, find_grounds
from coordinator.explain.companions import customary_changelog, tests_to_update
from coordinator.explain.evidence import find_reasons
from coordinator.explain.places import DIGITS, Teller
from coordinator.explain.triage import with_triage
from coordinator.explain.verdict import verdict_of
from coordinator.ranking.decision import Decision
from coordinator.ranking.omissions import USUALLY_WHOLE, Omissions
from coordinator.ranking.rerank.prompt import Shortlist
from coordinator.ranking.semantic import shortlist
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
from coordinator.triage.ranges import Range
from coordinator.triage.suspects import PLACES, Lineup
from domain_workers.channels import CHANNELS
from domain_workers.channels.channel import Activity
from domain_workers.channels.semantic import SIMILARITY
from io_bounded.snapshot.repository import Snapshot


class Answer(NamedTuple):
    result: Result
    plan: Plan
    ranking: list[str]  # every candidate file, best first
    explained: FileCandidate | None  # the file that the question asks about, if it was a candidate
    shortlist: Shortlist | None = None  # if the question asks for it
    lineup: Lineup | None = None  # the commits that were weighed as suspects, which a fit needs

    @property
    def snapshot(self) -> Snapshot:
        return self.plan.snapshot


def explain(
    found: Searched, completed: Completed, decision: Decision, changes: Changes | None, span: Range
) -> Answer:
    (index, query, clues, question, _), candidates = found, completed.candidates
    features, paths = decision.features, candidates.paths
    decision = decision._replace(ranking=decision.ranking.led_by_first_file(features.entity_files()))
    ranking, top, count = decision.ranking, question.top, max(question.top, PLACES)
    order: list[int] = ranking.file_order().tolist()
    asked = [file for file in order if paths[file] == question.explain]
    described = list(dict.fromkeys(order[:count] + decision.change_set + asked))
    ids = list(map(features.id_of, ranking.entities[ranking.entity_order()[:count]]))
    causes = ids[:MAX_CAUSES]
    grounds = find_grounds(clues, features, ranking, causes, candidates.expansion)
    explained = list(dict.fromkeys(ids + [symptom for _, symptom in grounds]))
    reasons = find_reasons(index, query, candidates, features, [paths[file] for file in described], explained)

    belonging = Belonging(completed, decision.fusion.given_changes.joins_for(question.has_issue).order)
    told = without_issue if changes and not question.has_issue else list
    teller = Teller(index, query, candidates.code, decision, reasons, belonging, told)
    entities = teller.entities(candidates.code.nodes(ids))
    files = dict(zip(described, teller.files(described, entities[:PLACES]), strict=True))
    leaders = [teller.with_story(files[file], paths[file], rank) for rank, file in enumerate(order[:count])]
    embedded = len(shortlist(ranking)) * (SIMILARITY in features.entity_features)
    activity = _activity(found._replace(candidates=candidates), embedded)
    ranked_paths = [paths[file] for file in order]
    asked_about = teller.with_story(files[asked[0]], paths[asked[0]], 0) if asked else None
    result = structs.replace(
        _overview(index, activity, span, dict(zip(paths, ranking.file_probabilities.tolist(), strict=True))),
        files=leaders[:top],
        entities=entities[:top],
        change_set=[teller.change(file, files[file]) for file in decision.change_set],
        gate=decision.gate,
        verdict=None if changes else verdict_of(found, leaders, decision.gate, decision.is_weak),
    )
    if decision.is_weak:  # tests, commits and authors would lend a chance match weight
        return Answer(result, index.plan, ranked_paths, asked_about)

    changed = (changes.in_order() if changes else []) + [paths[file] for file in decision.change_set]
    result = structs.replace(
        result,
        tests_to_update=tests_to_update(index, candidates, changed, told is list),
        changelog=customary_changelog(candidates.past, index.plan.snapshot.blobs, changed),
        graph=causal_graph(clues, candidates, causes, grounds, reasons) if told is list else CausalGraph(),
        completion=_completion(changes, decision.omissions),
    )
    result, lineup = with_triage(result, found, leaders[:PLACES], entities[:PLACES])
    return Answer(result, index.plan, ranked_paths, asked_about, lineup=lineup)


def explain_nothing(found: Searched, changes: Changes | None, span: Range) -> Answer:
    index = found.indexed
    result = structs.replace(
        _overview(index, _activity(found, 0), span, {}), completion=_completion(changes, None)
    )
    return Answer(result, index.plan, [], None)


def _completion(changes: Changes | None, omissions: Omissions | None) -> Completion | None:
    """Return the summary of a given change. If no other file could be ranked, the base rate stands."""
    if changes is None:
        return None
    whole, warned = (omissions.whole, omissions.warned) if omissions else (USUALLY_WHOLE, [])
    return Completion(sorted(changes.patches), round(whole, 3), whole >= 0.5 and not warned)


def _overview(index: Index, activity: Activity, span: Range, scores: dict[str, float]) -> Result:
    """What each channel and domain had to go on, without any place."""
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
        warnings=sorted(index.warnings, key=plan.warnings.__contains__),  # those about this query come first
        regression=span.regression,
        history_note=span.note,
    )


def _activity(found: Searched, embedded: int) -> Activity:
    index, query, clues, _, candidates = found
    is_shallow, reached = index.plan.snapshot.repository.is_shallow, len(candidates.expansion.routes)
    return Activity(clues, query, reached, index.history, is_shallow, index.settings.encoder, embedded)
