"""A fusion is one way to rank, with the models that were calibrated on its rankings."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from coordinator.ranking.fusion import Ranking
from coordinator.ranking.fusion.fitted import first_scores, fuse_fitted
from coordinator.ranking.fusion.model import Model, Weights, load_weights
from coordinator.ranking.fusion.rrf import file_votes, fuse_by_rank
from coordinator.retrieval.features import FeatureTable
from coordinator.settings import FusionName
from domain_workers.arrays import Floats


class Fusion(NamedTuple):
    lead: Callable[[FeatureTable], Floats]  # the files' scores before their relatives are drawn
    rank: Callable[[FeatureTable], Ranking]
    confidence: Model
    on_topic: Model | None
    change: list[Model]
    lines: Model
    given_changes: Weights  # with `joins`, which no unfitted rule replaces


def fusion_of(name: FusionName, weights: Weights) -> Fusion:
    joining = weights if weights.joins and weights.joins_alone else load_weights()
    if name == "rrf":
        return Fusion(
            file_votes, fuse_by_rank, weights.rrf_confidence, weights.on_topic, [], weights.lines, joining
        )
    lead, rank = partial(first_scores, weights=weights), partial(fuse_fitted, weights=weights)
    change = [model for model in (weights.change, weights.change_again) if model]
    return Fusion(lead, rank, weights.confidence, weights.on_topic, change, weights.lines, joining)
