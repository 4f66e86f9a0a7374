"""The causal graph: each sub-issue, the symptom that grounds it, and real edges on to a cause."""

from typing import Literal

import numpy as np

from coordinator.explain.reasons import Reasons, route_to
from coordinator.explain.wording import evidence_of
from coordinator.ranking.fusion import Ranking
from coordinator.records import CandidateEvidence
from coordinator.result import CausalEdge, CausalGraph, CausalNode
from coordinator.retrieval.features import FeatureTable
from coordinator.retrieval.receivers import Receivers
from domain_workers.channels import CHANNELS, graph
from domain_workers.channels.lexical import SUB_ISSUE
from domain_workers.protocol import EntityId
from domain_workers.reasons import channel_of
from domain_workers.text.clues import Clues

MAX_CAUSES = 3  # with their routes, as much as one picture holds
_MAX_LABEL = 120  # characters, which is two lines of a node
_SUSPICION_POWER = 0.25  # a sub-issue's own words count for more than the probability for the whole issue

_Role = Literal["symptom", "step", "cause"]
Ground = tuple[int, EntityId]  # a sub-issue by number, and where it shows


def find_grounds(
    clues: Clues, features: FeatureTable, ranking: Ranking, causes: list[EntityId], expansion: graph.Expansion
) -> list[Ground]:
    """Each cause's symptom takes the sub-issue most like it; the other sub-issues take their best match."""
    scores = np.array([features.entity_features[f"{SUB_ISSUE}{n}"] for n in range(len(clues.sub_issues))])
    likeness = scores / np.maximum(scores.max(axis=1, keepdims=True), 1e-9)  # [sub-issue, entity]
    grounds = []
    for cause in causes:
        symptom = next((edge.source for edge in route_to(cause, expansion)), cause)
        start = symptom if symptom.path in features.paths else cause
        grounds.append((int(likeness[:, features.row_of(start)].argmax()), start))
    for number in sorted(set(range(len(likeness))) - {number for number, _ in grounds}):
        fit = likeness[number, ranking.entities] * ranking.entity_probabilities**_SUSPICION_POWER
        if fit.max() > 0:
            grounds.append((number, features.id_of(ranking.entities[fit.argmax()])))
    return list(dict.fromkeys(grounds))


def causal_graph(
    clues: Clues,
    evidence: CandidateEvidence,
    causes: list[EntityId],
    grounds: list[Ground],
    reasons: Reasons,
    receivers: Receivers,
) -> CausalGraph:
    symptoms = list(dict.fromkeys(symptom for _, symptom in grounds))
    steps = [edge for cause in causes for edge in route_to(cause, evidence.expansion)]
    # A symptom that no route touches is tied to a cause by its first direct edge, if it has one.
    linked = {end for edge in steps for end in (edge.source, edge.target)} | set(causes)
    direct = evidence.code.edges([symptom for symptom in symptoms if symptom not in linked])
    steps += {edge.source: edge for edge in reversed(direct) if edge.target in causes}.values()

    ends = (end for edge in steps for end in (edge.source, edge.target))
    shown = dict.fromkeys([*symptoms, *ends, *causes])
    ids = {entity: f"e{number}" for number, entity in enumerate(shown, 1)}
    nodes = [
        CausalNode(f"s{n}", "sub_issue", text[:_MAX_LABEL]) for n, text in enumerate(clues.sub_issues, 1)
    ]
    for node in evidence.code.nodes(shown):
        role: _Role = "cause" if node.id in causes else "symptom" if node.id in symptoms else "step"
        lines = node.entity.start_line, node.entity.end_line
        nodes.append(CausalNode(ids[node.id], role, node.entity.name, node.id.path, *lines))
    edges = []
    for number, symptom in grounds:
        # Only a channel that reads the entity itself can show a sub-issue in it.
        own = [reason for reason in reasons.entities[symptom] if CHANNELS[channel_of(reason.kind)].score]
        for found in evidence_of(own, dict.fromkeys(CHANNELS.names(), 1.0))[:1]:
            edges.append(CausalEdge(f"s{number + 1}", ids[symptom], found.channel, found.detail))
    for edge in steps:
        detail = f"possibly {edge.link.words}" if receivers.is_guess(edge) else edge.link.words
        edges.append(CausalEdge(ids[edge.source], ids[edge.target], edge.link.kind, detail))
    return CausalGraph(nodes, list(dict.fromkeys(edges)))
