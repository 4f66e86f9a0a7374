"""A fusion is one way to rank, with the weights that decide what follows from its ranking."""

from typing import NamedTuple

from coordinator.ranking.fusion import Ranking
from coordinator.ranking.fusion.fitted import fuse_fitted
from coordinator.ranking.fusion.model import Weights, shipped_weights
from coordinator.ranking.fusion.rrf import fuse_by_rank
from coordinator.retrieval.features import FeatureTable
from coordinator.settings import FusionName


class Fusion(NamedTuple):
    name: FusionName
    weights: Weights

    def rank(self, features: FeatureTable) -> Ranking:
        return fuse_by_rank(features) if self.name == "rrf" else fuse_fitted(features, self.weights)

    @property
    def given_changes(self) -> Weights:
        """The weights for "what else must change?", which no unfitted rule replaces."""
        return self.weights if self.weights.joins and self.weights.joins_alone else shipped_weights()
