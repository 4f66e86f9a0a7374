"""The blend of a model's reading with the fusion's decision, by the weight that the model has earned."""

from collections.abc import Sequence

import numpy as np

from coordinator.ranking.change_set import best_expected_f1, change_inputs, is_proposable
from coordinator.ranking.decision import Decision
from coordinator.ranking.fusion import Ranking
from coordinator.ranking.fusion.fitted import with_entities
from coordinator.ranking.fusion.support import file_support
from coordinator.ranking.gate import backers
from coordinator.result import Gate
from coordinator.settings import Reading, Trust
from domain_workers.arrays import Floats
from domain_workers.linear import softmax

# Shares of the weight, in log-odds. Models name fewer files than fixes have, so silence counts for less.
_NAMED, _UNNAMED, _ENTITY = 0.6, -0.3, 0.6


def votes(items: Sequence[object], chosen: Sequence[object]) -> Floats:
    """1 for the first choice, a half for the second, and so on."""
    shares = {item: 1 / rank for rank, item in enumerate(chosen, 1)}
    return np.array([shares.get(item, 0.0) for item in items])


def blended(probabilities: Floats, own_votes: Floats, weight: float) -> Floats:
    return softmax(np.log(probabilities) + weight * own_votes)


def log_odds(probabilities: Floats) -> Floats:
    bounded = probabilities.clip(1e-4, 1 - 1e-4)
    odds: Floats = np.log(bounded / (1 - bounded))
    return odds


def confidence_of(leaders: Floats, trust: Trust) -> Floats:
    """Return the confidence that goes with each blended probability of a first file."""
    confidences: Floats = 1 / (1 + np.exp(-trust.slope * log_odds(leaders) - trust.bias))
    return confidences


def with_reading(decision: Decision, reading: Reading) -> Decision:
    features, weight = decision.features, reading.trust.weight
    if weight <= 0:
        return decision
    files = blended(decision.ranking.file_probabilities, votes(features.paths, reading.files), weight)
    basis = decision.ranking.with_files(files, "reranker").file_basis
    ranking = with_entities(features, files, decision.fusion.given_changes)._replace(file_basis=basis)
    ranking = _with_chosen_entities(decision, ranking, reading)
    leader = int(ranking.file_order()[0])
    confidence = round(float(confidence_of(files[[leader]], reading.trust)[0]), 3)
    gate = Gate("disagree", confidence, True, *backers(file_support(features), leader, False))
    named = (path for path in reading.files + reading.change_set if path in features.paths)
    return decision._replace(
        ranking=ranking,
        # The files that are linked with the model's choices become likelier to be in the fix.
        members=decision.fusion.weights.change.probabilities(change_inputs(features, ranking)),
        gate=gate,
        change_set=_change_set(decision, reading, leader),
        runners_up=tuple(map(features.paths.index, named)),
    )


def _with_chosen_entities(decision: Decision, ranking: Ranking, reading: Reading) -> Ranking:
    features = decision.features
    chosen = [features.row_of(entity) for entity in reading.entities if entity.path in features.paths]
    odds = _ENTITY * reading.trust.weight * np.sqrt(votes(ranking.entities.tolist(), chosen))
    return ranking.with_entities_moved(np.exp(odds), features.entity_files)


def _change_set(decision: Decision, reading: Reading, leader: int) -> list[int]:
    features = decision.features
    named = votes(features.paths, reading.change_set + reading.files[:1]) > 0
    odds = log_odds(decision.members) + reading.trust.weight * np.where(named, _NAMED, _UNNAMED)
    chosen = best_expected_f1(is_proposable(features) / (1 + np.exp(-odds)))
    return list(dict.fromkeys([leader, *chosen.tolist()]))
