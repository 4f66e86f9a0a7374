"""Fitted fusion: the files, then the files given each other, and then the entities of the surviving ones."""

import numpy as np

from coordinator.ranking.fusion import Basis, Ranking
from coordinator.ranking.fusion.inputs import entity_inputs, file_inputs, surviving_entities
from coordinator.ranking.fusion.model import Weights
from coordinator.ranking.fusion.related import second_pass_inputs
from coordinator.ranking.fusion.support import role_share
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats, total_by
from domain_workers.linear import softmax


def fuse_fitted(features: FeatureTable, weights: Weights) -> Ranking:
    inputs, demotion = file_inputs(features), np.log(role_share(features))
    inputs |= second_pass_inputs(features, softmax(weights.files.scores(inputs) + demotion))
    files = softmax(weights.files_again.scores(inputs) + demotion)
    entities = surviving_entities(features, files)
    of_entities = entity_inputs(features, files, entities)
    return Ranking(
        files,
        entities,
        softmax(weights.entities.scores(of_entities)),
        Basis(weights.files_again, inputs, {"prior": demotion}),
        Basis(weights.entities, of_entities),
    )


def with_entities(features: FeatureTable, files: Floats, weights: Weights) -> Ranking:
    """Return a ranking in which these probabilities stand, and each is shared among its file's entities."""
    entities = surviving_entities(features, files)
    shares = softmax(weights.entities.scores(entity_inputs(features, files, entities)))
    owners = features.entity_files[entities]
    shares *= files[owners] / total_by(owners, shares, len(files))[owners]
    return Ranking(files, entities, shares / shares.sum())
