"""A decision: the order of the candidates, how sure it is, and which of them to change."""

from typing import NamedTuple

import numpy as np

from coordinator.ranking.change_set import change_inputs, choose_change_set, is_proposable
from coordinator.ranking.fusion import Ranking
from coordinator.ranking.fusion.fitted import fuse_fitted, with_entities
from coordinator.ranking.fusion.inputs import file_inputs
from coordinator.ranking.fusion.methods import Fusion
from coordinator.ranking.gate import decide, for_whole_fix, is_weak_match
from coordinator.ranking.omissions import Omissions, omissions_of
from coordinator.result import Gate
from coordinator.retrieval.features import FeatureTable
from coordinator.settings import DEFAULT_AGREE_AT
from domain_workers.arrays import Floats
from domain_workers.channels.lexical import MAIN
from domain_workers.linear import ranked
from domain_workers.protocol import EntityId


class Decision(NamedTuple):
    features: FeatureTable
    ranking: Ranking
    members: Floats  # [file]: the probability that it is in the fix
    gate: Gate
    change_set: list[int]  # places among the candidates
    fusion: Fusion
    omissions: Omissions | None = None  # if a part of the change was given
    is_weak: bool = False  # nothing matched well
    runners_up: tuple[int, ...] = ()  # the files that a model named, the likeliest first

    @property
    def is_in_doubt(self) -> bool:
        return self.gate.decision == "disagree" and len(self.features.paths) > 1 and not self.is_weak

    def others(self) -> list[int]:
        """Return the files outside the change set, a model's runners-up and then the likeliest first."""
        order = [*self.runners_up, *ranked(self.members * is_proposable(self.features)).tolist()]
        return [file for file in dict.fromkeys(order) if file not in self.change_set]

    def leading_entities(self, file: int, limit: int) -> list[EntityId]:
        """Return a file's best entities. Where the fusion did not rank them, the issue's words do."""
        features, ranking = self.features, self.ranking
        first, end = features.entity_starts[file : file + 2]
        scores = ranking.entity_probabilities[(ranking.entities >= first) & (ranking.entities < end)]
        if not len(scores):
            scores = features.entity_features.get(MAIN, np.zeros(end))[first:end]
        return [EntityId(features.paths[file], number) for number in ranked(scores)[:limit].tolist()]


def on_issue(
    features: FeatureTable,
    ranking: Ranking,
    fusion: Fusion,
    names_commits: bool = False,
    agree_at: float = DEFAULT_AGREE_AT,
) -> Decision:
    """Decide on a ranking. A report that `names_commits` of this repository is surely about it."""
    weights, leader = fusion.weights, int(ranking.file_order()[0])
    # Votes are no probabilities, so the fitted ranking says how likely their leader is.
    fitted = ranking if fusion.name == "fitted" else fuse_fitted(features, weights)
    members = weights.change.probabilities(change_inputs(features, fitted))
    gate = decide(features, fitted, leader, members, weights)
    if not names_commits and is_weak_match(features, gate.confidence, weights.on_topic):
        return Decision(features, ranking, members, gate, [leader], fusion, is_weak=True)
    change_set = choose_change_set(features, ranking, members if fitted is ranking else None)
    gate = for_whole_fix(gate, members * is_proposable(features), change_set, agree_at)
    return Decision(features, ranking, members, gate, change_set, fusion)


def on_changes(features: FeatureTable, fusion: Fusion, has_issue: bool) -> Decision:
    weights = fusion.given_changes
    found = omissions_of(features, file_inputs(features), weights.files, weights.omission_models(has_issue))
    ranking = with_entities(features, found.probabilities / found.probabilities.sum(), weights)
    gate = Gate("agree" if found.warned else "disagree", round(float(found.probabilities.max()), 3))
    return Decision(features, ranking, found.probabilities, gate, found.warned, fusion, found)
