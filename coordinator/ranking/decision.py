"""A decision: the order of the candidates, how sure it is, and which of them to change."""

from typing import NamedTuple

import numpy as np

from coordinator.ranking.change_set import choose_change_set, memberships
from coordinator.ranking.fusion import Ranking, ranked
from coordinator.ranking.fusion.fitted import with_entities
from coordinator.ranking.fusion.inputs import file_inputs
from coordinator.ranking.fusion.methods import Fusion
from coordinator.ranking.gate import decide, is_weak_match
from coordinator.ranking.omissions import Omissions, omissions_of
from coordinator.result import Gate
from coordinator.retrieval.features import FeatureTable
from domain_workers.channels.lexical import MAIN
from domain_workers.protocol import EntityId


class Decision(NamedTuple):
    features: FeatureTable
    ranking: Ranking
    gate: Gate
    change_set: list[int]  # places among the candidates
    fusion: Fusion
    omissions: Omissions | None = None  # if a part of the change was given
    is_weak: bool = False  # nothing matched well

    @property
    def is_in_doubt(self) -> bool:
        return self.gate.decision == "disagree" and len(self.features.paths) > 1 and not self.is_weak

    def leading_entities(self, file: int, limit: int) -> list[EntityId]:
        """By the issue's words, in a file whose entities the fusion did not rank."""
        features, ranking = self.features, self.ranking
        first, end = features.entity_starts[file : file + 2]
        scores = ranking.entity_probabilities[(ranking.entities >= first) & (ranking.entities < end)]
        if not len(scores):
            scores = features.entity_features.get(MAIN, np.zeros(end))[first:end]
        return [EntityId(features.paths[file], number) for number in ranked(scores)[:limit].tolist()]


def on_issue(
    features: FeatureTable, ranking: Ranking, fusion: Fusion, names_commits: bool = False
) -> Decision:
    """A report that `names_commits` of this repository, by a range or a citation, is surely about it."""
    members = memberships(features, ranking, fusion.change) if fusion.change else None
    gate = decide(features, ranking, fusion.confidence, fusion.on_topic, members)
    if not names_commits and is_weak_match(features, gate.confidence, fusion.on_topic):
        return Decision(features, ranking, gate, [int(ranking.file_order()[0])], fusion, is_weak=True)
    return Decision(features, ranking, gate, choose_change_set(features, ranking, members), fusion)


def on_changes(features: FeatureTable, fusion: Fusion, has_issue: bool) -> Decision:
    weights = fusion.given_changes
    found = omissions_of(features, file_inputs(features), weights.files, weights.joins_for(has_issue))
    ranking = with_entities(features, found.probabilities / found.probabilities.sum(), weights)
    gate = Gate("agree" if found.warned else "disagree", round(float(found.probabilities.max()), 3))
    return Decision(features, ranking, gate, found.warned, fusion, found)
