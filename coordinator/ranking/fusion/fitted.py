"""Fitted fusion: files, then the entities of the surviving files, then both again given each other."""

import numpy as np

from coordinator.ranking.fusion import Basis, Ranking, softmax
from coordinator.ranking.fusion.context import (
    FIRST_PASS,
    FIRST_PASS_SCALE,
    lifted_inputs,
    neighbour_inputs,
    related_inputs,
)
from coordinator.ranking.fusion.inputs import Inputs, entity_inputs, file_inputs, surviving_entities
from coordinator.ranking.fusion.model import Model, Weights
from coordinator.ranking.fusion.pointers import along_trace, through_tables
from coordinator.ranking.fusion.support import role_share
from coordinator.ranking.ties import leader_inputs
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats, Ints, share_of_best, total_by
from domain_workers.channels.coverage import OCHIAI, RAN

# How far the entities of a file go towards sharing out its final probability; chosen by log-loss.
_FOLLOWING = 0.75


def first_scores(features: FeatureTable, weights: Weights) -> Floats:
    """Of the files, each on its own evidence."""
    shift = weights.covered_files.scores(coverage_inputs(features)[0])
    scores: Floats = weights.files.scores(file_inputs(features)) + np.log(role_share(features)) + shift
    return scores


def fuse_fitted(features: FeatureTable, weights: Weights, follows_pointers: bool = True) -> Ranking:
    own = file_inputs(features)
    penalty = np.log(role_share(features))
    scores = weights.files.scores(own) + penalty
    # Few cases come with failing tests, so coverage is fitted apart, as a shift of the other scores.
    file_coverage, entity_coverage = coverage_inputs(features)
    file_shift = weights.covered_files.scores(file_coverage)

    files, shifted = softmax(scores), softmax(scores + file_shift)
    entities = surviving_entities(
        features, through_tables(features, shifted) if follows_pointers else shifted
    )
    of_entities = second_entity_inputs(features, files, entities, weights.entities)
    scores = weights.neighbours.scores(of_entities)
    first = Ranking(files, entities, softmax(scores))
    of_files = own | second_file_inputs(features, first)
    file_scores = weights.files_again.scores(of_files) + penalty
    owners = features.entity_files()[entities]
    held = total_by(owners, first.entity_probabilities, len(files))[owners]
    scores += _FOLLOWING * np.log(softmax(file_scores)[owners] / held)
    entity_shift = weights.covered_entities.scores(entity_coverage)[entities]
    ranking = Ranking(
        softmax(file_scores + file_shift),
        entities,
        softmax(scores + entity_shift),
        _unfolded(weights, of_files, penalty, file_shift),
        Basis(weights.neighbours, of_entities, {"coverage": entity_shift}),
    )
    for channel, follow in (("trace", along_trace), ("symbol", through_tables)) if follows_pointers else ():
        if (moved := follow(features, ranking.file_probabilities)) is not ranking.file_probabilities:
            ranking = ranking.with_files(moved, features.entity_files(), channel)
    return ranking


def _unfolded(weights: Weights, inputs: Inputs, penalty: Floats, coverage: Floats) -> Basis:
    """The first pass enters the second as a weighted sum itself, so its own inputs can take its place."""
    own = dict(weights.files_again.weights)
    share = own.pop(FIRST_PASS, 0.0) / FIRST_PASS_SCALE
    for name, weight in weights.files.weights.items():
        own[name] = own.get(name, 0.0) + share * weight
    return Basis(Model(own), inputs, {"prior": (1 + share) * penalty, "coverage": coverage})


def with_entities(features: FeatureTable, files: Floats, weights: Weights) -> Ranking:
    """The files' probabilities stand, and each is shared out among the file's entities."""
    entities = surviving_entities(features, files)
    scores = weights.neighbours.scores(second_entity_inputs(features, files, entities, weights.entities))
    owners, own = features.entity_files()[entities], softmax(scores)
    own *= files[owners] / total_by(owners, own, len(files))[owners]
    return Ranking(files, entities, own / own.sum())


def second_entity_inputs(features: FeatureTable, files: Floats, entities: Ints, first: Model) -> Inputs:
    inputs = entity_inputs(features, files, entities)
    return inputs | neighbour_inputs(features, Ranking(files, entities, softmax(first.scores(inputs))))


def second_file_inputs(features: FeatureTable, ranking: Ranking) -> Inputs:
    files = ranking.file_probabilities
    return lifted_inputs(features, ranking) | related_inputs(features, files) | leader_inputs(features, files)


def coverage_inputs(features: FeatureTable) -> list[Inputs]:
    """Of the files, then of the entities. All 0 without a failing test."""
    inputs: list[Inputs] = []
    sizes = len(features.paths), len(features.entity_rows)
    for own, size in zip((features.file_features, features.entity_features), sizes, strict=True):
        suspicion, ran = (own.get(name, np.zeros(size)) for name in (OCHIAI, RAN))
        # One input, because few bugs are there to fit on: apart, Ochiai's score could get a negative weight.
        inputs.append({"coverage.suspicion": (share_of_best(suspicion) + ran) / 2})
    return inputs
