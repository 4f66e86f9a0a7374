"""Fitted fusion: the files, and then the entities of the surviving files."""

import numpy as np

from coordinator.ranking.fusion import Basis, Ranking
from coordinator.ranking.fusion.context import neighbour_inputs
from coordinator.ranking.fusion.inputs import entity_inputs, file_inputs, surviving_entities
from coordinator.ranking.fusion.model import Weights
from coordinator.ranking.fusion.support import role_share
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats, Ints, total_by
from domain_workers.linear import Inputs, softmax


def fuse_fitted(features: FeatureTable, weights: Weights) -> Ranking:
    inputs, demotion = file_inputs(features), np.log(role_share(features))
    files = softmax(weights.files.scores(inputs) + demotion)
    entities = surviving_entities(features, files)
    of_entities = all_entity_inputs(features, files, entities)
    return Ranking(
        files,
        entities,
        softmax(weights.entities.scores(of_entities)),
        Basis(weights.files, inputs, {"prior": demotion}),
        Basis(weights.entities, of_entities),
    )


def with_entities(features: FeatureTable, files: Floats, weights: Weights) -> Ranking:
    """Return a ranking in which these probabilities stand, and each is shared among its file's entities."""
    entities = surviving_entities(features, files)
    shares = softmax(weights.entities.scores(all_entity_inputs(features, files, entities)))
    owners = features.entity_files[entities]
    shares *= files[owners] / total_by(owners, shares, len(files))[owners]
    return Ranking(files, entities, shares / shares.sum())


def all_entity_inputs(features: FeatureTable, files: Floats, entities: Ints) -> Inputs:
    inputs = entity_inputs(features, files, entities)
    return inputs | neighbour_inputs(features, entities, inputs)
